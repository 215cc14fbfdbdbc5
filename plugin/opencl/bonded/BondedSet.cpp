#include "BondedSet.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

using namespace OpenMM;

namespace clusterpair {
namespace {

const double *parametersOf(const cp_bonded_set &set, int term) {
    return set.parameters + static_cast<size_t>(term) * set.parameter_count;
}

// Tells OpenMM which molecules are identical. It is deleted through a base class without a virtual
// destructor, so it must own nothing.
class TermsInfo : public ComputeForceInfo {
public:
    explicit TermsInfo(const cp_bonded_set &set) : set(set) {}

    int getNumParticleGroups() override { return set.term_count; }

    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        const int *first = set.points + static_cast<size_t>(index) * set.point_count;
        particles.assign(first, first + set.point_count);
    }

    bool areGroupsIdentical(int one, int other) override {
        return std::equal(parametersOf(set, one), parametersOf(set, one + 1), parametersOf(set, other));
    }

private:
    const cp_bonded_set &set;
};
static_assert(std::is_trivially_destructible_v<TermsInfo>);

int declareDerivative(OpenCLContext &device, const std::string &name) {
    device.addEnergyParameterDerivative(name);
    return lastIndexOf(device.getEnergyParamDerivNames(), name);
}

} // namespace

BondedSet::BondedSet(Simulation &simulation, const Force &force, SetUse use)
    : simulation(simulation),
      model(force,
            [&](const std::string &name) {
                return use.hasDerivatives ? declareDerivative(simulation.device, name) : -1;
            }),
      globals(model.getGlobalNames()) {
    if (model.getTermCount() == 0)
        return;
    cp_bonded_set set = model.view();
    set.group = use.hasGroup ? set.group : CP_NO_GROUP;
    simulation.call(cp_simulation_add_bonded_set, &set, &number);
    model.dropTerms();
    simulation.hasBondedTerms = true;
    simulation.bondedSets.push_back(this);
    kept = cp_simulation_bonded_set(simulation.get(), number);
    if (use.hasAtomsForPoints)
        simulation.device.addForce(info = new TermsInfo(*kept));
}

void BondedSet::refreshGlobals() {
    const Promises::Part part(simulation.promises);
    if (globals.refresh(simulation.context) || !areGlobalsTaken) {
        areGlobalsTaken = false;
        if (kept != nullptr)
            simulation.call(cp_simulation_set_bonded_globals, number, globals.data());
        areGlobalsTaken = true;
    }
}

void BondedSet::update(const Force &force, int first, int last) {
    const int end = std::min(last, model.getTermCount() - 1) + 1;
    const std::vector<double> values = model.readParameters(force, first, end);
    if (std::optional<BondedModel> updated = model.withNewFunctions(force)) {
        simulation.call(cp_simulation_update_bonded_functions, number, &updated->view());
        model = std::move(*updated);
    }
    if (values.empty() ||
        std::memcmp(values.data(), parametersOf(*kept, first), values.size() * sizeof(double)) == 0)
        return;
    simulation.call(cp_simulation_update_bonded_terms, number, first, end - first, values.data());
    if (info != nullptr)
        simulation.invalidateMolecules(info, false, true);
}

} // namespace clusterpair
