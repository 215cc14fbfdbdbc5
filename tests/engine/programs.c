/* Dry runs that make the engine write each kind of program for each card, for benchmarks/kernels.py to
 * compile. A kernel file that none of them reaches fails that script. */
#include "bonded_sets.h"
#include "check.h"
#include "collective_sample.h"
#include "device.h"
#include "flavour.h"
#include "nodes.h"
#include "parts.h"
#include "program_rig.h"
#include "queries.h"
#include "rig.h"
#include "simulation_rig.h"
#include "solvent.h"
#include "step_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { ATOMS = 40 };

typedef struct {
    driver driver;
    cp_precision precision;
} target;

static cp_status plan_nothing(void *user, const int size[3], void **plan, cp_error *error) {
    (void)size, (void)error;
    *plan = user;
    return CP_OK;
}

static cp_status transform_nothing(void *user, void *plan, cl_command_queue queue, cl_mem real,
                                   cl_mem spectrum, bool forward, cp_error *error) {
    (void)user, (void)plan, (void)queue, (void)real, (void)spectrum, (void)forward, (void)error;
    return CP_OK;
}

static void destroy_nothing(void *user, void *plan) {
    (void)user, (void)plan;
}

static rig *dry_rig(const target *t, const char *label, cp_options options) {
    rig *r = rig_without_engine(ATOMS, (setup){t->precision, options});
    r->host.fft = (cp_fft){r, plan_nothing, transform_nothing, destroy_nothing};
    r->driver = t->driver;
    r->driver.label = label;
    return r;
}

static rig *write_nonbonded(const target *t, const char *label, const sample *s, cp_options options,
                            unsigned want) {
    rig *r = dry_rig(t, label, options);
    CHECK_OK(r, rig_try_start(r, s));
    rig_evaluate(r, s, want);
    return r;
}

static void write_methods(const target *t) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, ATOMS, 1);
    s.model.coulomb_mesh.size[0] = s.model.coulomb_mesh.size[1] = s.model.coulomb_mesh.size[2] = 56;
    write_nonbonded(t, "pme", &s, (cp_options){0}, CP_WANT_FORCES);
    write_nonbonded(t, "pme", &s, (cp_options){.launches = CP_LAUNCHES_SEPARATE}, CP_WANT_FORCES);
    write_nonbonded(t, "pme, energy", &s, (cp_options){0}, FORCES_AND_ENERGY);
    rig *r = write_nonbonded(t, "details", &s, (cp_options){0}, CP_WANT_DETAILS);
    r->driver.label = "listing";
    rig_count_pairs(r, &s);
    write_nonbonded(t, "one of two devices", &s, (cp_options){.part_count = 2}, CP_WANT_FORCES);
    write_nonbonded(t, "host's transform", &s, (cp_options){.host_fft_only = true}, CP_WANT_FORCES);
    s.model.coulomb_mesh = (cp_mesh){s.model.coulomb_mesh.alpha, {120, 104, 110}, 0};
    write_nonbonded(t, "large grid", &s, (cp_options){0}, CP_WANT_FORCES);

    s = sample_fluid(CP_EWALD, RECTANGULAR_BOX, ATOMS, 1);
    const double lambda = 1;
    const cp_offset offset = {.charge = 0.1};
    s.model.global_count = s.model.particle_offset_count = 1;
    s.model.global_defaults = &lambda;
    s.model.particle_offsets = &offset;
    write_nonbonded(t, "ewald, offsets", &s, (cp_options){0}, CP_WANT_FORCES);
}

/* With many atoms for each compute unit, the spread and the gather take other forms. */
static void write_large_system(const target *t) {
    const sample s = sample_gas(CP_PME, cubic_box(6), 1000, 1);
    for (cp_launches launches = CP_LAUNCHES_BEST; launches <= CP_LAUNCHES_SEPARATE; launches++) {
        rig *r = rig_without_engine(1000, (setup){t->precision, {.launches = launches}});
        r->driver = t->driver;
        r->driver.label = "large system";
        r->driver.compute_units = 1;
        CHECK_OK(r, rig_try_start(r, &s));
        rig_evaluate(r, &s, CP_WANT_FORCES);
    }
}

