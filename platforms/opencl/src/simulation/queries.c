/* A simulation's queries, which add up those of its engines. */
#include "dynamics/run.h"

static cp_request request_aside(const Run *run, int device) {
    cp_request request = cp_pair_forces_request(&run->potential.pairs, device, &run->moment, CP_WANT_DETAILS);
    request.is_aside = true;
    return request;
}

static void add_tensor(const double part[3][3], double sum[3][3]) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum[i][j] += part[i][j];
}

static cp_status add_details(const Run *run, int family, cp_result *result, cp_error *error) {
    const PairForces *pairs = &run->potential.pairs;
    for (int d = 0; d < pairs->device_count; d++) {
        const cp_request request = request_aside(run, d);
        TRY(cp_engine_begin(pairs->engines[d][family], &request, error));
    }
    for (int d = 0; d < pairs->device_count; d++) {
        cp_result part;
        TRY(cp_engine_finish(pairs->engines[d][family], &part, error));
        result->custom_energy += part.custom_energy;
        for (int term = 0; term < CP_TERM_COUNT; term++)
            result->terms[term] += part.terms[term];
        add_tensor(part.virial, result->virial);
    }
    return CP_OK;
}

cp_status cp_simulation_details(cp_simulation *run, cp_choice choice, cp_result *result, cp_error *error) {
    PairForces *pairs = &run->potential.pairs;
    *result = (cp_result){0};
    for (int family = 0; family < pairs->family_count; family++)
        if (cp_pair_forces_select(pairs, family, choice))
            TRY(cp_pair_forces_keep_together(pairs, add_details(run, family, result, error)));
    return CP_OK;
}

cp_status cp_simulation_group_energies(cp_simulation *run, cp_choice choice, const cp_grouping *grouping,
                                       bool includes_reciprocal, double *energies, cp_error *error) {
    PairForces *pairs = &run->potential.pairs;
    const cp_request request = request_aside(run, 0);
    bool adds = false;
    for (int family = 0; family < pairs->family_count; family++) {
        if (!cp_pair_forces_select(pairs, family, choice))
            continue;
        for (int k = 0; k < pairs->count; k++)
            pairs->selections[k].reciprocal &= includes_reciprocal;
        cp_engine *engine = pairs->engines[0][family];
        TRY(cp_pair_forces_keep_together(
            pairs, cp_engine_group_energies(engine, &request, grouping, adds, energies, error)));
        adds = true;
    }
    return CP_OK;
}

cp_status cp_simulation_pressure(cp_simulation *run, cp_choice choice, const cp_molecules *molecules,
                                 bool weighs_masses, cp_pressure *pressure, cp_error *error) {
    PairForces *pairs = &run->potential.pairs;
    cp_pressure_request details = {molecules, run->atoms.buffers.velocities, weighs_masses};
    *pressure = (cp_pressure){.broken_tie = -1};
    for (int family = 0; family < pairs->family_count; family++) {
        const bool is_wanted = cp_pair_forces_select(pairs, family, choice);
        for (int d = 0; is_wanted && d < pairs->device_count && pressure->broken_tie < 0; d++) {
            const cp_request request = request_aside(run, d);
            cp_engine *engine = pairs->engines[d][family];
            cp_pressure share;
            TRY(cp_pair_forces_keep_together(pairs,
                                             cp_engine_pressure(engine, &request, &details, &share, error)));
            details.velocities = NULL; /* the kinetic part counts once */
            add_tensor(share.times_volume, pressure->times_volume);
            pressure->broken_tie = share.broken_tie;
        }
    }
    return CP_OK;
}

bool cp_simulation_selects(const cp_simulation *run, int force, unsigned groups) {
    return is_in_groups(&run->potential.pairs.members[force], groups);
}

cp_status cp_simulation_ask_offsets(cp_simulation *run, cp_reading *reading, int force,
                                    const char *const *names, cp_error *error) {
    const PairForces *pairs = &run->potential.pairs;
    TRY(check_member(pairs, force, error));
    const Member *member = &pairs->members[force];
    cp_engine *engine = pairs->engines[0][member->family];
    return cp_pair_forces_keep_together(pairs,
                                        cp_reading_ask_offsets(reading, engine, member->place, names, error));
}
