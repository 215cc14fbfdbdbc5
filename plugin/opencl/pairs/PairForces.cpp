#include "PairForces.h"

#include "Environment.h"
#include "HostList.h"
#include "Simulation.h"

using namespace OpenMM;

namespace clusterpair {

// OpenMM does not destroy the kernels of a Context that it failed to create, so nothing is kept until the
// end.
void PairForces::join(PairForce &member) {
    const System &system = simulation.context.getSystem();
    size_t expected = 0;
    for (int i = 0; i < system.getNumForces(); i++)
        expected += belongsOnEngine(simulation.context, system.getForce(i));
    std::vector<cp_pair_force> forces = list();
    forces.push_back(member.describe());
    if (forces.size() >= expected)
        submit(forces, CP_ALL_FORCES);
    members.push_back(&member);
}

std::vector<cp_pair_force> PairForces::list() const {
    std::vector<cp_pair_force> forces(members.size());
    std::transform(members.begin(), members.end(), forces.begin(), std::mem_fn(&PairForce::describe));
    return forces;
}

void PairForces::submit(const std::vector<cp_pair_force> &forces, int changed) {
    cp_options options = optionsFromEnvironment();
    options.single_queue = openCLDataOf(simulation.context).disablePmeStream;
    options.host_is_busy = anyMayReadList(simulation.context);
    simulation.call(cp_simulation_set_pair_forces, forces.data(), static_cast<int>(forces.size()), changed,
                    &options);
    submittedCount = forces.size();
}

// Another plugin's subclass of a force may never ask for its kernel, and so never join.
int PairForces::numberOf(const PairForce &member) {
    if (submittedCount != members.size())
        submit(list(), CP_ALL_FORCES);
    return static_cast<int>(std::find(members.begin(), members.end(), &member) - members.begin());
}

void PairForces::refresh() {
    cp_simulation *handle = simulation.get();
    for (PairForce *member : members) {
        member->followAtoms();
        cp_simulation_set_globals(handle, numberOf(*member), member->readGlobals());
    }
}

void PairForces::update(const PairForce &member, cp_force model, const cp_changes *changes) {
    simulation.call(cp_simulation_update_pair_force, numberOf(member), model, changes);
}

void PairForces::replace(const PairForce &member, cp_force model) {
    std::vector<cp_pair_force> forces = list();
    forces[numberOf(member)].model = model;
    submit(forces, numberOf(member));
}

} // namespace clusterpair
