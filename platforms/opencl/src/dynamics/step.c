#include "dynamics/bath.h"
#include "dynamics/constraints/solver.h"
#include "dynamics/constraints/upload.h"
#include "dynamics/schemes.h"
#include "dynamics/sites/launches.h"

#include <string.h>

_Static_assert(CP_MAX_CLEARED == CLEARED_BUFFERS, "the interface and the kernels must agree");

/* A variant's kernels. The last is measure_heat or propagate_chains, if the scheme has one. */
enum { ADVANCE, MEASURE_MOMENTUM, SETTLE_PIECES, SERVE_CHAINS };

/* The buffers of a launch that are not the atoms'. */
typedef struct {
    cl_mem own; /* the scheme's displacements, bath or groups */
    cl_mem forces, random, cleared[CLEARED_BUFFERS];
} Extras;

static cp_status upload_plan(cp_step *step, Pool *scratch, cp_error *error) {
    const cp_topology *topology = step->topology;
    const Queue *queue = &step->atoms.runtime->queue;
    Plan plan;
    TRY(cp_plan_create(scratch, topology, &plan, error));
    REQUIRE(topology->atom_count == step->atoms.buffers.atom_count,
            "the topology has %d atoms, but the buffers have %d", topology->atom_count,
            step->atoms.buffers.atom_count);
    TRY(cp_plan_upload(queue, &plan, &step->tables, &step->constants.sections));
    TRY(cp_pinned_reserve(queue, &step->watch.status, sizeof(StepStatus)));
    for (int i = 0; i < topology->atom_count; i++)
        step->constants.total_mass += topology->masses[i];
    step->constants.counts = plan.counts;
    step->constants.atom_count = topology->atom_count;
    step->watch.reports[REPORT_STRAINED] = plan.bent_atom + 1;
    step->is_planned = true;
    return CP_OK;
}

cp_status cp_step_plan(cp_step *step, cp_error *error) {
    step->atoms.runtime->error = error;
    if (step->is_planned)
        return CP_OK;
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, upload_plan(step, &scratch, error));
}

static cp_status build_kernels(cp_step *step, StepVariant variant, Kernel *kernels) {
    const StepCounts counts = step->constants.counts;
    const bool has_networks = counts.networks > 0;
    const char *const sources[] = {
        cp_source_dynamics_positions,  cp_source_constraints_tables, cp_source_dynamics_baths,
        cp_source_dynamics_schemes,    cp_source_dynamics_pairs,     cp_source_dynamics_chains,
        cp_source_constraints_shapes,  cp_source_constraints_misses, cp_source_constraints_patches,
        cp_source_constraints_patches, cp_source_dynamics_momentum,  SITE_SOURCES,
        cp_source_dynamics_advance};
    const Define defines[] = {{"SCHEME", variant.scheme},
                              {"HAS_PAIRS", variant.has_pairs},
                              {"LONGEST_CHAIN", variant.longest_chain},
                              {"HAS_PATCHES", has_networks || counts.patches > 0},
                              {"HAS_NETWORKS", has_networks},
                              {"SITE_KINDS", counts.site_kinds},
                              {"STEP_GROUP_SIZE", step_group_size(counts)}};
    Export exports[KERNELS_PER_VARIANT] = {{"advance", &kernels[ADVANCE]},
                                           {"measure_momentum", &kernels[MEASURE_MOMENTUM]}};
    size_t count = 2;
    if (has_networks)
        exports[count++] = (Export){"settle_pieces", &kernels[SETTLE_PIECES]};
    if (variant.longest_chain > 0)
        exports[count++] = (Export){variant.scheme == SCHEME_CHAIN_KICK ? "measure_heat" : "propagate_chains",
                                    &kernels[SERVE_CHAINS]};
    return cp_build(step->atoms.runtime, (Recipe){ITEMS(sources), ITEMS(defines), exports, count});
}

static cp_status find_kernels(cp_step *step, StepVariant variant, const Kernel **found) {
    Kernel *kernels = NULL;
    Runtime *runtime = step->atoms.runtime;
    TRY(cp_variant_find(&runtime->pool, &step->variants, &variant, sizeof variant, &kernels, runtime->error));
    *found = kernels;
    return kernels[ADVANCE].handle != NULL ? CP_OK : build_kernels(step, variant, kernels);
}

