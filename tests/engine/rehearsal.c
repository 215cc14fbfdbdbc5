/* What shortens a simulation's compiling: the shelf, the rehearsal and its helpers. */
#include "check.h"
#include "fluid.h"
#include "parts.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ATOMS = 40, STEPS = 5, FAILURE_STRIDE = 7 };

static const cp_helpers MISSING_HELPER = {"", 1};

typedef struct {
    const char *name;
    cp_method method;
    cp_options options;
    bool has_offsets;
} variant;

static const variant CASES[] = {
    {"PME", CP_PME, {0}, false},
    {"joint", CP_PME, {.launches = CP_LAUNCHES_JOINT}, false},
    {"offsetsWithoutCutoff", CP_NO_CUTOFF, {0}, true},
    {"timersAndTheHostsTransform", CP_PME, {.timers = true, .host_fft_only = true}, false}};

static void name_case(int index, char *name, size_t capacity) {
    (void)snprintf(name, capacity, "%s", CASES[index].name);
}

/* A simulation that can start again and again from one state, and from a shelf of its own. */
typedef struct {
    variant variant;
    fluid fluid;
    simulation_rig *s;
    driver *watcher;
    rng random;
} trial;

static void stop(void *opened) {
    const trial *t = opened;
    t->watcher->failing_call = 0;
    driver_watch(t->watcher);
    cp_simulation_destroy(t->s->simulation);
    cp_shelf_destroy(t->s->setup.shelf);
    t->s->simulation = NULL;
    t->s->setup.shelf = NULL;
    simulation_rig_stop(t->s);
}

static void start(trial *t) {
    simulation_rig *s = t->s;
    const cp_pair_force pairs = {{.nonbonded = &t->fluid.sample.model}, PAIR_GROUP, PAIR_GROUP, false};
    driver_watch(t->watcher);
    cp_simulation_destroy(s->simulation);
    if (s->setup.shelf == NULL)
        CHECK_OK(s->rig, cp_shelf_create("", &s->setup.shelf, &s->rig->error));
    driver_watch(NULL);
    step_rig_write(s->rig, t->fluid.atoms);
    s->random = t->random;
    t->watcher->builds = t->watcher->launches = 0;
    CHECK_OK(s->rig, start_fluid(s, &t->fluid, 0));
    CHECK_OK(s->rig, SIMULATE(s, set_pair_forces, &pairs, 1, CP_ALL_FORCES, &t->variant.options));
}

static trial *open_trial(variant v) {
    static const cp_offset offset = {0, 3, 0.5, 0, 0};
    static const double global = 0.7;
    if (v.options.launches == CP_LAUNCHES_JOINT)
        v.options.lanes = joint_lanes();
    driver_build_afresh();
    trial *t = test_alloc(1, sizeof *t);
    *t = (trial){.variant = v, .fluid = fluid_of(v.method, ATOMS)};
    cp_model *model = &t->fluid.sample.model;
    model->global_count = model->particle_offset_count = v.has_offsets;
    model->global_defaults = &global;
    model->particle_offsets = &offset;
    t->s = simulation_rig_open(t->fluid.atoms, CP_MIXED);
    t->watcher = &t->s->rig->driver;
    t->random = t->s->random;
    test_defer(stop, t);
    start(t);
    return t;
}

static void rehearse(const trial *t, cp_helpers helpers) {
    driver_watch(t->watcher);
    cp_simulation_rehearse(t->s->simulation, &LANGEVIN, helpers);
    driver_watch(NULL);
    CHECK_EQUAL(t->watcher->launches, 0);
}

static double run_first_calls(const trial *t) {
    simulation_rig *s = t->s;
    CHECK_OK(s->rig, SIMULATE(s, set_positions, t->fluid.sample.positions[0]));
    CHECK_OK(s->rig, SIMULATE(s, shift_velocities, 0, 1e-8));
    CHECK_OK(s->rig, SIMULATE(s, run, &LANGEVIN, STEPS));
    return energy_of(s, ALL_GROUPS);
}

static cp_description describe(const trial *t) {
    cp_description description;
    cp_simulation_describe_pair_force(t->s->simulation, 0, 0, &description);
    return description;
}

