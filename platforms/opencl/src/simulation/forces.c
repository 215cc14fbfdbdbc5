/* A simulation's forces, and their evaluation. */
#include "simulation/simulation.h"

#include <stdlib.h>

cp_status cp_simulation_set_pair_forces(cp_simulation *simulation, const cp_pair_force *forces, int count,
                                        int changed, const cp_options *options, cp_error *error) {
    return cp_potential_set_pair_forces(&simulation->run.potential, forces, count, changed, options, error);
}

cp_status cp_simulation_update_pair_force(cp_simulation *simulation, int force, cp_force model,
                                          const cp_changes *changes, cp_error *error) {
    TRY(check_pair_force(simulation, force, error));
    const Potential *potential = &simulation->run.potential;
    const Member *member = &potential->members[force];
    for (int d = 0; d < potential->device_count; d++)
        TRY(cp_engine_update(potential->devices[d].engines[member->family], member->place, model, changes,
                             error));
    return CP_OK;
}

void cp_simulation_set_globals(cp_simulation *simulation, int force, const double *values) {
    simulation->run.potential.members[force].globals = values;
}

void cp_simulation_describe_pair_force(const cp_simulation *simulation, int force, int device,
                                       cp_description *description) {
    const Potential *potential = &simulation->run.potential;
    const Member *member = &potential->members[force];
    cp_engine_describe(potential->devices[device].engines[member->family], member->place, description);
}

cp_status cp_simulation_add_bonded_terms(cp_simulation *simulation, const cp_bonded_term *terms, int count,
                                         int *first, cp_error *error) {
    Potential *potential = &simulation->run.potential;
    REQUIRE(count >= 0 && count < INT32_MAX - potential->term_count, "%d more bonded terms cannot be added",
            count);
    cp_bonded_term *all =
        realloc(potential->terms, ((size_t)potential->term_count + count + 1) * sizeof *all);
    if (all == NULL)
        return OUT_OF_MEMORY(error);
    potential->terms = all;
    *first = potential->term_count;
    for (int k = 0; k < count; k++)
        all[potential->term_count++] = terms[k];
    cp_bonded_destroy(potential->bonded);
    potential->bonded = NULL;
    return CP_OK;
}

cp_status cp_simulation_update_bonded_terms(cp_simulation *simulation, int first, const cp_bonded_term *terms,
                                            int count, cp_error *error) {
    Potential *potential = &simulation->run.potential;
    REQUIRE(first >= 0 && count >= 0 && count <= potential->term_count - first,
            "there are no %d bonded terms from number %d on", count, first);
    if (potential->bonded != NULL)
        TRY(cp_bonded_update(potential->bonded, first, terms, count, error));
    for (int k = 0; k < count; k++) {
        cp_bonded_term *term = &potential->terms[first + k];
        term->periodicity = terms[k].periodicity;
        term->strength = terms[k].strength;
        term->ideal = terms[k].ideal;
    }
    return CP_OK;
}

const cp_bonded_term *cp_simulation_bonded_terms(const cp_simulation *simulation) {
    return simulation->run.potential.terms;
}

cp_status cp_simulation_evaluate(cp_simulation *simulation, cp_evaluation evaluation, double *energy,
                                 cp_error *error) {
    return cp_run_evaluate(&simulation->run, evaluation, energy, error);
}

cp_status cp_simulation_begin_forces(cp_simulation *simulation, cp_evaluation evaluation, double *energy,
                                     cp_error *error) {
    return cp_run_begin_forces(&simulation->run, evaluation, energy, error);
}

cp_status cp_simulation_finish_forces(cp_simulation *simulation, cp_evaluation evaluation, double *energy,
                                      const double **derivatives, cp_error *error) {
    return cp_run_finish_forces(&simulation->run, evaluation, energy, derivatives, error);
}

bool cp_simulation_needs_clearing(cp_simulation *simulation, bool wants_energy) {
    return cp_run_needs_clearing(&simulation->run, wants_energy);
}

bool cp_simulation_needs_energy_sum(const cp_simulation *simulation) {
    return !simulation->run.leaves_energy_on_device;
}

bool cp_simulation_lacks_forces(const cp_simulation *simulation) {
    return cp_health_lacks_forces(&simulation->run.health);
}

void cp_simulation_forget_lists(cp_simulation *simulation) {
    cp_potential_forget_lists(&simulation->run.potential);
}

void cp_simulation_expect_jump(cp_simulation *simulation) {
    const Potential *potential = &simulation->run.potential;
    for (int d = 0; d < potential->device_count; d++)
        for (int family = 0; family < potential->family_count; family++)
            cp_engine_expect_jump(potential->devices[d].engines[family]);
}