cp_status cp_step_rehearse(cp_step *step, const cp_move *move, cp_error *error) {
    const Kernel *kernels;
    Scheme scheme;
    TRY(cp_step_plan(step, error));
    if (step->topology->constraint_count > 0)
        TRY(find_kernels(step, (StepVariant){.scheme = SCHEME_VELOCITIES}, &kernels));
    if (move == NULL)
        return CP_OK;
    TRY(cp_scheme_read(move, &scheme, error));
    TRY(find_kernels(step, scheme.variant, &kernels));
    scheme.variant.scheme = SCHEME_CHAIN_KICK;
    return move->scheme == CP_NOSE_HOOVER ? find_kernels(step, scheme.variant, &kernels) : CP_OK;
}

static cp_status count_launch(cp_step *step) {
    return cp_watch_count(&step->atoms.runtime->queue, &step->watch, &step->tables);
}

static bool has_constraints(StepCounts counts) {
    return counts.pieces + counts.patches + counts.triangles + counts.stars > 0;
}

static cp_status launch(cp_step *step, const Kernel *kernels, const StepWork *work, Extras extras) {
    const Kernel *advance = &kernels[ADVANCE];
    const StepCounts counts = work->counts;
#define STEP_ARGUMENTS                                                                                       \
    step_scalars(step->atoms.runtime, work), BUFFER(step->tables), POSITIONS(&step->atoms),                  \
        MEMORY(step->atoms.buffers.velocities), MEMORY(extras.own), MEMORY(extras.forces),                   \
        MEMORY(extras.random), BUFFER(step->state->block)
    const int groups = step_groups(counts);
    TRY(LAUNCH_AHEAD(&step->atoms.runtime->queue, advance, groups, STEP_ARGUMENTS, MEMORY(extras.cleared[0]),
                     MEMORY(extras.cleared[1]), MEMORY(extras.cleared[2])));
    if (counts.pieces > 0)
        TRY(LAUNCH_AHEAD(&step->atoms.runtime->queue, &kernels[SETTLE_PIECES], counts.pieces,
                         STEP_ARGUMENTS));
#undef STEP_ARGUMENTS
    return CP_OK;
}

/* Checks what all the schemes take, and starts their scalars. */
static cp_status prepare(cp_step *step, double tolerance, StepWork *work, cp_error *error) {
    const Runtime *runtime = step->atoms.runtime;
    TRY(cp_step_plan(step, error));
    REQUIRE(tolerance >= 0, "the constraint tolerance must not be negative, but it is %g", tolerance);
    *work = step->constants;
    work->length_tolerance = work->rate_tolerance = tolerance;
    /* Newton's step squares the miss. Water ends within 1e-8 whatever the tolerance, as it would by SETTLE.
     */
    const double least = runtime->mixed_size == sizeof(double) ? 1e-8 : 1e-5;
    work->last_miss = fmin(fmax(0.1 * sqrt(tolerance), least), 1e-4);
    return CP_OK;
}

static void turn_momentum_slots(cp_step *step, StepWork *work) {
    work->momentum_slot = step->momentum_slot = (step->momentum_slot + 1) % MOMENTUM_SLOTS;
    step->knows_momentum = true;
}

static cp_status read_move(const cp_move *move, StepWork *work, Extras *extras, cp_error *error) {
    const bool draws = cp_scheme_draws(move->scheme) || move->collision_groups != NULL;
    REQUIRE(move->forces != NULL && move->force_stride >= work->atom_count &&
                (!draws || move->random != NULL),
            "the buffer of forces or random numbers is NULL or too short");
    *extras = (Extras){
        .own = move->collision_groups, .forces = move->forces, .random = draws ? move->random : NULL};
    if (cp_scheme_has_bath(move->scheme)) {
        extras->own = move->bath->buffer.memory;
        work->bath = move->bath->work;
    }
    work->first_random = move->first_random;
    work->collision_range = move->collisions.range;
    work->collision_energy = move->collisions.thermal_energy;
    work->force_stride = move->force_stride;
    work->removes_drift = move->removes_drift;
    work->clears_forces = move->clears_forces;
    for (int i = 0; i < CLEARED_BUFFERS && move->clears_forces; i++) {
        extras->cleared[i] = move->cleared[i].memory;
        work->cleared_words[i] = move->cleared[i].memory != NULL ? move->cleared[i].words : 0;
    }
    return CP_OK;
}