static void write_queries(const target *t) {
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, ATOMS, 1);
    s.model.coulomb_mesh.size[0] = s.model.coulomb_mesh.size[1] = s.model.coulomb_mesh.size[2] = 56;
    sample_add_offsets(&s);
    rig *r = dry_rig(t, "queries", (cp_options){0});
    CHECK_OK(r, rig_try_start(r, &s));
    const cp_request request = rig_request(r, &s, CP_WANT_FORCES, BOTH_GROUPS);
    answers found = {0};
    CHECK_OK(r, rig_try(r, &request, &(cp_result){0}));
    const cp_status status = try_derivatives(r, &found); /* no kernel has run, so they need not be finite */
    CHECK_THAT(status == CP_OK || strstr(r->error.message, "is infinite"), "%s", r->error.message);
    CHECK_OK(r, try_sums(r, r->energies, 1, found.derivatives));
    CHECK_OK(r, try_group_energies(r, &request, &found));
    CHECK_OK(r, try_pressure(r, &request, &found));
}

/* With the plain PME above, these have each value of each option. */
static void write_flavours(const target *t) {
    static const struct {
        const char *label;
        flavour flavour;
    } FLAVOURS[] = {
        {"charmm", {EWALD, CP_MODIFIER_NONE, TABLE, CP_POTENTIAL_SWITCH, NO_GRID}},
        {"ljpme", {EWALD, CP_POTENTIAL_SHIFT, BERTHELOT, CP_POTENTIAL_SHIFT, GEOMETRIC_GRID}},
        {"field", {FIELD, CP_POTENTIAL_SHIFT, GEOMETRIC, CP_FORCE_SWITCH, NO_GRID}},
        {"plain", {PLAIN, CP_MODIFIER_NONE, TABLE_WITH_C4, CP_CHARMM_FORCE_SWITCH, NO_GRID}},
        {"tabulated", {TABULATED_TWIN, CP_MODIFIER_NONE, BERTHELOT, CP_MODIFIER_NONE, BERTHELOT_GRID}}};
    for (int k = 0; k < COUNT_OF(FLAVOURS); k++) {
        sample s = sample_fluid(CP_PME, TRICLINIC_BOX, ATOMS, 1);
        flavour_apply(FLAVOURS[k].flavour, &s);
        write_nonbonded(t, FLAVOURS[k].label, &s, (cp_options){.launches = CP_LAUNCHES_SEPARATE},
                        CP_WANT_FORCES);
    }
}

static formula *new_formula(void) {
    formula *f = test_alloc(1, sizeof *f);
    double *values = test_alloc(ATOMS, 2 * sizeof *values);
    for (int k = 0; k < 2 * ATOMS; k++)
        values[k] = 0.25 * (k % 3);
    f->model = (cp_custom_model){.method = CP_CUTOFF_PERIODIC,
                                 .cutoff = 0.9,
                                 .use_switch = true,
                                 .switch_distance = 0.8,
                                 .expression = {.table_size = ATOMS, .nodes = f->nodes, .table = values},
                                 .derivatives = &f->derivative,
                                 .particle_count = ATOMS,
                                 .parameter_count = 2,
                                 .parameters = values,
                                 .global_count = 1,
                                 .global_defaults = values + 1};
    return f;
}

/* lambda epsilon (x^2 - x), with 1 / x = (1 - lambda) + (r / sigma)^6. */
static formula *soft_core(void) {
    formula *f = new_formula();
    const int one = NODE(CONSTANT, .value = 1), six = NODE(CONSTANT, .value = 6);
    const int lambda = NODE(GLOBAL, .index = 0);
    const int sigma = OF(ADD, NODE(FIRST, .index = 0), NODE(SECOND, .index = 0));
    const int epsilon = OF(SQRT, OF(MULTIPLY, NODE(FIRST, .index = 1), NODE(SECOND, .index = 1)));
    const int ratio = OF(DIVIDE, NODE(DISTANCE, .index = 6), OF(POWER, sigma, six));
    const int x = OF(RECIPROCAL, OF(ADD, OF(SUBTRACT, one, lambda), ratio)), x2 = OF(MULTIPLY, x, x);
    f->model.energy = OF(MULTIPLY, OF(MULTIPLY, lambda, epsilon), OF(SUBTRACT, x2, x));
    f->derivative.variable = lambda;
    return f;
}

/* It means nothing. */
static formula *every_operation(void) {
    formula *f = new_formula();
    const int r = NODE(DISTANCE, .index = 1), first = NODE(FIRST, .index = 0),
              second = NODE(SECOND, .index = 0);
    const int place = OF(PLACE_SUM, NODE(PLACE, .arguments = {first}, .index = 2, .value = 2),
                         NODE(PLACE, .arguments = {second}, .index = 2, .value = 1));
    int value = OF(LOOK_UP, place);
    for (cp_operation operation = CP_OP_ADD; operation <= CP_OP_SELECT; operation++)
        value = OF(ADD, r, add_node(f, (cp_node){.operation = operation, .arguments = {value, r, first}}));
    f->model.energy = value;
    return f;
}

