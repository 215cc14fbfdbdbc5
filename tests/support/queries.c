#include "queries.h"

#include "check.h"
#include "device.h"
#include "geometry.h"

enum { LARGE_MOLECULE = 35 };

const char *const QUERY_NAMES[QUERY_GLOBALS] = {"charge", "sigma", "epsilon"};

/* Atoms take turns, so that the groups cut through the chains. */
static int group_of(int atom, int list) {
    static const int labels[][2] = {{0, -1}, {1, -1}, {-1, 0}, {2, 1}, {2, 1}, {-1, 2}, {-1, -1}};
    return labels[atom % COUNT_OF(labels)][list];
}

static cp_group_list list_groups(int list, int atom_count) {
    int *sizes = test_alloc(QUERY_GROUPS, sizeof *sizes), *atoms = test_alloc(atom_count, sizeof *atoms);
    for (int group = 0, count = 0; group < QUERY_GROUPS; group++) {
        for (int atom = 0; atom < atom_count; atom++) {
            if (group_of(atom, list) == group) {
                atoms[count++] = atom;
                sizes[group]++;
            }
        }
    }
    return (cp_group_list){QUERY_GROUPS, sizes, atoms};
}

static int molecule_of(int atom) {
    return atom < LARGE_MOLECULE ? 0 : 1 + (atom - LARGE_MOLECULE) / 3;
}

static double mass_of(int atom) {
    return 1 + atom % 5;
}

void sample_add_offsets(sample *s) {
    static const double defaults[QUERY_GLOBALS] = {0}, values[QUERY_GLOBALS] = {0.4, 0.7, 0.5};
    cp_model *model = &s->model;
    cp_offset *particles = test_alloc(model->particle_count, sizeof *particles),
              *exceptions = test_alloc(model->exception_count, sizeof *exceptions);
    const int kinds = model->combination_rule == CP_TYPE_TABLE ? 1 : QUERY_GLOBALS;
    for (int k = 0; k < model->particle_count / 2; k++) {
        const int global = k % kinds;
        particles[model->particle_offset_count++] =
            (cp_offset){global, k / 2, 0.2 * (global == 0), 0.02 * (global == 1), 0.3 * (global == 2)};
    }
    for (int k = 0; k < model->exception_count; k++) {
        const int global = model->exception_offset_count % QUERY_GLOBALS;
        if (s->exceptions[k].epsilon != 0)
            exceptions[model->exception_offset_count++] =
                (cp_offset){global, k, 0.1 * (global == 0), 0.02 * (global == 1), 0.2 * (global == 2)};
    }
    model->particle_offsets = particles;
    model->exception_offsets = exceptions;
    model->global_count = QUERY_GLOBALS;
    model->global_defaults = defaults;
    s->globals = values;
}

cp_status try_group_energies(rig *r, const cp_request *request, answers *found) {
    int *order = test_alloc(r->count, sizeof *order);
    for (int atom = 0; atom < r->count; atom++)
        order[atom] = atom;
    const cp_group_lists lists = {{list_groups(0, r->count), list_groups(1, r->count)}, r->count, order, 0};
    cp_grouping *grouping = NULL;
    driver_watch(&r->driver);
    cp_status status = cp_grouping_create(&lists, &grouping, &r->error);
    if (status == CP_OK)
        status = cp_engine_group_energies(r->engine, request, grouping, false, (double *)found->energies,
                                          &r->error);
    cp_grouping_destroy(grouping);
    return rig_end_watch(status);
}

cp_status try_pressure(rig *r, const cp_request *request, answers *found) {
    int *molecule_of_atom = test_alloc(r->count, sizeof *molecule_of_atom);
    double *masses = test_alloc(r->count, sizeof *masses);
    for (int atom = 0; atom < r->count; atom++) {
        molecule_of_atom[atom] = molecule_of(atom);
        masses[atom] = mass_of(atom);
    }
    const cp_molecules molecules = {1, molecule_of(r->count - 1) + 1, molecule_of_atom, masses, 0, NULL};
    const cp_pressure_request details = {&molecules, NULL, true};
    return WATCHED(r, cp_engine_pressure(r->engine, request, &details, &found->pressure, &r->error));
}

/* A release has nobody to tell of a fault, so its calls do not count. */
static cp_status end_reading(rig *r, cp_reading *reading, cp_status status) {
    const driver before = r->driver;
    r->driver.failing_call = 0;
    cp_reading_destroy(reading);
    r->driver.failing_call = before.failing_call;
    r->driver.calls = before.calls;
    return rig_end_watch(status);
}