/* What precedes the launch that moves the atoms. */
static cp_status kick_chains(cp_step *step, StepVariant variant, const Kernel *movers, StepWork *work,
                             Extras extras) {
    Runtime *runtime = step->atoms.runtime;
    BathWork *bath = &work->bath;
    bath->row_count = step_groups(work->counts);
    /* A small system waits for the launches, and a large one for the device. */
    bath->is_propagated_by_each =
        bath->subsystem_count == 1 && bath->row_count <= 2 * (int)runtime->device.compute_units;
    variant.scheme = SCHEME_CHAIN_KICK;
    const Kernel *kickers;
    TRY(find_kernels(step, variant, &kickers));
    TRY(launch(step, kickers, work, extras));
    work->spreads_sites = 0;
    if (bath->is_propagated_by_each || bath->subsystem_count == 0)
        return CP_OK;
    return LAUNCH_AHEAD(&runtime->queue, &movers[SERVE_CHAINS], bath->subsystem_count,
                        step_scalars(runtime, work), MEMORY(extras.own), BUFFER(step->state->block));
}

cp_status cp_step_advance(cp_step *step, const cp_move *move, cp_error *error) {
    StepWork work;
    Scheme scheme;
    Extras extras;
    const Kernel *kernels;
    TRY(prepare(step, move->tolerance, &work, error));
    TRY(cp_scheme_read(move, &scheme, error));
    TRY(read_move(move, &work, &extras, error));
    work.rate_tolerance = scheme.rate_tolerance;
    TRY(cp_state_set_thermostat(step->state, &scheme.thermostat, error));
    TRY(find_kernels(step, scheme.variant, &kernels));
    work.momentum_slot = step->momentum_slot;
    if (move->removes_drift && !step->knows_momentum) {
        const Kernel *measure = &kernels[MEASURE_MOMENTUM];
        TRY(LAUNCH_AHEAD(&step->atoms.runtime->queue, measure, groups_for(measure, work.atom_count),
                         step_scalars(step->atoms.runtime, &work), BUFFER(step->tables),
                         MEMORY(step->atoms.buffers.velocities), BUFFER(step->state->block)));
        turn_momentum_slots(step, &work);
    }
    work.spreads_sites = move->spreads_sites;
    if (move->scheme == CP_NOSE_HOOVER)
        TRY(kick_chains(step, scheme.variant, kernels, &work, extras));
    TRY(launch(step, kernels, &work, extras));
    step->knows_momentum = false;
    if (move->removes_drift)
        turn_momentum_slots(step, &work);
    return count_launch(step);
}

cp_status cp_step_measure_heat(cp_step *step, const cp_bath *bath, int *row_count, cp_error *error) {
    StepWork work;
    const Kernel *kernels;
    TRY(prepare(step, 0, &work, error));
    TRY(find_kernels(step, (StepVariant){SCHEME_CHAIN_KICK, bath->pair_count > 0, bath->longest_chain},
                     &kernels));
    work.bath = bath->work;
    *row_count = groups_for(&kernels[SERVE_CHAINS], work.atom_count);
    return LAUNCH(&step->atoms.runtime->queue, &kernels[SERVE_CHAINS], *row_count,
                  step_scalars(step->atoms.runtime, &work), BUFFER(bath->buffer),
                  MEMORY(step->atoms.buffers.velocities));
}

/* Loose atoms take part only if forces act. */
static cp_status constrain(cp_step *step, int scheme, StepWork work, Extras extras) {
    if (work.shift_time == 0) {
        if (!has_constraints(work.counts))
            return CP_OK;
        work.counts.loose_atoms = 0;
    }
    const Kernel *kernels;
    TRY(find_kernels(step, (StepVariant){.scheme = scheme}, &kernels));
    TRY(launch(step, kernels, &work, extras));
    return count_launch(step);
}

cp_status cp_step_constrain_displacements(cp_step *step, cl_mem displacements, double tolerance,
                                          bool keeps_broken_moves, cp_error *error) {
    StepWork work;
    REQUIRE(displacements != NULL, "the buffer of displacements is NULL");
    TRY(prepare(step, tolerance, &work, error));
    work.keeps_broken_moves = keeps_broken_moves;
    return constrain(step, SCHEME_DISPLACEMENTS, work, (Extras){.own = displacements});
}

