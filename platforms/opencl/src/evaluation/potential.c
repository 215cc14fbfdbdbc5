#include "evaluation/potential.h"

#include "clusterpair/state.h"
#include "device/buffer.h"

#include <stdlib.h>
#include <string.h>

cp_status cp_potential_create(const cp_host *hosts, int device_count, int atom_count, Potential *potential,
                              cp_error *error) {
    TRY(ALLOCATE(error, potential->devices, device_count));
    potential->device_count = device_count;
    potential->atom_count = atom_count;
    potential->begun_evaluation = -1;
    for (int d = 0; d < device_count; d++) {
        cp_host *host = &potential->devices[d].host;
        *host = hosts[d];
        host->state = NULL;
        TRY(cp_state_create(&hosts[d], &host->state, error));
    }
    return CP_OK;
}

/* Spares the engines that `kept` has too. */
static void release_pair_forces(Potential *potential, const Potential *kept) {
    for (int d = 0; potential->devices != NULL && d < potential->device_count; d++)
        for (int family = 0; family < MAX_FAMILIES; family++)
            if (kept == NULL || kept->devices[d].engines[family] != potential->devices[d].engines[family])
                cp_engine_destroy(potential->devices[d].engines[family]);
    free(potential->devices);
    free(potential->members);
    free(potential->selections);
}

void cp_potential_release(Potential *potential) {
    cp_bonded_destroy(potential->bonded);
    for (int d = 0; d < potential->device_count; d++)
        cp_state_destroy(potential->devices[d].host.state);
    release_pair_forces(potential, NULL);
    free(potential->terms);
    free(potential->derivatives);
}

static int geometry_of(cp_force model) {
    const cp_method method = model.nonbonded != NULL ? model.nonbonded->method : model.custom->method;
    return (unsigned)method < CP_CUTOFF_PERIODIC ? (int)method : CP_CUTOFF_PERIODIC;
}

/* Families are numbered in the order of their first members. */
static cp_status enrol(Potential *potential, const cp_pair_force *forces, cp_error *error) {
    int families[MAX_FAMILIES], sizes[MAX_FAMILIES] = {0};
    potential->family_count = 0;
    for (int k = 0; k < potential->member_count; k++) {
        const cp_pair_force *force = &forces[k];
        const cp_custom_model *custom = force->model.custom;
        REQUIRE((force->model.nonbonded != NULL) != (custom != NULL), "pair force %d must have one model", k);
        const int geometry = geometry_of(force->model);
        if (sizes[geometry] == 0)
            families[geometry] = potential->family_count++;
        potential->members[k] = (Member){.family = families[geometry],
                                         .place = sizes[geometry]++,
                                         .direct_groups = force->direct_groups,
                                         .reciprocal_groups = force->reciprocal_groups,
                                         .has_derivatives = custom != NULL && custom->derivative_count > 0,
                                         .has_offset_derivatives = force->has_offset_derivatives};
    }
    return CP_OK;
}

static cp_status create_engines(Potential *potential, int family, const cp_pair_force *forces,
                                cp_force *models, cp_options options, cp_error *error) {
    int count = 0;
    for (int k = 0; k < potential->member_count; k++)
        if (potential->members[k].family == family)
            models[count++] = forces[k].model;
    options.part_count = potential->device_count;
    for (options.part = 0; options.part < options.part_count; options.part++) {
        DeviceShare *device = &potential->devices[options.part];
        TRY(cp_engine_create(&device->host, models, count, &options, &device->engines[family], error));
    }
    return CP_OK;
}

static cp_status assemble(Potential *next, const Potential *last, const cp_pair_force *forces,
                          cp_force *models, int changed, cp_options options, cp_error *error) {
    TRY(ALLOCATE(error, next->devices, next->device_count));
    memcpy(next->devices, last->devices, next->device_count * sizeof *next->devices);
    TRY(ALLOCATE(error, next->members, next->member_count));
    TRY(ALLOCATE(error, next->selections, next->member_count));
    TRY(enrol(next, forces, error));
    for (int family = 0; family < MAX_FAMILIES; family++) {
        if (changed != CP_ALL_FORCES && family != next->members[changed].family)
            continue;
        for (int d = 0; d < next->device_count; d++)
            next->devices[d].engines[family] = NULL;
        next->is_begun[family] = false;
        if (family < next->family_count)
            TRY(create_engines(next, family, forces, models, options, error));
    }
    for (int k = 0; changed != CP_ALL_FORCES && k < next->member_count; k++)
        next->members[k].globals = last->members[k].globals;
    return CP_OK;
}