static void write_custom(const target *t, const char *label, const formula *f, bool joins, unsigned want) {
    const sample s = sample_fluid(CP_PME, TRICLINIC_BOX, ATOMS, 1);
    int (*exclusions)[2] = test_alloc(s.model.exception_count, sizeof *exclusions);
    for (int k = 0; k < s.model.exception_count; k++) {
        exclusions[k][0] = s.exceptions[k].first;
        exclusions[k][1] = s.exceptions[k].second;
    }
    cp_custom_model model = f->model;
    model.exclusions = exclusions;
    model.exclusion_count = s.model.exception_count;
    const cp_force forces[] = {{.custom = &model}, {.nonbonded = &s.model}};
    rig *r = dry_rig(t, label, (cp_options){0});
    CHECK_OK(r, WATCHED(r, cp_engine_create(&r->host, forces, 1 + joins, NULL, &r->engine, &r->error)));
    cp_request request = rig_request(r, &s, want, BOTH_GROUPS);
    request.selections = (cp_selection[]){{.direct = true}, {.direct = true}};
    request.derivatives =
        model.derivative_count > 0 ? device_buffer(request.energy_count * sizeof(double)) : NULL;
    request.derivative_count = model.derivative_count;
    request.host_derivatives = (double[]){0};
    CHECK_OK(r, rig_try(r, &request, &(cp_result){0}));
    if (model.derivative_count > 0)
        CHECK_OK(r, try_group_energies(r, &request, &(answers){0}));
}

static void write_custom_terms(const target *t) {
    formula *f = soft_core();
    write_custom(t, "custom", f, false, CP_WANT_FORCES);
    write_custom(t, "pme and custom", f, true, CP_WANT_FORCES);
    const cp_group group = {2, 3, (int[]){0, 1}, (int[]){1, 20, 30}};
    f->model.groups = &group;
    f->model.group_count = 1;
    write_custom(t, "pme and groups", f, true, CP_WANT_FORCES);
    f->model.derivative_count = 1;
    write_custom(t, "groups, derivative", f, false, FORCES_AND_ENERGY);
    write_custom(t, "every operation", every_operation(), false, FORCES_AND_ENERGY);
}

static void write_solvent(const target *t) {
    static const char *const LABELS[] = {"solvent", "solvent, small", "solvent, listed"};
    for (cp_method method = CP_NO_CUTOFF; method <= CP_CUTOFF_PERIODIC; method++) {
        const sample s = sample_fluid(method, TRICLINIC_BOX, ATOMS, 1);
        const solvent *m = solvent_of(&s);
        rig *r = dry_rig(t, LABELS[method], (cp_options){0});
        CHECK_OK(r, solvent_try_start(r, m));
        CHECK_OK(r, solvent_try(r, m, CP_WANT_FORCES, true, &(outcome){0}));
    }
}

static step_rig *dry_step_rig(const target *t, const char *label, const molecules *m) {
    step_rig *r = step_rig_without_handle(m, t->precision);
    r->driver = t->driver;
    r->driver.label = label;
    return r;
}

/* Each action and each operand, with one group's forces and a total of two parts. */
static void write_integrator_program(step_rig *r, const molecules *m) {
    const cp_instruction instructions[] = {
        {.action = CP_UPDATE_STATE},
        PER_DOF(CP_SET_PER_DOF, CP_VELOCITY, -1, KICK, VELOCITY, FORCE, MASS),
        {.action = CP_CONSTRAIN_VELOCITIES},
        PER_DOF(CP_SET_PER_DOF, CP_FIRST_VARIABLE, 1, KICK, GAUSSIANS, FORCE, MASS),
        PER_DOF(CP_SET_PER_DOF, CP_POSITION, -1, DRIFT, POSITION, VELOCITY, MASS),
        {.action = CP_CONSTRAIN_POSITIONS},
        PER_DOF(CP_SUM, TOTAL, -1, RATE, POSITION, FIRST_VARIABLE, MASS)};
    program_rig *p = program_rig_open(r, m);
    CHECK_OK(r, program_rig_start(p, instructions, COUNT_OF(instructions)));
    CHECK_OK(r, program_rig_run(p, 1));
}

