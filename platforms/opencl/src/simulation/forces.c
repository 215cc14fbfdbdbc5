/* A simulation's set of forces. */
#include "dynamics/run.h"

cp_status cp_simulation_set_pair_forces(cp_simulation *run, const cp_pair_force *forces, int count,
                                        int changed, const cp_options *options, cp_error *error) {
    Potential *potential = &run->potential;
    TRY(cp_pair_forces_set(&potential->pairs, forces, count, changed, options, error));
    run->edition = 0;
    for (int family = 0; family < MAX_FAMILIES; family++)
        potential->is_begun[family] &=
            changed != CP_ALL_FORCES && family != potential->pairs.members[changed].family;
    return CP_OK;
}

cp_status cp_simulation_update_pair_force(cp_simulation *run, int force, cp_force model,
                                          const cp_changes *changes, cp_error *error) {
    const PairForces *pairs = &run->potential.pairs;
    TRY(check_member(pairs, force, error));
    const Member *member = &pairs->members[force];
    run->update_count++;
    for (int d = 0; d < pairs->device_count; d++)
        TRY(cp_engine_update(pairs->engines[d][member->family], member->place, model, changes, error));
    return CP_OK;
}

void cp_simulation_set_globals(cp_simulation *run, int force, const double *values) {
    run->potential.pairs.members[force].globals = values;
}

void cp_simulation_describe_pair_force(const cp_simulation *run, int force, int device,
                                       cp_description *description) {
    const PairForces *pairs = &run->potential.pairs;
    const Member *member = &pairs->members[force];
    cp_engine_describe(pairs->engines[device][member->family], member->place, description);
}

cp_status cp_simulation_add_bonded_set(cp_simulation *run, const cp_bonded_set *set, int *number,
                                       cp_error *error) {
    *number = run->potential.terms.bonded.set_count;
    run->edition = 0;
    return cp_bonded_add(&run->potential.terms.bonded, set, error);
}

cp_status cp_simulation_update_bonded_terms(cp_simulation *run, int number, int first, int count,
                                            const double *parameters, cp_error *error) {
    run->update_count++;
    return cp_bonded_update_terms(&run->potential.terms.bonded, number, first, count, parameters, error);
}

cp_status cp_simulation_update_bonded_functions(cp_simulation *run, int number, const cp_bonded_set *set,
                                                cp_error *error) {
    run->update_count++;
    return cp_bonded_update_functions(&run->potential.terms.bonded, number, set, error);
}

cp_status cp_simulation_set_bonded_globals(cp_simulation *run, int number, const double *values,
                                           cp_error *error) {
    return cp_bonded_set_globals(&run->potential.terms.bonded, number, values, error);
}

const cp_bonded_set *cp_simulation_bonded_set(const cp_simulation *run, int number) {
    const Bonded *bonded = &run->potential.terms.bonded;
    return number >= 0 && number < bonded->set_count ? &bonded->sets[number]->model : NULL;
}

cp_status cp_simulation_add_collective(cp_simulation *run, const cp_collective *force, int *number,
                                       cp_error *error) {
    run->edition = 0;
    return cp_collective_add(&run->potential.terms.collective, &run->potential.terms.bonded, force, number,
                             error);
}

cp_status cp_simulation_update_rmsd(cp_simulation *run, int force, int variable, const cp_rmsd *rmsd,
                                    cp_error *error) {
    run->update_count++;
    return cp_collective_update_rmsd(&run->potential.terms.collective, &run->potential.terms.bonded, force,
                                     variable, rmsd, error);
}

bool cp_simulation_needs_energy_sum(const cp_simulation *run) {
    return !run->leaves_energy_on_device;
}

void cp_simulation_forget_lists(cp_simulation *run) {
    run->last_program = NULL;
    cp_pair_forces_tell_engines(&run->potential.pairs, cp_engine_forget_list);
}

void cp_simulation_expect_jump(cp_simulation *run) {
    cp_pair_forces_tell_engines(&run->potential.pairs, cp_engine_expect_jump);
}
