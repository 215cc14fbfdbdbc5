#include "bonded/bonded.h"

static cp_status check_number(const Bonded *bonded, int number, cp_error *error) {
    REQUIRE(number >= 0 && number < bonded->set_count, "there is no set of bonded terms %d", number);
    return CP_OK;
}

/* Evaluations that a halt has spoilt are made again, and must find the sets as they were. */
static cp_status begin_change(Bonded *bonded, cp_error *error) {
    return cp_queue_catch_up(queue_for(bonded->runtime, error));
}

static void note_new_function(Bonded *bonded, const BondedSet *set) {
    if (!has_group(set))
        return;
    bonded->periodic_groups |=
        set->model.is_periodic && set->model.term_count > 0 ? 1U << set->model.group : 0;
    bonded->are_tiles_laid &= !fits_tiles(set);
    bonded->are_strips_laid &= fits_tiles(set);
}

cp_status cp_bonded_add(Bonded *bonded, const cp_bonded_set *set, cp_error *error) {
    TRY(begin_change(bonded, error));
    Pool *pool = &bonded->runtime->pool;
    BondedSet **sets = cp_pool_resize(pool, bonded->sets, ((size_t)bonded->set_count + 1) * sizeof *sets);
    if (sets == NULL)
        return OUT_OF_MEMORY(error);
    bonded->sets = sets;
    TRY(cp_set_create(pool, set, bonded->atom_count, &sets[bonded->set_count], error));
    note_new_function(bonded, sets[bonded->set_count++]);
    return CP_OK;
}

cp_status cp_bonded_update_terms(Bonded *bonded, int number, int first, int count, const double *parameters,
                                 cp_error *error) {
    TRY(check_number(bonded, number, error));
    TRY(begin_change(bonded, error));
    BondedSet *set = bonded->sets[number];
    TRY(cp_set_update_terms(set, first, count, parameters, error));
    bool *is_laid = fits_tiles(set) ? &bonded->are_tiles_laid : &bonded->are_strips_laid;
    if (!*is_laid || !has_group(set))
        return CP_OK;
    const cp_status status =
        fits_tiles(set) ? cp_tiles_update(&bonded->tiles, bonded->runtime, set, number, first, count)
                        : cp_strips_update(&bonded->strips, bonded->runtime, set, number, first, count);
    *is_laid = status == CP_OK;
    return status;
}

cp_status cp_bonded_update_functions(Bonded *bonded, int number, const cp_bonded_set *set, cp_error *error) {
    TRY(check_number(bonded, number, error));
    TRY(begin_change(bonded, error));
    TRY(cp_set_update_functions(bonded->sets[number], set, error));
    note_new_function(bonded, bonded->sets[number]);
    return CP_OK;
}

cp_status cp_bonded_set_globals(Bonded *bonded, int number, const double *values, cp_error *error) {
    TRY(check_number(bonded, number, error));
    BondedSet *set = bonded->sets[number];
    if (cp_set_has_globals(set, values))
        return CP_OK;
    TRY(begin_change(bonded, error));
    TRY(cp_set_take_globals(set, values, error));
    if (bonded->are_strips_laid)
        cp_strips_take_globals(&bonded->strips, set, number);
    return CP_OK;
}

static cp_status lay(Bonded *bonded) {
    if (!bonded->are_tiles_laid)
        TRY(cp_tiles_lay(&bonded->tiles, bonded->runtime, bonded->sets, bonded->set_count,
                         bonded->atom_count));
    bonded->are_tiles_laid = true;
    if (!bonded->are_strips_laid)
        TRY(cp_strips_lay(&bonded->strips, bonded->runtime, bonded->sets, bonded->set_count));
    bonded->are_strips_laid = true;
    return CP_OK;
}