cp_status cp_step_constrain_velocities(cp_step *step, double tolerance, bool keeps_broken_moves,
                                       cp_error *error) {
    StepWork work;
    TRY(prepare(step, tolerance, &work, error));
    work.keeps_broken_moves = keeps_broken_moves;
    step->knows_momentum = false;
    return constrain(step, SCHEME_VELOCITIES, work, (Extras){0});
}

cp_status cp_step_shift_velocities(cp_step *step, cl_mem forces, int force_stride, double time,
                                   double tolerance, cp_error *error) {
    StepWork work;
    TRY(prepare(step, tolerance, &work, error));
    REQUIRE(time == 0 || (forces != NULL && force_stride >= work.atom_count),
            "the buffer of forces is NULL or too short");
    work.shift_time = time;
    work.force_stride = force_stride;
    step->knows_momentum = false;
    return constrain(step, SCHEME_VELOCITIES, work, (Extras){.forces = forces});
}

cp_status cp_step_await_findings(cp_step *step) {
    return cp_watch_check(&step->atoms.runtime->queue, &step->watch, &step->tables);
}

static cp_status collect_reports(cp_step *step, int reports[REPORT_KINDS]) {
    TRY(cp_step_await_findings(step));
    memcpy(reports, step->watch.reports, sizeof step->watch.reports);
    memset(step->watch.reports, 0, sizeof step->watch.reports);
    return CP_OK;
}

cp_status cp_step_correct_positions(cp_step *step, double tolerance, cp_error *error) {
    StepWork work;
    TRY(prepare(step, tolerance, &work, error));
    return constrain(step, SCHEME_POSITIONS, work, (Extras){0});
}

/* A correction along the present directions, as a move makes it, may not exist if the atoms are far off.
 * Rough rounds then bring them closer, each along new directions. */
cp_status cp_step_constrain_positions(cp_step *step, double tolerance, cp_error *error) {
    enum { ATTEMPTS = 8, ROUGH_ROUNDS = 6 };
    StepWork work;
    TRY(prepare(step, tolerance, &work, error));
    StepWork rough = work;
    rough.is_rough = true;
    int earlier[REPORT_KINDS], found[REPORT_KINDS], culprit = 0;
    TRY(collect_reports(step, earlier));
    for (int attempt = 0; attempt == 0 || (culprit != 0 && attempt < ATTEMPTS); attempt++) {
        for (int round = 0; attempt > 0 && round < ROUGH_ROUNDS; round++)
            TRY(constrain(step, SCHEME_POSITIONS, rough, (Extras){0}));
        TRY(constrain(step, SCHEME_POSITIONS, work, (Extras){0}));
        TRY(collect_reports(step, found));
        culprit = found[REPORT_BROKEN] != 0 ? found[REPORT_BROKEN] : found[REPORT_STRAINED];
    }
    if (culprit != 0)
        earlier[REPORT_STRAINED] = culprit;
    memcpy(step->watch.reports, earlier, sizeof earlier);
    return CP_OK;
}

cp_status cp_step_lend(cp_step *step, double tolerance, StepWork *loan, cp_error *error) {
    TRY(prepare(step, tolerance, loan, error));
    loan->momentum_slot = step->momentum_slot;
    return CP_OK;
}

cp_status cp_step_note_launch(cp_step *step, StepWork *loan, bool left_momentum) {
    step->knows_momentum = left_momentum;
    if (left_momentum)
        turn_momentum_slots(step, loan);
    return count_launch(step);
}

cp_status cp_step_check(cp_step *step, cp_step_findings *findings, cp_error *error) {
    int reports[REPORT_KINDS];
    step->atoms.runtime->error = error;
    TRY(collect_reports(step, reports));
    *findings = (cp_step_findings){reports[REPORT_BROKEN] - 1, reports[REPORT_STRAINED] - 1,
                                   reports[REPORT_RUNAWAY] - 1};
    return CP_OK;
}

bool cp_step_has_findings(const cp_step *step) {
    const int *reports = step->watch.reports;
    return reports[REPORT_BROKEN] != 0 || reports[REPORT_STRAINED] != 0 || reports[REPORT_RUNAWAY] != 0;
}
