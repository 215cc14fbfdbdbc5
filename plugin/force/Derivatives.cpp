#include "Derivatives.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {

void addDerivative(NonbondedForce &force, const std::string &name) {
    int index = 0;
    while (index < force.getNumGlobalParameters() && force.getGlobalParameterName(index) != name)
        index++;
    if (index == force.getNumGlobalParameters())
        fail("'", force.getName(), "' has no global parameter '", name, "' to take a derivative by");
    std::vector<int> &indices = optionsOf(force)->derivatives;
    if (std::find(indices.begin(), indices.end(), index) == indices.end())
        indices.push_back(index);
}

const std::string &derivativeName(const NonbondedForce &force, int index) {
    const std::vector<int> indices = derivativesOf(force);
    if (index < 0 || index >= static_cast<int>(indices.size()))
        fail("there is no derivative ", index, " among the force's ", indices.size());
    return force.getGlobalParameterName(indices[index]);
}

} // namespace clusterpair
