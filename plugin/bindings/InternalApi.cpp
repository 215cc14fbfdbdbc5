#include "internal_api.h"

#include "Backend.h"
#include "CBoundary.h"
#include "Conversion.h"
#include "Warnings.h"

#include "openmm/serialization/XmlSerializer.h"

#include <sstream>

using namespace OpenMM;
using namespace clusterpair;

namespace {

template <size_t count> void describeValues(const Choices<count> &values, std::ostream &stream) {
    stream << "choice";
    for (const Choice &choice : values.list)
        stream << '\t' << choice.name;
}

void describeValues(Flag, std::ostream &stream) {
    stream << "flag";
}

void describeValues(Distance, std::ostream &stream) {
    stream << "distance";
}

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
    return guarded(
        [&] { dynamic_cast<ClusterPairForce &>(unwrap(target)) = ClusterPairForce(unwrap(source)); });
}

OpenMM_ClusterPair_Status clusterpair_list_options(const char **text) {
    return guarded([&] {
        static const std::string lines = [] {
            std::ostringstream stream;
            forEachOption([&](const auto &option) {
                stream << option.name << '\t' << option.argument << '\t' << option.help << '\t';
                describeValues(option.values, stream);
                stream << '\n';
            });
            return stream.str();
        }();
        output(text) = lines.c_str();
    });
}

OpenMM_ClusterPair_Status clusterpair_accelerate(OpenMM_System *system) {
    return guarded([&] { accelerate(*reinterpret_cast<System *>(system)); });
}

OpenMM_ClusterPair_Status clusterpair_restore(OpenMM_System *system, int *appended_counts) {
    return guarded([&] { restore(*reinterpret_cast<System *>(system), appended_counts); });
}

void clusterpair_set_warning_handler(bool (*handler)(const char *text)) {
    setWarningHandler(handler);
}

void *clusterpair_wrap_kernel(void *kernel, void *context) {
    return backend().wrapKernel(static_cast<KernelImpl *>(kernel), *static_cast<ContextImpl *>(context));
}
