#include "evaluation/bonded_launch.h"

#include <string.h>

cp_status cp_bonded_launch_lay(BondedLaunch *launch, cp_error *error) {
    launch->bonded.runtime->error = error;
    TRY(cp_bonded_lay(&launch->bonded));
    return cp_collective_lay(&launch->collective, launch->bonded.runtime);
}

static int count_derivatives(const BondedLaunch *launch) {
    return larger(launch->bonded.strips.derivative_count, launch->collective.derivative_count);
}

BondedVariant cp_bonded_variant(const BondedLaunch *launch) {
    return (BondedVariant){launch->bonded.strips.source.revision, launch->collective.source.revision,
                           launch->bonded.tiles.is_periodic};
}

void cp_bonded_draft(const BondedLaunch *launch, const Device *device, Draft *draft) {
    const Strips *strips = &launch->bonded.strips;
    const bool has_strips = strips->count > 0;
    DRAFT_INCLUDE(draft, cp_source_bonded_layout, cp_source_bonded_measures, cp_source_bonded_terms,
                  cp_source_bonded_tiles, has_strips ? strips->source.text : "",
                  has_strips ? cp_source_bonded_strips : "",
                  has_chains(launch) ? launch->collective.source.text : "",
                  cp_source_evaluation_bonded_launch);
    DRAFT_DEFINE(draft, {"HAS_PERIODIC_TILES", launch->bonded.tiles.is_periodic}, {"HAS_STRIPS", has_strips},
                 {"HAS_CHAINS", has_chains(launch)}, {"BONDED_DERIVATIVES", count_derivatives(launch)},
                 {"WIDE_IS_DOUBLE", device->has_double});
}

static cp_status build_kernel(BondedLaunch *launch) {
    Runtime *runtime = launch->bonded.runtime;
    const BondedVariant variant = cp_bonded_variant(launch);
    if (launch->kernel.handle != NULL && memcmp(&variant, &launch->variant, sizeof variant) == 0)
        return CP_OK;
    cp_kernel_release(runtime, &launch->kernel);
    launch->variant = variant;
    TeamKind team; /* the best one brings the fastest atomic addition */
    TRY(cp_device_choose_team(&runtime->device, CP_LANES_BEST, &team, runtime->error));
    Draft draft = {0};
    cp_bonded_draft(launch, &runtime->device, &draft);
    return cp_draft_build(runtime, team, &draft, &(Export){"bonded_terms", &launch->kernel}, 1);
}

/* Of the tiles, the strips and the chains, whether those in these groups have anything to add. */
static bool takes_part(const BondedRequest *request, unsigned groups, unsigned derivative_groups) {
    const bool wants_sums = (request->want & (CP_WANT_FORCES | CP_WANT_ENERGY)) != 0;
    return (request->groups &
            ((wants_sums ? groups : 0) | (request->derivatives != NULL ? derivative_groups : 0))) != 0;
}

static bool wants_derivatives(const BondedLaunch *launch, const BondedRequest *request) {
    return takes_part(request, 0,
                      launch->bonded.strips.derivative_groups | launch->collective.derivative_groups);
}

static BondedWork plan_work(const BondedLaunch *launch, const BondedRequest *request) {
    const Tiles *tiles = &launch->bonded.tiles;
    const Strips *strips = &launch->bonded.strips;
    return (BondedWork){
        .tiles = tiles->sections,
        .strips = strips->sections,
        .tile_count = takes_part(request, tiles->groups, 0) && !request->omitted.tiles ? tiles->count : 0,
        .strip_count = takes_part(request, strips->groups, strips->derivative_groups) ? strips->count : 0,
        .force_stride = request->force_stride,
        .derivative_stride = wants_derivatives(launch, request) ? request->derivative_count : 0,
        .wants_forces = (request->want & CP_WANT_FORCES) != 0,
        .wants_energy = (request->want & CP_WANT_ENERGY) != 0,
        .slot_count = request->delivery.count,
        .slot_stride = request->delivery.stride,
        .first_energy = request->first_energy,
        .groups = request->groups,
        .omitted_sets = request->omitted.sets,
        .omitted_collectives = request->omitted.collectives};
}

