#include "evaluation/pair_forces.h"

#include "evaluation/state.h"
#include "model/box.h"
#include "terms/custom.h"

#include <string.h>

/* Spares the engines that `kept` has too. */
static void release_but(PairForces *set, const PairForces *kept) {
    for (int d = 0; set->engines != NULL && d < set->device_count; d++)
        for (int family = 0; family < MAX_FAMILIES; family++)
            if (kept->engines == NULL || kept->engines[d][family] != set->engines[d][family])
                cp_engine_destroy(set->engines[d][family]);
    cp_pool_release(&set->memory);
}

void cp_pair_forces_release(PairForces *set) {
    release_but(set, &(PairForces){0});
}

/* Families are numbered in the order of their first members. */
static cp_status enrol(PairForces *set, const cp_pair_force *forces, cp_error *error) {
    int families[MAX_FAMILIES], sizes[MAX_FAMILIES] = {0};
    for (int k = 0; k < set->count; k++) {
        const cp_pair_force *force = &forces[k];
        const cp_custom_model *custom = force->model.custom;
        REQUIRE((force->model.nonbonded != NULL) != (custom != NULL), "pair force %d must have one model", k);
        const int geometry = geometry_of(force->model);
        if (sizes[geometry] == 0)
            families[geometry] = set->family_count++;
        set->members[k] = (Member){.family = families[geometry],
                                   .place = sizes[geometry]++,
                                   .direct_groups = force->direct_groups,
                                   .reciprocal_groups = force->reciprocal_groups,
                                   .has_derivatives = custom != NULL && custom->derivative_count > 0,
                                   .has_offset_derivatives = force->has_offset_derivatives,
                                   .global_count = custom != NULL ? custom->global_count
                                                                  : force->model.nonbonded->global_count};
    }
    return CP_OK;
}

static cp_status create_engines(PairForces *set, int family, const cp_pair_force *forces, cp_options options,
                                cp_error *error) {
    cp_force *models;
    int count = 0;
    TRY(ALLOCATE_IN(&set->memory, error, models, set->count));
    for (int k = 0; k < set->count; k++)
        if (set->members[k].family == family)
            models[count++] = forces[k].model;
    options.part_count = set->device_count;
    for (options.part = 0; options.part < options.part_count; options.part++)
        TRY(cp_engine_create(&set->devices[options.part].host, models, count, &options,
                             &set->engines[options.part][family], error));
    return CP_OK;
}

static cp_status assemble(PairForces *next, const PairForces *last, const cp_pair_force *forces, int changed,
                          cp_options options, cp_error *error) {
    TRY(ALLOCATE_IN(&next->memory, error, next->engines, next->device_count));
    TRY(ALLOCATE_IN(&next->memory, error, next->members, next->count));
    TRY(ALLOCATE_IN(&next->memory, error, next->selections, next->count));
    TRY(enrol(next, forces, error));
    for (int family = 0; family < next->family_count; family++) {
        if (changed == CP_ALL_FORCES || family == next->members[changed].family)
            TRY(create_engines(next, family, forces, options, error));
        else
            for (int d = 0; d < next->device_count; d++)
                next->engines[d][family] = last->engines[d][family];
    }
    for (int k = 0; changed != CP_ALL_FORCES && k < next->count; k++)
        next->members[k].globals = last->members[k].globals;
    return CP_OK;
}

cp_status cp_pair_forces_set(PairForces *set, const cp_pair_force *forces, int count, int changed,
                             const cp_options *options, cp_error *error) {
    REQUIRE(count >= 0 &&
                (changed == CP_ALL_FORCES || (count == set->count && changed >= 0 && changed < count)),
            "there is no pair force %d among %d to replace", changed, count);
    PairForces next = {.devices = set->devices, .device_count = set->device_count, .count = count};
    const cp_status status =
        assemble(&next, set, forces, changed, options != NULL ? *options : (cp_options){0}, error);
    if (status != CP_OK) {
        release_but(&next, set);
        return status;
    }
    release_but(set, &next);
    *set = next;
    return CP_OK;
}

cp_force cp_pair_forces_model(const PairForces *set, int force) {
    const Member *member = &set->members[force];
    const Force *own = &set->engines[0][member->family]->forces.items[member->place];
    return own->nonbonded != NULL ? (cp_force){.nonbonded = &own->nonbonded->parameters.model}
                                  : (cp_force){.custom = &((const Custom *)own->term)->model};
}

bool cp_pair_forces_fit(const PairForces *set, const double box[3][3]) {
    for (int family = 0; family < set->family_count; family++) {
        const Atoms *atoms = &set->engines[0][family]->forces.atoms;
        if (cp_box_from_vectors(atoms->periodic, atoms->longest_cutoff, box, &(Box){0}, &(cp_error){0}) !=
            CP_OK)
            return false;
    }
    return true;
}

void cp_pair_forces_tell_engines(const PairForces *set, void (*tell)(cp_engine *engine)) {
    for (int d = 0; d < set->device_count; d++)
        for (int family = 0; family < set->family_count; family++)
            tell(set->engines[d][family]);
}

cp_status cp_pair_forces_keep_together(const PairForces *set, cp_status status) {
    if (status != CP_OK && set->device_count > 1)
        cp_pair_forces_tell_engines(set, cp_engine_forget_list);
    return status;
}

static bool is_chosen(int force, cp_choice choice) {
    for (int k = 0; k < choice.count; k++)
        if (choice.forces[k] == force)
            return true;
    return choice.forces == NULL;
}

bool cp_pair_forces_select(PairForces *set, int family, cp_choice choice) {
    bool has_any = false;
    for (int k = 0; k < set->count; k++) {
        const Member *member = &set->members[k];
        if (member->family != family)
            continue;
        const unsigned groups = is_chosen(k, choice) ? choice.groups : 0;
        set->selections[member->place] =
            (cp_selection){(groups & member->direct_groups) != 0, (groups & member->reciprocal_groups) != 0,
                           member->globals};
        has_any |= is_chosen(k, choice);
    }
    return has_any;
}

cp_request cp_pair_forces_request(const PairForces *set, int device, const cp_moment *moment, unsigned want) {
    const cp_buffers *buffers = &set->devices[device].buffers;
    cp_request request = {.want = want,
                          .selections = set->selections,
                          .positions = buffers->positions,
                          .forces = buffers->forces,
                          .force_stride = buffers->force_stride,
                          .energies = buffers->energies,
                          .energy_count = buffers->energy_count};
    memcpy(request.box, moment->box, sizeof request.box);
    return request;
}