cp_status cp_potential_set_pair_forces(Potential *potential, const cp_pair_force *forces, int count,
                                       int changed, const cp_options *options, cp_error *error) {
    REQUIRE(count >= 0 && (changed == CP_ALL_FORCES ||
                           (count == potential->member_count && changed >= 0 && changed < count)),
            "there is no pair force %d among %d to replace", changed, count);
    cp_force *models = NULL;
    TRY(ALLOCATE(error, models, count));
    Potential next = *potential;
    next.members = NULL;
    next.selections = NULL;
    next.member_count = count;
    const cp_status status = assemble(&next, potential, forces, models, changed,
                                      options != NULL ? *options : (cp_options){0}, error);
    free(models);
    if (status != CP_OK) {
        release_pair_forces(&next, potential);
        return status;
    }
    release_pair_forces(potential, &next);
    *potential = next;
    return CP_OK;
}

void cp_potential_forget_lists(const Potential *potential) {
    for (int d = 0; d < potential->device_count; d++)
        for (int family = 0; family < potential->family_count; family++)
            cp_engine_forget_list(potential->devices[d].engines[family]);
}

cp_status cp_potential_keep_together(const Potential *potential, cp_status status) {
    if (status != CP_OK && potential->device_count > 1)
        cp_potential_forget_lists(potential);
    return status;
}

static bool is_chosen(int force, cp_choice choice) {
    for (int k = 0; k < choice.count; k++)
        if (choice.forces[k] == force)
            return true;
    return choice.forces == NULL;
}

bool cp_potential_select(Potential *potential, int family, cp_choice choice) {
    bool has_any = false;
    for (int k = 0; k < potential->member_count; k++) {
        const Member *member = &potential->members[k];
        if (member->family != family)
            continue;
        const unsigned groups = is_chosen(k, choice) ? choice.groups : 0;
        potential->selections[member->place] =
            (cp_selection){(groups & member->direct_groups) != 0, (groups & member->reciprocal_groups) != 0,
                           member->globals};
        has_any |= is_chosen(k, choice);
    }
    return has_any;
}

cp_request cp_potential_request(const Potential *potential, int device, const cp_moment *moment,
                                unsigned want) {
    const cp_buffers *buffers = &potential->devices[device].buffers;
    cp_request request = {.want = want,
                          .selections = potential->selections,
                          .positions = buffers->positions,
                          .forces = buffers->forces,
                          .force_stride = buffers->force_stride,
                          .energies = buffers->energies,
                          .energy_count = buffers->energy_count};
    memcpy(request.box, moment->box, sizeof request.box);
    return request;
}

