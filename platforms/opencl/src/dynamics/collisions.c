#include "dynamics/run.h"

cp_status cp_simulation_set_collision_groups(Run *run, const int *group_of_atom, cp_error *error) {
    const int count = run->topology.atom_count;
    REQUIRE(group_of_atom != NULL, "the atoms' groups are missing");
    for (int atom = 0; atom < count; atom++)
        REQUIRE(group_of_atom[atom] >= 0 && group_of_atom[atom] < count,
                "the group of particle %d must be from 0 to %d, but it is %d", atom, count - 1,
                group_of_atom[atom]);
    run->edition = 0;
    const Queue *queue = queue_for(run->atoms.runtime, error);
    TRY(cp_buffer_reserve(queue->runtime, &run->collider.groups, count * sizeof *group_of_atom));
    return cp_buffer_write(queue, &run->collider.groups, 0, count * sizeof *group_of_atom, group_of_atom);
}

static cp_status build(Runtime *runtime, Kernel *kernel) {
    const char *const sources[] = {cp_source_dynamics_positions, cp_source_constraints_tables,
                                   cp_source_dynamics_schemes, cp_source_dynamics_momentum,
                                   cp_source_dynamics_collisions};
    const Define defines[] = {{"SCHEME", SCHEME_COLLIDING_VERLET}, {"STEP_GROUP_SIZE", GROUP_SIZE}};
    const Export exports[] = {{"collide_atoms", kernel}};
    return cp_build(runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

static cp_status launch(Run *run, StepWork *loan, cl_mem random) {
    cp_step *step = &run->solver;
    const int leaves_momentum = run->takes_whole_steps;
    TRY(LAUNCH_AHEAD(&run->atoms.runtime->queue, &run->collider.kernel,
                     groups_for(&run->collider.kernel, loan->atom_count),
                     step_scalars(run->atoms.runtime, loan), AS_IS(leaves_momentum), BUFFER(step->tables),
                     MEMORY(run->atoms.buffers.velocities), BUFFER(run->collider.groups), MEMORY(random),
                     BUFFER(step->state->block)));
    return cp_step_note_launch(step, loan, leaves_momentum);
}

static cp_status pay(Run *run, cp_error *error) {
    Collider *collider = &run->collider;
    if (!collider->is_owed)
        return CP_OK;
    collider->is_owed = false;
    cl_mem random;
    int first_random;
    StepWork loan;
    TRY(cp_run_reserve_gaussians(run, buffers_of(run)->force_stride, &random, &first_random, error));
    TRY(cp_step_lend(&run->solver, 0, &loan, error));
    if (collider->kernel.handle == NULL)
        TRY(build(run->atoms.runtime, &collider->kernel));
    loan.first_random = first_random;
    if (collider->follows_drift_removal) {
        if (!run->solver.knows_momentum)
            TRY(launch(run, &loan, random)); /* with no range, which only measures it */
        loan.removes_drift = true;
        run->owes_drift_removal = false;
    }
    loan.collision_range = collider->owed.range;
    loan.collision_energy = collider->owed.thermal_energy;
    return launch(run, &loan, random);
}

cp_status cp_simulation_collide_in_next_move(Run *run, const cp_collisions *collisions, cp_error *error) {
    Collider *collider = &run->collider;
    REQUIRE(collider->groups.memory != NULL, "the groups of atoms that collide are not set");
    REQUIRE(collisions->thermal_energy >= 0, "the temperature of Andersen's thermostat must not be negative");
    TRY(pay(run, error));
    collider->owed = *collisions;
    collider->is_owed = true;
    collider->follows_drift_removal = run->owes_drift_removal && run->takes_whole_steps;
    return CP_OK;
}

cp_status cp_simulation_collide(Run *run, const cp_collisions *collisions, cp_error *error) {
    TRY(cp_simulation_collide_in_next_move(run, collisions, error));
    return pay(run, error);
}

cp_status cp_collider_join_move(Run *run, cp_move *move, cp_error *error) {
    Collider *collider = &run->collider;
    /* Another scheme's own random numbers may overwrite these. A drift that follows depends on the
     * collisions. */
    if (!collider->is_owed || move->scheme != CP_VERLET ||
        run->owes_drift_removal != collider->follows_drift_removal)
        return pay(run, error);
    collider->is_owed = false;
    move->collision_groups = collider->groups.memory;
    move->collisions = collider->owed;
    return CP_OK;
}