cp_status try_derivatives(rig *r, answers *found) {
    cp_reading *reading = NULL;
    driver_watch(&r->driver);
    cp_status status = cp_reading_create(&r->host, &reading, &r->error);
    if (status == CP_OK)
        status = cp_reading_ask_offsets(reading, r->engine, 0, QUERY_NAMES, &r->error);
    if (status == CP_OK)
        status = cp_reading_add(reading, QUERY_NAMES, found->derivatives, &r->error);
    return end_reading(r, reading, status);
}

cp_status try_sums(rig *r, cl_mem cells, int row_count, double sums[QUERY_GLOBALS]) {
    cp_reading *reading = NULL;
    driver_watch(&r->driver);
    cp_status status = cp_reading_create(&r->host, &reading, &r->error);
    if (status == CP_OK)
        status = cp_reading_ask_sums(reading, cells, row_count, QUERY_GLOBALS, &r->error);
    if (status == CP_OK)
        status = cp_reading_add(reading, QUERY_NAMES, sums, &r->error);
    return end_reading(r, reading, status);
}

void check_sums(rig *r, int row_count) {
    const size_t count = (size_t)row_count * QUERY_GLOBALS;
    const size_t size = r->host.precision == CP_SINGLE ? sizeof(float) : sizeof(double);
    double *cells = test_alloc(count, sizeof *cells), sums[QUERY_GLOBALS], expected[QUERY_GLOBALS];
    for (int k = 0; k < QUERY_GLOBALS; k++)
        sums[k] = expected[k] = k + 1;
    for (size_t k = 0; k < count; k++) {
        cells[k] = (double)(1 + k % 7);
        expected[k % QUERY_GLOBALS] += cells[k];
    }
    cl_mem buffer = device_buffer(count * size);
    write_reals(r->host.queue, buffer, size, count, cells);
    CHECK_OK(r, try_sums(r, buffer, row_count, sums));
    for (int k = 0; k < QUERY_GLOBALS; k++)
        CHECK_THAT(sums[k] == expected[k], "the sum of column %d is %.12g, not %.12g", k, sums[k],
                   expected[k]);
}

cp_status try_queries(rig *r, const sample *s, unsigned want, answers *found) {
    const cp_request request = rig_request(r, s, want, BOTH_GROUPS);
    *found = (answers){0};
    cp_status status = rig_try(r, &request, &(cp_result){0});
    if (status == CP_OK)
        status = try_derivatives(r, found);
    cp_engine_forget_list(r->engine); /* so that the others need the spare order */
    if (status == CP_OK)
        status = try_group_energies(r, &request, found);
    return status == CP_OK ? try_pressure(r, &request, found) : status;
}

static expectation exactly(const sample *s) {
    return oracle_evaluate(s, (oracle_options){.precision = CP_DOUBLE, .groups = BOTH_GROUPS});
}

static double slope_by(const sample *s, int global) {
    const double step = 1e-4;
    double globals[QUERY_GLOBALS], energies[2];
    sample moved = *s;
    moved.globals = memcpy(globals, s->globals, sizeof globals);
    for (int side = 0; side < 2; side++) {
        globals[global] = s->globals[global] + (side ? step : -step);
        energies[side] = exactly(&moved).energy;
    }
    return (energies[1] - energies[0]) / (2 * step);
}

static bool is_kept(int atom, int first, int second) {
    return group_of(atom, 0) == first || group_of(atom, 1) == second;
}

/* Adds the energies of two groups alone. A number past the last group is none. */
static void add_energies(const sample *s, int first, int second, double sign, double energies[2]) {
    sample kept = sample_copy(s);
    cp_model *model = &kept.model;
    cp_offset *offsets =
        test_alloc(model->particle_offset_count + model->exception_offset_count, sizeof *offsets);
    cp_type_pair *table = test_alloc(model->type_count + 1, (model->type_count + 1) * sizeof *table);
    for (int k = 0; k < model->type_count * model->type_count; k++)
        table[k + k / model->type_count] = model->type_pairs[k];
    model->type_pairs = table;
    model->type_count++;
    for (int i = 0; i < model->particle_count; i++) {
        if (!is_kept(i, first, second))
            kept.particles[i] = (cp_particle){.sigma = 0.3, .type = s->model.type_count};
    }
    for (int k = 0; k < model->exception_count; k++) {
        cp_exception *own = &kept.exceptions[k];
        if (!is_kept(own->first, first, second) || !is_kept(own->second, first, second))
            own->charge_product = own->epsilon = 0;
    }
    model->particle_offsets = offsets;
    model->particle_offset_count = model->exception_offset_count = 0;
    for (int k = 0; k < s->model.particle_offset_count; k++) {
        if (is_kept(s->model.particle_offsets[k].target, first, second))
            offsets[model->particle_offset_count++] = s->model.particle_offsets[k];
    }
    model->exception_offsets = offsets += model->particle_offset_count;
    for (int k = 0; k < s->model.exception_offset_count; k++) {
        if (kept.exceptions[s->model.exception_offsets[k].target].epsilon != 0)
            offsets[model->exception_offset_count++] = s->model.exception_offsets[k];
    }
    const expectation result = exactly(&kept);
    const double *terms = result.terms;
    energies[0] +=
        sign * (terms[CP_TERM_COULOMB] + terms[CP_TERM_COULOMB_14] + terms[CP_TERM_COULOMB_RECIPROCAL]);
    energies[1] += sign * (terms[CP_TERM_LENNARD_JONES] + terms[CP_TERM_LENNARD_JONES_14] +
                           terms[CP_TERM_LJ_RECIPROCAL]);
}