static cp_status begin_family(Potential *potential, int family, const cp_moment *moment,
                              cp_evaluation evaluation, cp_error *error) {
    bool has_any = false, has_derivatives = false, has_offset_derivatives = false;
    for (int k = 0; k < potential->member_count; k++) {
        const Member *member = &potential->members[k];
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
    cp_potential_select(potential, family, (cp_choice){.groups = evaluation.groups});
    for (int d = 0; d < potential->device_count; d++) {
        const DeviceShare *device = &potential->devices[d];
        cp_request request = cp_potential_request(potential, d, moment, want);
        if (has_derivatives) {
            request.derivatives = device->buffers.derivatives;
            request.derivative_count = device->buffers.derivative_count;
            request.host_derivatives = potential->derivatives;
        }
        TRY(cp_engine_begin(device->engines[family], &request, error));
    }
    potential->is_begun[family] = true;
    potential->wants_derivatives[family] = has_derivatives;
    return CP_OK;
}

cp_status cp_potential_begin(Potential *potential, const cp_moment *moment, cp_evaluation evaluation,
                             cp_error *error) {
    if (potential->begun_evaluation == moment->evaluation_count)
        return CP_OK;
    potential->begun_evaluation = moment->evaluation_count;
    memset(potential->is_begun, 0, sizeof potential->is_begun);
    int columns = 0;
    for (int d = 0; d < potential->device_count; d++)
        columns = larger(columns, potential->devices[d].buffers.derivative_count);
    free(potential->derivatives);
    TRY(ALLOCATE(error, potential->derivatives, columns));
    for (int family = 0; family < potential->family_count; family++)
        TRY(cp_potential_keep_together(potential,
                                       begin_family(potential, family, moment, evaluation, error)));
    return CP_OK;
}

cp_status cp_potential_add_bonded(Potential *potential, cp_evaluation evaluation, cp_error *error) {
    const DeviceShare *device = &potential->devices[0];
    const cp_buffers *buffers = &device->buffers;
    if (potential->term_count == 0)
        return CP_OK;
    if (potential->bonded == NULL)
        TRY(cp_bonded_create(&device->host, potential->atom_count, potential->terms, potential->term_count,
                             &potential->bonded, error));
    const cp_bonded_request request = {evaluation.want,      evaluation.groups, buffers->positions,
                                       buffers->forces,      buffers->energies, buffers->force_stride,
                                       buffers->energy_count};
    return cp_bonded_evaluate(potential->bonded, &request, error);
}

static size_t sum_size(const DeviceShare *device) {
    return device->host.precision == CP_SINGLE ? sizeof(float) : sizeof(double);
}

static cp_status zero(const DeviceShare *device, cl_mem memory, size_t bytes, cp_error *error) {
    const cl_uint nothing = 0;
    if (bytes == 0)
        return CP_OK;
    return CHECK_CL(error, clEnqueueFillBuffer, device->host.queue, memory, &nothing, sizeof nothing, 0,
                    bytes, 0, NULL, NULL);
}

static cp_status clear_derivatives(const DeviceShare *device, cp_error *error) {
    const cp_buffers *buffers = &device->buffers;
    return zero(device, buffers->derivatives,
                sum_size(device) * buffers->energy_count * buffers->derivative_count, error);
}

/* Of accumulators[energy_count][columns]. */
static cp_status add_columns(const DeviceShare *device, cl_mem accumulators, int columns, double *sums,
                             cp_error *error) {
    const size_t count = (size_t)device->buffers.energy_count * columns;
    double *cells = NULL;
    TRY(ALLOCATE(error, cells, count));
    const cp_status status = CHECK_CL(error, clEnqueueReadBuffer, device->host.queue, accumulators, CL_TRUE,
                                      0, count * sum_size(device), cells, 0, NULL, NULL);
    cp_widen(cells, count, sum_size(device), cells);
    for (size_t i = 0; status == CP_OK && i < count; i++)
        sums[i % columns] += cells[i];
    free(cells);
    return status;
}

static cp_status finish_family(Potential *potential, int family, double *energy, cp_error *error) {
    for (int d = 0; d < potential->device_count; d++) {
        const DeviceShare *device = &potential->devices[d];
        cp_result result;
        TRY(cp_engine_finish(device->engines[family], &result, error));
        *energy += result.host_energy;
        if (d == 0 || !potential->wants_derivatives[family])
            continue;
        /* A host reads the derivatives from the first device alone. */
        TRY(add_columns(device, device->buffers.derivatives, device->buffers.derivative_count,
                        potential->derivatives, error));
        TRY(clear_derivatives(device, error));
    }
    return CP_OK;
}

cp_status cp_potential_finish(Potential *potential, const cp_moment *moment, double *energy,
                              const double **derivatives, cp_error *error) {
    *derivatives = NULL;
    /* What began in an earlier evaluation was cut short there by another force's error. */
    if (potential->begun_evaluation != moment->evaluation_count)
        return CP_OK;
    for (int family = 0; family < potential->family_count; family++) {
        if (!potential->is_begun[family])
            continue;
        potential->is_begun[family] = false;
        TRY(cp_potential_keep_together(potential, finish_family(potential, family, energy, error)));
        if (potential->wants_derivatives[family])
            *derivatives = potential->derivatives;
    }
    return CP_OK;
}

cp_status cp_potential_clear(const Potential *potential, cp_error *error) {
    const DeviceShare *device = &potential->devices[0];
    const cp_buffers *buffers = &device->buffers;
    REQUIRE(buffers->forces != NULL && buffers->energies != NULL,
            "the simulation has no buffers for its sums");
    TRY(zero(device, buffers->forces, 3 * sizeof(cl_long) * buffers->force_stride, error));
    TRY(zero(device, buffers->energies, sum_size(device) * buffers->energy_count, error));
    return clear_derivatives(device, error);
}

cp_status cp_potential_add_energies(const Potential *potential, double *energy, cp_error *error) {
    return add_columns(&potential->devices[0], potential->devices[0].buffers.energies, 1, energy, error);
}
