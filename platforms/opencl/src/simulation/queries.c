/* A simulation's queries, which add up those of its engines. */
#include "simulation/simulation.h"

static cp_request request_aside(const Run *run, int device) {
    cp_request request = cp_potential_request(&run->potential, device, &run->moment, CP_WANT_DETAILS);
    request.is_aside = true;
    return request;
}

static void add_tensor(const double part[3][3], double sum[3][3]) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum[i][j] += part[i][j];
}

static cp_status add_details(const Run *run, int family, cp_result *result, cp_error *error) {
    const Potential *potential = &run->potential;
    for (int d = 0; d < potential->device_count; d++) {
        const cp_request request = request_aside(run, d);
        TRY(cp_engine_begin(potential->devices[d].engines[family], &request, error));
    }
    for (int d = 0; d < potential->device_count; d++) {
        cp_result part;
        TRY(cp_engine_finish(potential->devices[d].engines[family], &part, error));
        result->custom_energy += part.custom_energy;
        for (int term = 0; term < CP_TERM_COUNT; term++)
            result->terms[term] += part.terms[term];
        add_tensor(part.virial, result->virial);
    }
    return CP_OK;
}

cp_status cp_simulation_details(cp_simulation *simulation, cp_choice choice, cp_result *result,
                                cp_error *error) {
    Potential *potential = &simulation->run.potential;
    *result = (cp_result){0};
    for (int family = 0; family < potential->family_count; family++)
        if (cp_potential_select(potential, family, choice))
            TRY(cp_potential_keep_together(potential, add_details(&simulation->run, family, result, error)));
    return CP_OK;
}

cp_status cp_simulation_group_energies(cp_simulation *simulation, cp_choice choice,
                                       const cp_grouping *grouping, bool includes_reciprocal,
                                       double *energies, cp_error *error) {
    Potential *potential = &simulation->run.potential;
    const cp_request request = request_aside(&simulation->run, 0);
    bool adds = false;
    for (int family = 0; family < potential->family_count; family++) {
        if (!cp_potential_select(potential, family, choice))
            continue;
        for (int k = 0; k < potential->member_count; k++)
            potential->selections[k].reciprocal &= includes_reciprocal;
        cp_engine *engine = potential->devices[0].engines[family];
        TRY(cp_potential_keep_together(
            potential, cp_engine_group_energies(engine, &request, grouping, adds, energies, error)));
        adds = true;
    }
    return CP_OK;
}

cp_status cp_simulation_pressure(cp_simulation *simulation, cp_choice choice, const cp_molecules *molecules,
                                 bool weighs_masses, cp_pressure *pressure, cp_error *error) {
    Potential *potential = &simulation->run.potential;
    cp_pressure_request details = {molecules, simulation->run.coordinates.velocities, weighs_masses};
    *pressure = (cp_pressure){.broken_tie = -1};
    for (int family = 0; family < potential->family_count; family++) {
        const bool is_wanted = cp_potential_select(potential, family, choice);
        for (int d = 0; is_wanted && d < potential->device_count && pressure->broken_tie < 0; d++) {
            const cp_request request = request_aside(&simulation->run, d);
            cp_engine *engine = potential->devices[d].engines[family];
            cp_pressure share;
            TRY(cp_potential_keep_together(potential,
                                           cp_engine_pressure(engine, &request, &details, &share, error)));
            details.velocities = NULL; /* the kinetic part counts once */
            add_tensor(share.times_volume, pressure->times_volume);
            pressure->broken_tie = share.broken_tie;
        }
    }
    return CP_OK;
}

bool cp_simulation_selects(const cp_simulation *simulation, int force, unsigned groups) {
    return is_in_groups(&simulation->run.potential.members[force], groups);
}

cp_status cp_simulation_ask_offsets(cp_simulation *simulation, cp_reading *reading, int force,
                                    const char *const *names, cp_error *error) {
    TRY(check_pair_force(simulation, force, error));
    const Potential *potential = &simulation->run.potential;
    const Member *member = &potential->members[force];
    cp_engine *engine = potential->devices[0].engines[member->family];
    return cp_potential_keep_together(potential,
                                      cp_reading_ask_offsets(reading, engine, member->place, names, error));
}
