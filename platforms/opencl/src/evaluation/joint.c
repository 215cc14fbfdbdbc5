#include "evaluation/joint.h"

#include "device/rehearsal.h"
#include "evaluation/collect.h"
#include "evaluation/state.h"
#include "mesh/stages.h"

#include <string.h>

/* Atoms for each compute unit. */
enum {
    /* With more, the pairs outlast the mesh's chain of stages, and fill the device several times over. */
    LONG_PAIRS_LOAD = 300,
    /* With more, each stage fills the device, and does better with registers and local memory of its own. */
    MAX_JOINT_LOAD = 1600
};

/* Few work-groups convolve. A grid with many more points than this leaves the rest of the device idle. */
enum { POINTS_PER_ATOM = 8, POINTS_PER_UNIT = 3000 };

/* Those that collect should all be under way before the last pairs end. */
enum { COLLECTING_GROUPS_PER_UNIT = 3 };

/* While the mesh sets the pace, it has the device to itself at first, and its jobs are long, since those who
 * convolve stand idle until the spread has ended. Otherwise it is the pairs that must keep the device busy.
 */
static const JointShape SHORT_PAIRS = {.registers = 128, .groups = 4, .sequences = 16},
                        LONG_PAIRS = {.registers = 96, .groups = 5, .early_groups = 1, .sequences = 8};

static int load_of(const cp_engine *engine) {
    return engine->forces.atoms.count / cp_device_units(&engine->runtime.device);
}

/* Returns false if the reciprocal work is anything but one mesh with the engine's own transform. */
static bool find_mesh(Forces *forces, Force **found) {
    for (int k = 0; k < forces->count; k++) {
        const Reciprocal *own = &forces->items[k].reciprocal;
        if (own->force == NULL)
            continue;
        if (*found != NULL || own->coulomb.sums.memory == NULL || own->dispersion.sums.memory != NULL ||
            own->coulomb.uses_host_fft)
            return false;
        *found = &forces->items[k];
    }
    return true;
}

static bool is_wanted(const cp_engine *engine) {
    const Runtime *runtime = &engine->runtime;
    if (engine->options.launches != CP_LAUNCHES_BEST)
        return engine->options.launches == CP_LAUNCHES_JOINT;
    const Force *force = engine->joint.mesh_force;
    const int points = force != NULL ? point_count(&force->reciprocal.coulomb) : 0;
    return points / cp_device_units(&runtime->device) <=
               POINTS_PER_ATOM * load_of(engine) + POINTS_PER_UNIT &&
           runtime->device.is_gpu && can_wait_in_launch(&runtime->device, runtime->team) &&
           !is_double(runtime) && load_of(engine) < MAX_JOINT_LOAD;
}

cp_status cp_joint_plan(cp_engine *engine) {
    const Runtime *runtime = &engine->runtime;
    const cp_options *options = &engine->options;
    const Atoms *atoms = &engine->forces.atoms;
    Joint *joint = &engine->joint;
    if (options->launches == CP_LAUNCHES_JOINT && !can_wait_in_launch(&runtime->device, runtime->team))
        return FAIL(runtime->error, CP_UNSUPPORTED, "%s cannot take a joint launch with the lanes %s",
                    runtime->device.name, cp_team_name(runtime->team));
    joint->is_possible = !options->timers && !options->host_is_busy && options->part_count <= 1 &&
                         runtime->seat == NULL && atoms->sum_planes == 0 &&
                         find_mesh(&engine->forces, &joint->mesh_force) && is_wanted(engine);
    if (!joint->is_possible)
        return CP_OK;
    joint->shape = load_of(engine) < LONG_PAIRS_LOAD ? SHORT_PAIRS : LONG_PAIRS;
    joint->gathering = NO_GATHERING;
    if (joint->mesh_force != NULL) {
        const int rounds = divide_up(divide_up(atoms->count, GROUP_SIZE / SPLINE_ORDER),
                                     COLLECTING_GROUPS_PER_UNIT * cp_device_units(&runtime->device));
        joint->gathering =
            (Gathering){SPLINE_ORDER, smaller(rounds, SPLINE_ORDER) * GROUP_SIZE / SPLINE_ORDER, false};
        joint->convolution = cp_convolution_regroup(
            runtime, &joint->mesh_force->reciprocal.coulomb.convolution, GROUP_SIZE, joint->shape.sequences);
    }
    return cp_buffer_reserve_zeroed(&engine->main_queue, &joint->counts,
                                    sizeof(cl_uint) * 2 * COUNT_KINDS * COUNT_SPACING);
}

