#include "Globals.h"

#include "Errors.h"

using namespace OpenMM;

namespace clusterpair {

std::vector<const double *> findGlobals(const ContextImpl &context, const std::vector<std::string> &names) {
    std::vector<const double *> sources;
    for (const std::string &name : names) {
        const auto parameter = context.getParameters().find(name);
        if (parameter == context.getParameters().end())
            fail("the global parameter '", name, "' is not in the Context; reinitialize it to add one");
        sources.push_back(&parameter->second);
    }
    return sources;
}

bool Globals::refresh(const ContextImpl &context) {
    if (sources.empty())
        sources = findGlobals(context, names);
    bool hasChanged = false;
    for (size_t i = 0; i < values.size(); i++) {
        hasChanged |= values[i] != *sources[i];
        values[i] = *sources[i];
    }
    return hasChanged;
}

} // namespace clusterpair