static void write_steps(const target *t) {
    molecules *m = molecules_new();
    for (int has_networks = 0; has_networks < 2; has_networks++) {
        has_networks ? add_polymer(m, 300) : add_small_shapes(m, 1);
        step_rig *r = dry_step_rig(t, has_networks ? "step, all bonds" : "step", m);
        const cp_move langevin = step_rig_move(r, CP_LANGEVIN_MIDDLE), verlet = step_rig_move(r, CP_VERLET);
        CHECK_OK(r, step_rig_start(r, m));
        CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, &langevin, &r->error)));
        r->driver.label = has_networks ? "other schemes, all bonds" : "other schemes";
        CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, &verlet, &r->error)));
        CHECK_OK(r, WATCHED(r, cp_step_constrain_displacements(r->step, r->displacements, 1e-5, false,
                                                               &r->error)));
        CHECK_OK(r, WATCHED(r, cp_step_constrain_velocities(r->step, 1e-5, false, &r->error)));
        CHECK_OK(r, WATCHED(r, cp_step_constrain_positions(r->step, 1e-5, &r->error)));
        r->driver.label = has_networks ? "custom step, all bonds" : "custom step";
        write_integrator_program(r, m);
    }
}

/* The plain tiles alone, and then with periodic ones and strips of every kind. */
static void write_bonded(const target *t) {
    molecules *m = molecules_new();
    for (int i = 0; i < SET_ATOMS; i++)
        add_atom(m, 12, -1, (double[3]){0});
    simulation_rig *s = simulation_rig_on(dry_step_rig(t, "step", m), m);
    const cp_evaluation forces = {CP_WANT_FORCES, 1};
    const cp_moment moment = {.box = {{9, 0, 0}, {0, 9, 0}, {0, 0, 9}}};
    CHECK_OK(s->rig, simulation_rig_start(s));
    cp_simulation_set_moment(s->simulation, &moment);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        term_set set = random_set(&m->random, kind, 0, 1);
        set.model.is_periodic = kind > 0;
        CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, &set.model, &(int){0}));
        s->rig->driver.label = kind == 0 ? "step" : "every bonded kind";
        if (kind == 0 || kind == KIND_COUNT - 1)
            CHECK_OK(s->rig, SIMULATE(s, evaluate, forces, &(double){0}));
    }
}

static void write_collective(const target *t) {
    molecules *m = molecules_new();
    add_polymer(m, 20);
    simulation_rig *s = simulation_rig_on(dry_step_rig(t, "collective", m), m);
    CHECK_OK(s->rig, simulation_rig_start(s));
    const cp_collective force = collective_sample(s, m);
    CHECK_OK(s->rig, SIMULATE(s, add_collective, &force, &(int){0}));
    CHECK_OK(s->rig, SIMULATE(s, evaluate, (cp_evaluation){CP_WANT_FORCES, 1}, &(double){0}));
}

static void write_rest_of_step(const target *t) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    step_rig *r = dry_step_rig(t, "step", m);
    const int *molecule_of_atom = test_alloc(r->count, sizeof(int));
    const Coordinates atoms = {r->runtime, r->atoms};
    Transfers *transfers = test_alloc(1, sizeof *transfers);
    Scaler scaler;
    transfers->atoms = atoms;
    CHECK_OK(r, step_rig_attach(r));
    driver_watch(&r->driver);
    const bool failed = cp_transfers_set_positions(transfers, m->positions[0], &r->error) ||
                        cp_scaling_create(&atoms, r->host.state, molecule_of_atom, 1, &scaler, &r->error) ||
                        cp_scaling_save(&scaler, &(cp_buffers){0}, &r->error) ||
                        cp_scaling_apply(&scaler, &(Box){IDENTITY, IDENTITY}, (double[]){1, 1, 1}, &r->error);
    cp_runtime_release(r->runtime);
    driver_watch(NULL);
    CHECK_THAT(!failed, "%s", r->error.message);
}

/* One of each kind, in a move, in a program and in their own launches. */
static void write_sites(const target *t) {
    const cp_instruction instructions[] = {{.action = CP_CONSTRAIN_POSITIONS}};
    const cp_integrator langevin = {.scheme = CP_LANGEVIN_MIDDLE, .step_size = 0.002};
    cp_site sites[CP_SITE_BOX_SYMMETRY + 1];
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    for (int kind = 0; kind < COUNT_OF(sites); kind++)
        sites[kind] =
            (cp_site){.kind = (cp_site_kind)kind, .atom = add_atom(m, 0, 0, (vec3){0}), .parent_count = 1};
    program_rig *p = program_rig_open(dry_step_rig(t, "virtual sites", m), m);
    cp_topology *topology = &p->host->setup.topology;
    topology->sites = sites;
    topology->site_count = COUNT_OF(sites);
    topology->site_parents = &(cp_site_parent){0, {1}};
    topology->site_parent_count = 1;
    CHECK_OK(p->rig, program_rig_start(p, instructions, COUNT_OF(instructions)));
    cp_simulation_set_moment(p->host->simulation, &(cp_moment){.box = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}});
    CHECK_OK(p->rig, program_rig_run(p, 1));
    CHECK_OK(p->rig, SIMULATE(p->host, move, &langevin));
    CHECK_OK(p->rig, WATCHED(p->rig, cp_simulation_place_sites(p->host->simulation, &p->rig->error)));
}