bool cp_joint_serves(const cp_engine *engine) {
    const unsigned want = engine->request.want;
    return engine->joint.is_possible && want != 0 && !(want & CP_WANT_DETAILS) &&
           engine->forces.bundle_count > 0 && engine->recording == NULL;
}

cp_status cp_joint_offer_terms(cp_engine *engine, BondedLaunch *launch, const BondedRequest *request,
                               bool *takes, cp_error *error) {
    JointTerms *terms = &engine->joint.terms;
    /* The chains wait for each other in ways of their own. */
    *takes = engine->joint.is_used && !has_chains(launch) && request->want == engine->request.want;
    if (!*takes)
        return CP_OK;
    TRY(cp_bonded_prepare(launch, request, &terms->work, error));
    terms->launch = launch;
    terms->groups = cp_bonded_groups(request, terms->work, (ChainWork){0});
    terms->state = needs_box(launch, request->groups) ? request->state : NULL;
    terms->derivatives = terms->work.derivative_stride > 0 ? request->derivatives : NULL;
    return CP_OK;
}

static cp_status build_kernel(cp_engine *engine, const Bundle *bundle, const BondedLaunch *terms,
                              Kernel *kernel) {
    Runtime *runtime = &engine->runtime;
    const Joint *joint = &engine->joint;
    Draft draft = {0};
    cp_pairs_draft(&engine->pairs, bundle, &draft);
    cp_bonded_draft(terms, &runtime->device, &draft);
    if (joint->mesh_force != NULL) {
        cp_spread_draft(runtime, engine->forces.atoms.count, &draft);
        cp_convolution_draft(&joint->convolution, false, &draft);
    }
    cp_collect_draft(engine, joint->gathering, &draft);
    DRAFT_INCLUDE(&draft, cp_source_device_waits, cp_source_evaluation_joint);
    DRAFT_DEFINE(&draft, {"IS_JOINT", true});
    if (runtime->team.uses_ptx)
        cp_draft_limit_registers(&draft, joint->shape.registers, GROUP_SIZE);
    /* A cold start waits for this variant last, so it trades a little speed for a shorter compile. */
    if (runtime->team.uses_ptx && bundle->variant != TALLY_NOTHING)
        DRAFT_DEFINE(&draft, {"-cl-nv-opt-level", 1});
    return cp_draft_build_one(runtime, &draft, "joint", kernel);
}

static cp_status find_kernel(cp_engine *engine, const Bundle *bundle, const BondedLaunch *terms,
                             Kernel **kernel) {
    const BondedVariant variant = cp_bonded_variant(terms);
    unsigned char key[sizeof *bundle + sizeof variant];
    memcpy(key, bundle, sizeof *bundle);
    memcpy(key + sizeof *bundle, &variant, sizeof variant);
    TRY(cp_variant_find(&engine->runtime.pool, &engine->joint.variants, key, sizeof key, kernel,
                        engine->runtime.error));
    return (*kernel)->handle != NULL ? CP_OK : build_kernel(engine, bundle, terms, *kernel);
}

typedef struct {
    SpreadWork spread;
    SolveScalars solve;
    int convolving_groups;
} MeshWork;

static cp_status prepare_mesh(cp_engine *engine, MeshWork *work) {
    const Joint *joint = &engine->joint;
    Force *force = joint->mesh_force;
    if (force == NULL || !force->selection.reciprocal)
        return CP_OK;
    engine->left_mesh = (MeshJob){&engine->main_queue, &force->reciprocal.coulomb,
                                  force->nonbonded,    &engine->forces.atoms,
                                  &engine->pass,       true};
    const int column_jobs = cp_convolution_tally_rows(&joint->convolution);
    work->solve = solve_scalars(engine->left_mesh, column_jobs);
    work->convolving_groups =
        smaller(larger(column_jobs, joint->convolution.size[0]), cp_device_units(&engine->runtime.device));
    return cp_spread_prepare(engine->left_mesh, WEIGHT_IS_CHARGE, &work->spread);
}

