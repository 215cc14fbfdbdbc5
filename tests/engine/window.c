/* The window with a curvature, and the cheaper mesh that it allows. */
#include "compare.h"

#include <stdio.h>

enum { MANY_PARTICLES = 2000 };

static const cell SHAPES[] = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                              {{{1, 0, 0}, {0, 1, 0}, {0.5, 0.5, 0.7071}}},
                              {{{1, 0, 0}, {0.3333, 0.9428, 0}, {-0.3333, 0.4714, 0.8165}}}};
static const char *const SHAPE_NAMES[] = {"cube", "dodecahedron", "octahedron"};
static const double TOLERANCES[] = {1e-3, 5e-4, 1e-4};

/* The smallest of its shape that a cutoff of 0.9 nm allows, or a little more. */
static cell box_of_shape(int shape) {
    cell box = SHAPES[shape];
    for (int k = 0; k < 9; k++)
        box.row[k / 3][k % 3] *= 1.85 / SHAPES[shape].row[2][2];
    return box;
}

static cp_mesh openmms_mesh(const cell *box, double tolerance) {
    cp_mesh mesh = {.alpha = sqrt(-log(2 * tolerance)) / 0.9};
    for (int axis = 0; axis < 3; axis++)
        mesh.size[axis] =
            cp_fast_grid_size((int)ceil(2 * mesh.alpha * box->row[axis][axis] / (3 * pow(tolerance, 0.2))));
    return mesh;
}

static cp_mesh chosen_mesh(const cell *box, double tolerance, int particle_count) {
    return cp_cheaper_mesh(openmms_mesh(box, tolerance), tolerance, box->row, particle_count);
}

static bool is_openmms(const cell *box, double tolerance, int particle_count) {
    const cp_mesh plain = openmms_mesh(box, tolerance), chosen = chosen_mesh(box, tolerance, particle_count);
    return chosen.curvature == 0 && memcmp(plain.size, chosen.size, sizeof plain.size) == 0;
}

/* The other suites' samples have a curvature between these on the Coulomb mesh, and none on the other. */
TEST_CASES(Window, MatchesTheOracleAtBothLimits, 4, NULL) {
    sample s = sample_fluid(CP_LJPME, TRICLINIC_BOX, FLUID_ATOMS, 1);
    s.model.coulomb_mesh.curvature = index % 2 ? (float)CP_MAX_CURVATURE : 0;
    s.model.dispersion_mesh.curvature = index % 2 ? 0 : (float)CP_MAX_CURVATURE;
    check_groups(rig_open(&s, index / 2 ? DOUBLE_SETUP : MIXED_SETUP), &s, EVERYTHING, RECIPROCAL_GROUP);
}

typedef struct {
    double force, energy, virial;
} squared_errors;

static void add_errors(squared_errors *sums, sample *s, cp_mesh mesh, const expectation *exact) {
    s->model.coulomb_mesh = mesh;
    const expectation found =
        oracle_evaluate(s, (oracle_options){CP_DOUBLE, RECIPROCAL_GROUP, 0, false, false});
    for (int k = 0; k < 3 * found.count; k++)
        sums->force += pow(found.forces[k / 3][k % 3] - exact->forces[k / 3][k % 3], 2);
    for (int k = 0; k < 9; k++)
        sums->virial += pow(found.virial[k / 3][k % 3] - exact->virial[k / 3][k % 3], 2);
    sums->energy += pow(found.energy - exact->energy, 2);
}

static void name_case(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s_%.0fppm", SHAPE_NAMES[index % 3], 1e6 * TOLERANCES[index / 3]);
}

/* Among many charges the error is that between pairs. Among a few, it is each one's force on itself. */
TEST_CASES(Window, CheaperMeshIsNoWorseThanOpenMMs, 3 * COUNT_OF(TOLERANCES), name_case) {
    const double tolerance = TOLERANCES[index / 3];
    const cell box = box_of_shape(index % 3);
    const cp_mesh plain = openmms_mesh(&box, tolerance),
                  cheaper = chosen_mesh(&box, tolerance, MANY_PARTICLES);
    CHECK(cheaper.alpha == plain.alpha && !is_openmms(&box, tolerance, MANY_PARTICLES));
    for (int count = 6; count <= 300; count *= 50) {
        test_note("%d charges", count);
        squared_errors ours = {0}, theirs = {0};
        for (uint64_t seed = 1; seed <= 6; seed++) {
            sample s = sample_gas(CP_PME, box, count, seed);
            s.model.coulomb_mesh = plain;
            const expectation exact =
                oracle_evaluate(&s, (oracle_options){CP_DOUBLE, RECIPROCAL_GROUP, .exact_meshes = true});
            add_errors(&theirs, &s, plain, &exact);
            add_errors(&ours, &s, cheaper, &exact);
        }
        CHECK(ours.force < theirs.force && ours.energy < theirs.energy && ours.virial < theirs.virial);
    }
}

TEST(Window, OpenMMsMeshStaysWhereThereIsNothingToGain) {
    const cell cube = cubic_box(6.2), slanting = {{{6, 0, 0}, {3, 2, 0}, {0, 0, 6}}}, small = cubic_box(2);
    CHECK(!is_openmms(&cube, 5e-4, MANY_PARTICLES) && is_openmms(&cube, 5e-4, MANY_PARTICLES - 1));
    CHECK(!is_openmms(&cube, 2e-2, MANY_PARTICLES) && is_openmms(&cube, 3e-2, MANY_PARTICLES));
    CHECK(!is_openmms(&slanting, 5e-4, MANY_PARTICLES) && is_openmms(&slanting, 2e-3, MANY_PARTICLES));
    CHECK(is_openmms(&small, 1e-2, MANY_PARTICLES)); /* whose five points cannot be fewer */
}

TEST(Window, EveryChosenMeshPassesTheModelsCheck) {
    sample s = sample_gas(CP_PME, cubic_box(3), 2, 1);
    for (int step = 1; step <= 80; step++) {
        const double tolerance = 0.4 * pow(10, -step / 10.0);
        s.model.coulomb_mesh = chosen_mesh(&s.box, tolerance, MANY_PARTICLES);
        cp_error error;
        CHECK_THAT(cp_model_check(&s.model, &error) == CP_OK, "at %g: %s", tolerance, error.message);
    }
}