static cp_status build_kernel(Bonded *bonded) {
    Runtime *runtime = bonded->runtime;
    const Strips *strips = &bonded->strips;
    const bool has_strips = strips->count > 0;
    if (bonded->kernel.handle != NULL && bonded->built_revision == strips->revision &&
        bonded->was_built_periodic == bonded->tiles.is_periodic)
        return CP_OK;
    cp_kernel_release(runtime, &bonded->kernel);
    bonded->built_revision = strips->revision;
    bonded->was_built_periodic = bonded->tiles.is_periodic;
    const char *const sources[] = {cp_source_bonded_layout,
                                   cp_source_bonded_measures,
                                   cp_source_bonded_terms,
                                   has_strips ? strips->source : "",
                                   has_strips ? cp_source_bonded_strips : "",
                                   cp_source_bonded_bonded};
    const Define defines[] = {{"HAS_PERIODIC_TILES", bonded->tiles.is_periodic},
                              {"HAS_STRIPS", has_strips},
                              {"DERIVATIVE_COUNT", strips->derivative_count}};
    const Export exports[] = {{"bonded_terms", &bonded->kernel}};
    TeamKind team; /* the best one brings the fastest atomic addition */
    TRY(cp_device_choose_team(&runtime->device, CP_LANES_BEST, &team, runtime->error));
    return cp_build_for_team(runtime, team, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

static BondedWork plan_work(const Bonded *bonded, const BondedRequest *request) {
    const bool wants_sums = (request->want & (CP_WANT_FORCES | CP_WANT_ENERGY)) != 0;
    const bool wants_derivatives =
        request->derivatives != NULL && (request->groups & bonded->strips.derivative_groups) != 0;
    const bool runs_strips =
        wants_derivatives || (wants_sums && (request->groups & bonded->strips.groups) != 0);
    return (BondedWork){.tiles = bonded->tiles.sections,
                        .strips = bonded->strips.sections,
                        .tile_count =
                            wants_sums && request->groups & bonded->tiles.groups ? bonded->tiles.count : 0,
                        .strip_count = runs_strips ? bonded->strips.count : 0,
                        .force_stride = request->force_stride,
                        .derivative_stride = wants_derivatives ? request->derivative_count : 0,
                        .wants_forces = (request->want & CP_WANT_FORCES) != 0,
                        .wants_energy = (request->want & CP_WANT_ENERGY) != 0,
                        .slot_count = request->delivery.count,
                        .slot_stride = request->delivery.stride,
                        .groups = request->groups};
}

cp_status cp_bonded_check_request(const Bonded *bonded, const BondedRequest *request, bool needs_box,
                                  int derivative_count, cp_error *error) {
    const bool wants_energy = (request->want & CP_WANT_ENERGY) != 0;
    REQUIRE(request->positions != NULL && (!needs_box || request->states != NULL) &&
                (!(request->want & CP_WANT_FORCES) ||
                 (request->forces != NULL && request->force_stride >= bonded->atom_count)) &&
                (!wants_energy || request->energies != NULL) &&
                (!(wants_energy || derivative_count > 0) || request->energy_count >= 1) &&
                request->derivative_count >= derivative_count,
            "the buffer of positions, states, forces, energies or derivatives is NULL or too short");
    return CP_OK;
}

cp_status cp_bonded_evaluate(Bonded *bonded, const BondedRequest *request, cp_error *error) {
    Queue *queue = queue_for(bonded->runtime, error);
    TRY(lay(bonded));
    const BondedWork work = plan_work(bonded, request);
    const int jobs = work.strip_count + work.tile_count + divide_up(work.slot_count, TILE_TERMS);
    if (jobs == 0)
        return CP_OK;
    const bool wants_derivatives = work.derivative_stride > 0,
               tallies = work.wants_energy || wants_derivatives;
    const bool needs_box = (request->groups & bonded->periodic_groups) != 0;
    TRY(cp_bonded_check_request(bonded, request, needs_box,
                                wants_derivatives ? bonded->strips.derivative_count : 0, error));
    TRY(build_kernel(bonded));
    TRY(cp_strips_send_globals(&bonded->strips, bonded->runtime));
    /* Each argument costs the driver time, so the kernel for plain tiles has none from the states on. */
    const bool is_plain = bonded->strips.count == 0 && !bonded->tiles.is_periodic;
    return LAUNCH(queue, &bonded->kernel, tallies ? smaller(jobs, request->energy_count) : jobs, AS_IS(work),
                  BUFFER(bonded->tiles.buffer), MEMORY(request->positions),
                  MEMORY_IF(work.wants_forces, request->forces),
                  MEMORY_IF(work.wants_energy, request->energies), MEMORY(request->delivery.force_planes),
                  MEMORY(request->delivery.atom_of_slot),
                  is_plain ? (Argument){0} : MEMORY_IF(needs_box, request->states),
                  BUFFER(bonded->strips.buffer), MEMORY_IF(wants_derivatives, request->derivatives));
}
