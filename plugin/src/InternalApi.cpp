#include "internal_api.h"

#include "CBoundary.h"
#include "Registration.h"

#include "openmm/serialization/XmlSerializer.h"

#include <sstream>

using namespace OpenMM;
using namespace clusterpair;

namespace {

// System can only append a force or delete one. Keeping the order that way would delete every later force
// from under the user's references, so reach its private list: an explicit instantiation may name a private
// member.
using ForceList = std::vector<Force *>;
ForceList &forcesOf(System &system);
template <ForceList System::*member> struct ForceListAccess {
    friend ForceList &forcesOf(System &system) { return system.*member; }
};
template struct ForceListAccess<&System::forces>;

} // namespace

OpenMM_ClusterPair_Status clusterpair_empty_force_xml(const char **xml) {
    return guarded([&] {
        static const std::string text = [] {
            const ClusterPairForce empty;
            std::ostringstream stream;
            XmlSerializer::serialize<Force>(&empty, "Force", stream);
            return stream.str();
        }();
        output(xml) = text.c_str();
    });
}

OpenMM_ClusterPair_Status clusterpair_assign_force(OpenMM_ClusterPairForce *target,
                                                   const OpenMM_NonbondedForce *source) {
    return guarded([&] { unwrap(target) = ClusterPairForce(unwrap(source)); });
}

OpenMM_ClusterPair_Status clusterpair_exchange_force(OpenMM_System *system, int index, OpenMM_Force *force) {
    return guarded([&] {
        require(system != nullptr && force != nullptr);
        forcesOf(*reinterpret_cast<System *>(system)).at(index) = reinterpret_cast<Force *>(force);
    });
}

void *clusterpair_wrap_kernel(void *kernel, void *context, void (*on_first_evaluation)(void)) {
    return wrapKernel(static_cast<KernelImpl *>(kernel), *static_cast<ContextImpl *>(context),
                      on_first_evaluation);
}