static cp_pressure pressure_of(const sample *s) {
    const int count = s->model.particle_count;
    const expectation all = oracle_evaluate(
        s, (oracle_options){.precision = CP_DOUBLE, .groups = BOTH_GROUPS, .adds_cutoff_steps = true});
    vec3 *moments = test_alloc(count, sizeof *moments);
    double *masses = test_alloc(count, sizeof *masses);
    for (int k = 0; k < 3 * count; k++) {
        moments[molecule_of(k / 3)][k % 3] += mass_of(k / 3) * s->positions[k / 3][k % 3];
        masses[molecule_of(k / 3)] += mass_of(k / 3) / 3;
    }
    cp_pressure pressure = {.broken_tie = -1};
    memcpy(pressure.times_volume, all.virial, sizeof all.virial);
    for (int atom = 0; atom < count; atom++) {
        const int molecule = molecule_of(atom);
        for (int k = 0; k < 9; k++)
            pressure.times_volume[k / 3][k % 3] -=
                all.forces[atom][k / 3] *
                (s->positions[atom][k % 3] - moments[molecule][k % 3] / masses[molecule]);
    }
    return pressure;
}

answers expected_answers(const sample *s) {
    answers expected = {.pressure = pressure_of(s)};
    for (int global = 0; global < QUERY_GLOBALS; global++)
        expected.derivatives[global] = slope_by(s, global);
    for (int k = 0; k < QUERY_GROUPS * QUERY_GROUPS; k++) {
        const int first = k / QUERY_GROUPS, second = k % QUERY_GROUPS;
        double energies[2] = {0};
        add_energies(s, first, second, 1, energies);
        if (first != 2 || second != 1) { /* which are the same group */
            add_energies(s, first, QUERY_GROUPS, -1, energies);
            add_energies(s, QUERY_GROUPS, second, -1, energies);
        }
        expected.energies[CP_GROUP_COULOMB][first][second] = energies[0];
        expected.energies[CP_GROUP_LENNARD_JONES][first][second] = energies[1];
    }
    return expected;
}

static void check_numbers(const char *kind, const void *found, const void *expected, size_t bytes,
                          double tolerance) {
    const double *own = found, *wanted = expected;
    double largest = 0;
    for (size_t k = 0; k < bytes / sizeof *own; k++)
        largest = fmax(largest, fabs(wanted[k]));
    CHECK_THAT(largest > 0, "there is no %s to compare", kind);
    for (size_t k = 0; k < bytes / sizeof *own; k++)
        CHECK_THAT(fabs(own[k] - wanted[k]) <= tolerance * largest, "%s %zu is %.12g, not %.12g", kind, k,
                   own[k], wanted[k]);
}

void check_answers(const answers *found, const answers *expected, double tolerance) {
    check_numbers("charge derivative", found->derivatives, expected->derivatives, sizeof(double), tolerance);
    check_numbers("Lennard-Jones derivative", found->derivatives + 1, expected->derivatives + 1,
                  2 * sizeof(double), tolerance);
    for (int term = 0; term < CP_GROUP_CUSTOM; term++)
        check_numbers(term == CP_GROUP_COULOMB ? "Coulomb energy" : "Lennard-Jones energy",
                      found->energies[term], expected->energies[term], sizeof found->energies[term],
                      tolerance);
    check_numbers("pressure", found->pressure.times_volume, expected->pressure.times_volume,
                  sizeof found->pressure.times_volume, tolerance);
    CHECK_EQUAL(found->pressure.broken_tie, -1);
}