static cp_status check_request(const BondedLaunch *launch, const BondedRequest *request, BondedWork work,
                               cp_error *error) {
    const int derivative_count = wants_derivatives(launch, request) ? count_derivatives(launch) : 0;
    REQUIRE(request->positions != NULL && (request->state != NULL || !needs_box(launch, request->groups)) &&
                (!work.wants_forces ||
                 (request->forces != NULL && request->force_stride >= launch->bonded.atom_count)) &&
                (!work.wants_energy || request->energies != NULL) &&
                (!(work.wants_energy || derivative_count > 0) || request->energy_count >= 1) &&
                request->derivative_count >= derivative_count,
            "the buffer of positions, state, forces, energies or derivatives is NULL or too short");
    return CP_OK;
}

static int count_jobs(BondedWork work, ChainWork chains) {
    return chains.heads.end - chains.heads.first + work.strip_count + work.tile_count +
           divide_up(work.slot_count, TILE_TERMS);
}

int cp_bonded_groups(const BondedRequest *request, BondedWork work, ChainWork chains) {
    const int jobs = count_jobs(work, chains);
    return work.wants_energy || work.derivative_stride > 0 ? smaller(jobs, request->energy_count) : jobs;
}

/* Each argument costs the driver time, so the kernel has only those of the kinds of work that there are. */
static cp_status enqueue(BondedLaunch *launch, const BondedRequest *request, BondedWork work,
                         ChainWork chains) {
    const Bonded *bonded = &launch->bonded;
    const Collective *collective = &launch->collective;
    const int groups = cp_bonded_groups(request, work, chains);
    const bool is_plain = bonded->strips.count == 0 && !bonded->tiles.is_periodic && !has_chains(launch);
    if (groups == 0)
        return CP_OK;
    return LAUNCH(&bonded->runtime->queue, &launch->kernel, groups, AS_IS(work),
                  MEMORY_IF(work.tile_count > 0, bonded->tiles.buffer.memory), MEMORY(request->positions),
                  MEMORY_IF(work.wants_forces, request->forces),
                  MEMORY_IF(work.wants_energy, request->energies),
                  MEMORY_IF(work.slot_count > 0, request->delivery.force_planes),
                  MEMORY_IF(work.slot_count > 0, request->delivery.atom_of_slot),
                  is_plain ? (Argument){0} : MEMORY_IF(needs_box(launch, work.groups), request->state),
                  MEMORY_IF(work.strip_count > 0, bonded->strips.buffer.memory),
                  MEMORY_IF(work.derivative_stride > 0, request->derivatives),
                  has_chains(launch) ? AS_IS(chains) : (Argument){0}, BUFFER(collective->tables.buffer),
                  BUFFER(collective->rows));
}

static ChainWork plan_chains(const Collective *collective, const BondedRequest *request, int number) {
    const Stage *stage = &collective->schedule.stages[number];
    const unsigned groups = request->want & CP_WANT_FORCES ? stage->groups : stage->energy_groups;
    const bool has_work = takes_part(request, collective->groups, collective->derivative_groups) &&
                          (request->groups & groups) != 0;
    return (ChainWork){collective->tables.parts, has_work ? stage->heads : (Range){0, 0}};
}

cp_status cp_bonded_prepare(BondedLaunch *launch, const BondedRequest *request, BondedWork *work,
                            cp_error *error) {
    Bonded *bonded = &launch->bonded;
    Collective *collective = &launch->collective;
    bonded->runtime->error = error;
    *work = plan_work(launch, request);
    if (count_jobs(*work, plan_chains(collective, request, 0)) == 0)
        return CP_OK;
    TRY(check_request(launch, request, *work, error));
    TRY(cp_strips_send_globals(&bonded->strips, bonded->runtime));
    return cp_tables_send_globals(&collective->tables, bonded->runtime, &collective->parts);
}

cp_status cp_bonded_launch(BondedLaunch *launch, const BondedRequest *request, cp_error *error) {
    const Collective *collective = &launch->collective;
    BondedWork work;
    TRY(cp_bonded_prepare(launch, request, &work, error));
    if (count_jobs(work, plan_chains(collective, request, 0)) == 0)
        return CP_OK;
    TRY(build_kernel(launch));
    for (int stage = 0; stage < TASK_COUNT; stage++) {
        TRY(enqueue(launch, request, work, plan_chains(collective, request, stage)));
        work.tile_count = work.strip_count = work.slot_count = 0;
    }
    return CP_OK;
}