static JointRoles assign_roles(const cp_engine *engine, const MeshWork *work, int pair_jobs) {
    const Joint *joint = &engine->joint;
    const TeamKind team = engine->runtime.team;
    const int units = cp_device_units(&engine->runtime.device), early = joint->shape.early_groups * units;
    const int most = divide_up(pair_jobs, team.uses_ptx ? GROUP_SIZE / team.size : 1);
    return (JointRoles){.groups = {[TAKES_EARLY_PAIRS] = early,
                                   [TAKES_SPREAD] = work->spread.groups,
                                   [TAKES_CONVOLUTION] = work->convolving_groups,
                                   [TAKES_BONDED] = joint->terms.groups,
                                   [TAKES_PAIRS] = smaller(most, joint->shape.groups * units - early)},
                        .pair_jobs = pair_jobs,
                        .turn = joint->turn};
}

cp_status cp_joint_enqueue(cp_engine *engine) {
    static const BondedLaunch no_terms;
    static const Mesh no_mesh;
    Queue *queue = &engine->main_queue;
    Joint *joint = &engine->joint;
    const Forces *forces = &engine->forces;
    const cp_request *request = &engine->request;
    const JointTerms *terms = &joint->terms;
    const BondedLaunch *bonded = terms->launch != NULL ? terms->launch : &no_terms;
    for (int k = 1; k < forces->bundle_count; k++)
        TRY(cp_pairs_enqueue(queue, &engine->pairs, forces->bundles[k], &engine->pass, NULL));
    PairWork pairs =
        cp_pairs_plan_work(&engine->runtime, &engine->pairs, forces->bundles[0], &engine->pass, NULL);
    pairs.reads_positions = terms->groups > 0;
    engine->outputs.direct_rows = engine->outputs.row_count;
    Kernel *kernel = NULL;
    TRY(find_kernel(engine, &pairs.bundle, bonded, &kernel));
    MeshWork work = {0};
    TRY(prepare_mesh(engine, &work));
    const Mesh *mesh = engine->left_mesh.mesh != NULL ? engine->left_mesh.mesh : &no_mesh;
    const CollectScalars collection = cp_collect_scalars(engine, joint->gathering);
    const JointRoles roles = assign_roles(engine, &work, pairs.job_count);
    cl_mem derivatives = collection.derivative_count > 0 ? request->derivatives : terms->derivatives;
    const Argument more[] = {AS_IS(roles),
                             SCALARS(work.spread.scalars),
                             SCALARS(work.spread.conversion),
                             SCALARS(work.solve),
                             AS_IS(terms->work),
                             AS_IS(collection),
                             MEMORY(engine->pass.status),
                             BUFFER(joint->counts),
                             BUFFER(mesh->sums),
                             BUFFER(mesh->spectra[0]),
                             BUFFER(mesh->potential),
                             MEMORY_IF(terms->work.tile_count > 0, bonded->bonded.tiles.buffer.memory),
                             MEMORY_IF(terms->work.strip_count > 0, bonded->bonded.strips.buffer.memory),
                             MEMORY(terms->state),
                             MEMORY_IF(engine->outputs.forces, request->forces),
                             MEMORY_IF(request->want & CP_WANT_ENERGY, request->energies),
                             MEMORY(derivatives),
                             {0}};
    int groups = collection.job_count;
    for (int role = 0; role < TAKES_COLLECTION; role++)
        groups += roles.groups[role];
    TRY(cp_pairs_launch(queue, kernel, groups, &engine->pairs, &pairs, &engine->pass, more));
    joint->turn ^= !is_rehearsing(&engine->runtime);
    if (engine->left_mesh.mesh != NULL)
        engine->left_mesh.mesh->sums_are_clear = true;
    engine->is_handed_over = true;
    return CP_OK;
}

cp_status cp_joint_review(const cp_engine *engine, const cl_ulong *words) {
    if (words[STATUS_STALLED] == 0)
        return CP_OK;
    return FAIL(
        engine->runtime.error, CP_UNSUPPORTED,
        "%s did not run the work-groups of one launch side by side, so the latest forces are wrong. Set "
        "CLUSTERPAIR_LAUNCHES=separate, and start again from a checkpoint",
        engine->runtime.device.name);
}