static void write_thermostats(const target *t) {
    molecules *m = molecules_new();
    const cp_atom_pair pair = {add_atom(m, 0.4, -1, (vec3){0}), add_atom(m, 12, -1, (vec3){0})};
    for (int has_networks = 0; has_networks < 2; has_networks++) {
        has_networks ? add_polymer(m, 300) : add_small_shapes(m, 1);
        simulation_rig *s =
            simulation_rig_on(dry_step_rig(t, has_networks ? "thermostats, all bonds" : "thermostats", m), m);
        const int *zeros = test_alloc(m->atom_count, sizeof *zeros);
        const cp_collisions collisions = {0};
        cp_integrator integrator = {.friction = 1};
        CHECK_OK(s->rig, simulation_rig_start(s));
        CHECK_OK(s->rig, SIMULATE(s, add_bath, &(cp_bath_layout){&pair, 1, zeros, 1, 3}, &integrator.bath));
        for (integrator.scheme = CP_DRUDE_LANGEVIN; integrator.scheme <= CP_NOSE_HOOVER; integrator.scheme++)
            CHECK_OK(s->rig, SIMULATE(s, move, &integrator));
        if (has_networks)
            continue;
        CHECK_OK(s->rig, SIMULATE(s, move, &(cp_integrator){.scheme = CP_BROWNIAN, .friction = 1}));
        CHECK_OK(s->rig, SIMULATE(s, set_collision_groups, zeros));
        CHECK_OK(s->rig, SIMULATE(s, collide, &collisions));
        CHECK_OK(s->rig, SIMULATE(s, collide_in_next_move, &collisions));
        CHECK_OK(s->rig, SIMULATE(s, move, &(cp_integrator){.scheme = CP_VERLET}));
    }
}

static void write_gaussians(const target *t) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    simulation_rig *s = simulation_rig_on(dry_step_rig(t, "step", m), m);
    CHECK_OK(s->rig, simulation_rig_start(s));
    CHECK_OK(s->rig, WATCHED(s->rig, cp_streams_reserve_gaussians(&(Streams){0}, s->simulation, 1,
                                                                  &(cl_mem){0}, &(int){0}, &s->rig->error)));
}

static void write_batch(const target *t) {
    rig *r = dry_rig(t, "batch", (cp_options){0});
    Batch *batch;
    driver_watch(&r->driver);
    const cp_status status = cp_batch_create(&r->host, 1, 1, &batch, &r->error);
    cp_batch_destroy(batch);
    driver_watch(NULL);
    CHECK_OK(r, status);
}

/* A dry search would never end, so this one is refused once its kernels are built. */
static void write_minimizer(const target *t) {
    molecules *m = molecules_new();
    add_small_shapes(m, 1);
    simulation_rig *s = simulation_rig_on(dry_step_rig(t, "step", m), m);
    cp_progress progress;
    CHECK_OK(s->rig, simulation_rig_start(s));
    CHECK_EQUAL(SIMULATE(s, minimize, &(cp_minimization){.tolerance = -1}, &progress), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, "tolerance");
}

TEST_CASES(Programs, AreWrittenFor, CARD_COUNT, name_card) {
    const char *root = getenv("CLUSTERPAIR_TEST_PROGRAMS");
    if (!root)
        test_skip("benchmarks/kernels.py runs this");
    const cp_precision last = strstr(CARDS[index].extensions, "cl_khr_fp64") ? CP_DOUBLE : CP_SINGLE;
    for (cp_precision precision = CP_SINGLE; precision <= last; precision++) {
        char folder[2048];
        snprintf(folder, sizeof folder, "%s/%s-%s", root, CARDS[index].key, PRECISION_NAMES[precision]);
        CHECK_THAT(mkdir(folder, 0777) == 0, "cannot make %s", folder);
        const target t = {{.is_dry = true, .folder = folder, .card = &CARDS[index]}, precision};
        write_methods(&t);
        write_large_system(&t);
        write_flavours(&t);
        write_queries(&t);
        write_custom_terms(&t);
        write_solvent(&t);
        write_steps(&t);
        write_rest_of_step(&t);
        write_bonded(&t);
        write_collective(&t);
        write_sites(&t);
        write_thermostats(&t);
        write_gaussians(&t);
        write_batch(&t);
        write_minimizer(&t);
    }
}
