// The C functions that belong to no force.
#include "Activation.h"
#include "CBoundary.h"
#include "ClusterPair.h"

#include <algorithm>

using namespace OpenMM;
using namespace clusterpair;
using Status = OpenMM_ClusterPair_Status;

namespace {

Status describe(OpenMM_Context *context, bool everything, const char **json) {
    return guarded([&] { outputText(json, ClusterPair::describe(unwrap(context), everything)); });
}

} // namespace

Status OpenMM_ClusterPair_register(void) {
    return guarded(registerPlugin);
}

Status OpenMM_ClusterPair_enable(OpenMM_Boolean redirect) {
    return guarded([&] { ClusterPair::enable(redirect != OpenMM_False); });
}

Status OpenMM_ClusterPair_disable(void) {
    return guarded(ClusterPair::disable);
}

Status OpenMM_ClusterPair_describe(OpenMM_Context *context, const char **json) {
    return describe(context, false, json);
}

Status OpenMM_ClusterPair_describeEverything(OpenMM_Context *context, const char **json) {
    return describe(context, true, json);
}

Status OpenMM_ClusterPair_getVirial(OpenMM_Context *context, const OpenMM_Force *force, double virial[3][3]) {
    return guarded([&] {
        require(virial != nullptr);
        const auto rows = ClusterPair::getVirial(unwrap(context), reinterpret_cast<const Force *>(force));
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                virial[i][j] = rows[i][j];
    });
}

Status OpenMM_ClusterPair_getEnergyTerms(OpenMM_Context *context, const OpenMM_Force *force,
                                         double terms[OpenMM_ClusterPair_NumEnergyTerms]) {
    return guarded([&] {
        require(terms != nullptr);
        const auto values =
            ClusterPair::getEnergyTerms(unwrap(context), reinterpret_cast<const Force *>(force));
        std::copy(values.begin(), values.end(), terms);
    });
}