/* The second rehearsal finds its programs on the shelf. */
TEST_CASES(Rehearsal, CompilesAllOfTheFirstCallsAndChangesNoBit, COUNT_OF(CASES), name_case) {
    trial *t = open_trial(CASES[index]);
    const double expected = run_first_calls(t);
    const cp_description plain = describe(t);
    const int programs = t->watcher->builds;
    stop(t);
    for (int round = 0; round < 2; round++) {
        start(t);
        rehearse(t, MISSING_HELPER);
        CHECK_EQUAL(t->watcher->builds, round == 0 ? programs : 0);
        t->watcher->builds = 0;
        CHECK_EQUAL(run_first_calls(t), expected);
        CHECK_EQUAL(t->watcher->builds, 0);
        CHECK_EQUAL(describe(t).evaluations, plain.evaluations);
        CHECK_EQUAL(describe(t).searches, plain.searches);
    }
}

static void await_helper(void) {
    siginfo_t ending;
    for (int tries = 0; waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT | WNOHANG) != 0; tries++) {
        if (tries == 60000)
            return;
        usleep(1000);
    }
    (void)waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT); /* the engine may be the first to see the end */
}

TEST(Rehearsal, LeavesTheRestToAHelperWhileAProgramIsSlow) {
    if (access(HELPER_PATH, X_OK) != 0)
        test_skip("needs the helper in the build's folder");
    trial *t = open_trial(CASES[0]);
    const double expected = run_first_calls(t);
    stop(t);
    start(t);
    t->watcher->before_first_build = await_helper;
    rehearse(t, (cp_helpers){HELPER_PATH, 1});
    CHECK_EQUAL(t->watcher->builds, 1);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    CHECK_EQUAL(run_first_calls(t), expected);
}

TEST(Rehearsal, LeavesFailuresToTheCallsThatMeetThem) {
    const trial *t = open_trial(CASES[0]);
    t->watcher->preamble = "#error the compiler is broken\n";
    rehearse(t, MISSING_HELPER);
    CHECK_EQUAL(SIMULATE(t->s, run, &LANGEVIN, 1), CP_OPENCL_FAILED);
    CHECK_CONTAINS(t->s->rig->error.message, "the compiler is broken");
}

/* Each trial compiles, and the calls repeat for each program, so it takes only one in a few. */
TEST(Rehearsal, SurvivesFailuresOfItsCalls) {
    trial *t = open_trial(CASES[1]);
    const double expected = run_first_calls(t);
    int call = 0;
    do {
        stop(t);
        driver_fail_call(t->watcher, 0);
        start(t);
        call += FAILURE_STRIDE;
        test_note("failing call %d", call);
        t->watcher->failing_call = t->watcher->calls + call;
        rehearse(t, MISSING_HELPER);
        t->watcher->failing_call = 0;
        CHECK_EQUAL(run_first_calls(t), expected);
    } while (t->watcher->failed_call != NULL);
    CHECK(call > 50);
}

/* One program is asked for again and again, among more others than a shelf has places. */
TEST(Shelf, KeepsTheLatestPrograms) {
    enum { OTHERS = 70 };
    const trial *t = open_trial(CASES[0]);
    Runtime *runtime = t->s->rig->runtime;
    const char *const source[] = {"KERNEL(GROUP_SIZE) idle(void) {}\n"};
    Kernel kernel;
    const Export exports[] = {{"idle", &kernel}};
    CHECK_OK(t->s->rig, step_rig_attach(t->s->rig));
    runtime->shelf = t->s->setup.shelf;
    t->watcher->is_dry = true;
    for (int k = 0; k <= OTHERS; k++) {
        const int numbers[] = {-1, k % OTHERS};
        for (int i = 0; i < COUNT_OF(numbers); i++) {
            const Define defines[] = {{"NUMBER", numbers[i]}};
            CHECK_OK(t->s->rig, WATCHED(t->s->rig, cp_build(runtime, (Recipe){ITEMS(source), ITEMS(defines),
                                                                              ITEMS(exports)})));
        }
    }
    CHECK_EQUAL(t->watcher->builds, 1 + OTHERS + 1);
    CHECK(t->watcher->held[HELD_PROGRAMS] < OTHERS);
}
