#include "evaluation/potential.h"

#include "device/state.h"
#include "evaluation/collect.h"
#include "evaluation/joint.h"
#include "model/box.h"

#include <string.h>

static cp_status begin_family(Potential *potential, int family, const cp_moment *moment,
                              cp_evaluation evaluation, cp_error *error) {
    PairForces *pairs = &potential->pairs;
    bool has_any = false, has_derivatives = false, has_offset_derivatives = false;
    for (int k = 0; k < pairs->count; k++) {
        const Member *member = &pairs->members[k];
        const bool counts = member->family == family && is_in_groups(member, evaluation.groups);
        has_any |= counts;
        has_derivatives |= counts && member->has_derivatives;
        has_offset_derivatives |= counts && member->has_offset_derivatives;
    }
    /* With neither forces nor energy, OpenMM's kernels still give the derivatives. */
    const unsigned want = evaluation.want == 0 && (has_derivatives || has_offset_derivatives)
                              ? CP_WANT_FORCES
                              : evaluation.want;
    if (!has_any || want == 0)
        return CP_OK;
    cp_pair_forces_select(pairs, family, (cp_choice){.groups = evaluation.groups});
    for (int d = 0; d < pairs->device_count; d++) {
        const DeviceShare *device = &pairs->devices[d];
        cp_request request = cp_pair_forces_request(pairs, d, moment, want);
        request.pace = potential->pace;
        if (has_derivatives) {
            request.derivatives = device->buffers.derivatives;
            request.derivative_count = device->buffers.derivative_count;
            request.host_derivatives = potential->derivatives.data;
        }
        TRY(cp_engine_begin(pairs->engines[d][family], &request, error));
    }
    potential->is_begun[family] = true;
    potential->wants_derivatives[family] = has_derivatives;
    return CP_OK;
}

cp_status cp_potential_begin(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                             cp_error *error) {
    const PairForces *pairs = &potential->pairs;
    if (potential->begun_evaluation == moment->evaluation_count)
        return CP_OK;
    potential->begun_evaluation = moment->evaluation_count;
    memset(potential->is_begun, 0, sizeof potential->is_begun);
    int columns = 0;
    for (int d = 0; d < pairs->device_count; d++)
        columns = larger(columns, pairs->devices[d].buffers.derivative_count);
    TRY(cp_storage_reserve(&pairs->devices[0].runtime.pool, &potential->derivatives, columns * sizeof(double),
                           error));
    memset(potential->derivatives.data, 0, potential->derivatives.bytes);
    for (int family = 0; family < pairs->family_count; family++)
        TRY(cp_pair_forces_keep_together(pairs, begin_family(potential, family, moment, evaluation, error)));
    return CP_OK;
}

cp_status cp_potential_prepare_bonded(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                                      BondedRequest *request, cp_error *error) {
    const cp_buffers *buffers = &potential->pairs.devices[0].buffers;
    cp_state *state = potential->pairs.devices[0].host.state;
    *request = (BondedRequest){.want = evaluation.want,
                               .groups = evaluation.groups,
                               .positions = buffers->positions,
                               .forces = buffers->forces,
                               .energies = buffers->energies,
                               .force_stride = buffers->force_stride,
                               .energy_count = buffers->energy_count,
                               .state = state->block.memory,
                               .derivatives = buffers->derivatives,
                               .derivative_count = buffers->derivative_count};
    TRY(cp_bonded_launch_lay(&potential->terms, error));
    if (!needs_box(&potential->terms, evaluation.groups))
        return CP_OK;
    Box box;
    TRY(cp_box_from_vectors(true, 0, moment->box, &box, error));
    return cp_state_set_box(state, &box, error);
}

cp_status cp_potential_add_bonded(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                                  cp_error *error) {
    BondedRequest request;
    TRY(cp_potential_prepare_bonded(potential, moment, evaluation, &request, error));
    bool is_joint = false;
    if (potential->is_begun[0])
        TRY(cp_joint_offer_terms(potential->pairs.engines[0][0], &potential->terms, &request, &is_joint,
                                 error));
    if (is_joint)
        return CP_OK;
    if (evaluation.want == CP_WANT_FORCES && request.derivative_count == 0 && potential->is_begun[0] &&
        has_terms_in(&potential->terms, evaluation.groups))
        request.delivery = cp_collect_hand_over(potential->pairs.engines[0][0]);
    return cp_bonded_launch(&potential->terms, &request, error);
}

static cp_status finish_family(Potential *potential, int family, double *energy, cp_error *error) {
    const PairForces *pairs = &potential->pairs;
    for (int d = 0; d < pairs->device_count; d++) {
        cp_result result;
        TRY(cp_engine_finish(pairs->engines[d][family], &result, error));
        *energy += result.host_energy;
        /* A host reads the derivatives from the first device alone. */
        if (d > 0 && potential->wants_derivatives[family])
            TRY(cp_sums_take_derivatives(&pairs->devices[d], potential->derivatives.data, error));
    }
    return CP_OK;
}

cp_status cp_potential_finish(Potential *potential, const cp_moment *moment, double *energy,
                              const double **derivatives, cp_error *error) {
    const PairForces *pairs = &potential->pairs;
    *derivatives = NULL;
    /* What began in an earlier evaluation was cut short there by another force's error. */
    if (potential->begun_evaluation != moment->evaluation_count)
        return CP_OK;
    for (int family = 0; family < pairs->family_count; family++) {
        if (!potential->is_begun[family])
            continue;
        potential->is_begun[family] = false;
        TRY(cp_pair_forces_keep_together(pairs, finish_family(potential, family, energy, error)));
        if (potential->wants_derivatives[family])
            *derivatives = potential->derivatives.data;
    }
    return CP_OK;
}
