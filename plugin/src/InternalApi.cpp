#include "internal_api.h"

#include "Backend.h"
#include "CBoundary.h"

#include "openmm/serialization/XmlSerializer.h"

#include <algorithm>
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

OpenMM_ClusterPair_Status clusterpair_exchange_forces(OpenMM_System *system, OpenMM_System *spare, int count,
                                                      const int *order) {
    return guarded([&] {
        ForceList &live = forcesOf(output(reinterpret_cast<System *>(system)));
        ForceList &retired = forcesOf(output(reinterpret_cast<System *>(spare)));
        ForceList rest = live, chosen(count);
        rest.insert(rest.end(), retired.begin(), retired.end());
        for (int i = 0; i < count; i++)
            std::swap(chosen[i], rest.at(order[i]));
        rest.erase(std::remove(rest.begin(), rest.end(), nullptr), rest.end());
        live.swap(chosen);
        retired.swap(rest);
    });
}

void *clusterpair_wrap_kernel(void *kernel, void *context, void (*on_first_evaluation)(void)) {
    return backend().wrapKernel(static_cast<KernelImpl *>(kernel), *static_cast<ContextImpl *>(context),
                                on_first_evaluation);
}
