/* Systems too large for brute force: copies of a small cell, whose every copy must feel the cell's forces. */
#include "compare.h"
#include "device.h"
#include "geometry.h"

static void check_tiles(rig *r, const sample *unit, const sample *tiled) {
    expectation expected = oracle_evaluate(unit, (oracle_options){.precision = r->host.precision,
                                                                  .groups = BOTH_GROUPS,
                                                                  .extent = sample_extent(tiled)});
    outcome found = rig_evaluate(r, tiled, FORCES_AND_ENERGY);
    int tiles = found.count / expected.count;
    for (int tile = 0; tile < tiles; tile++) {
        test_note("tile %d of %d", tile, tiles);
        outcome part = {.count = expected.count,
                        .forces = found.forces + (size_t)tile * expected.count,
                        .energy = found.energy / tiles};
        check_outcome(&part, &expected, FORCES_AND_ENERGY);
    }
}

/* On a lattice of 2^-8 nm every difference and square is exact, so each copy has the same pairs. */
static void coarsen(sample *s) {
    for (int i = 0; i < s->model.particle_count; i++)
        for (int axis = 0; axis < 3; axis++)
            s->positions[i][axis] = round(s->positions[i][axis] * 256) / 256;
}

static cp_description check_copies(cp_method method, const int copies[3], cp_precision precision) {
    sample unit = sample_fluid(method, TRICLINIC_BOX, FLUID_ATOMS, 1);
    unit.model.dispersion_correction = false; /* its mean over the pairs depends on their number */
    /* Odd, because the treatment of a Nyquist index depends on the size. */
    unit.model.coulomb_mesh = (cp_mesh){unit.model.coulomb_mesh.alpha, {15, 15, 15}, 0};
    unit.model.dispersion_mesh = (cp_mesh){unit.model.dispersion_mesh.alpha, {9, 9, 9}, 0};
    rig *small = rig_open(&unit, (setup){.precision = precision}), *large = NULL;
    rng random = {1};
    for (int step = 0; step < 2; step++) {
        coarsen(&unit);
        sample tiled = sample_tiled(&unit, copies);
        large = large ? large : rig_open(&tiled, (setup){.precision = precision});
        check_tiles(large, &unit, &tiled);
        CHECK_EQUAL(rig_count_pairs(large, &tiled),
                    check_pairs(small, &unit) * copies[0] * copies[1] * copies[2]);
        sample_jiggle(&unit, 0.01, &random);
    }
    return rig_describe(large);
}

/* More atoms than one work-group sorts, and than one merge joins. */
TEST(Large, TwentyThousandAtoms) {
    check_copies(CP_PME, (int[3]){4, 4, 4}, CP_MIXED);
}

TEST(Gpu, OverTwoMillionAtoms) {
    skip_without_gpu();
    cp_description description = check_copies(CP_PME, (int[3]){20, 20, 20}, CP_MIXED);
    CHECK(8000 * FLUID_ATOMS > 1 << 21);
    CHECK(description.device_bytes < (size_t)1500 * 8000 * FLUID_ATOMS);
}

TEST(Gpu, LjpmeInDoublePrecision) {
    skip_without_gpu();
    check_copies(CP_LJPME, (int[3]){7, 6, 5}, CP_DOUBLE);
}

/* Each copy excludes all of its own pairs. */
TEST(Gpu, FourteenMillionExclusions) {
    skip_without_gpu();
    enum { ATOMS = 300 };
    sample fluid = sample_fluid(CP_CUTOFF_PERIODIC, cubic_box(2), ATOMS, 2);
    rng random = {2};
    sample unit = sample_atoms(CP_CUTOFF_PERIODIC, cubic_box(4), ATOMS, ATOMS * ATOMS / 2, &random);
    unit.positions = fluid.positions;
    unit.model.dispersion_correction = false;
    unit.model.exclusions_use_reaction_field = true;
    for (int i = 0; i < ATOMS; i++)
        for (int j = 0; j < i; j++)
            sample_exclude(&unit, i, j);
    sample tiled = sample_tiled(&unit, (int[3]){8, 8, 5});
    CHECK(tiled.model.exception_count > 14000000);
    rig *r = rig_open(&tiled, MIXED_SETUP);
    check_tiles(r, &unit, &tiled);
    CHECK_EQUAL(rig_count_pairs(r, &tiled), 0);
}

TEST(Gpu, MoreThanTwoToThe32Pairs) {
    skip_without_gpu();
    const size_t atoms = 100000;
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(0.5), (int)atoms, 3);
    s.box = cubic_box(2);
    CHECK_EQUAL(2 * rig_count_pairs(rig_open(&s, MIXED_SETUP), &s), atoms * (atoms - 1));
}

/* Their list would have 3e10 entries. */
TEST(Gpu, TwoMillionAtomsAtOnePointAreRefused) {
    skip_without_gpu();
    sample unit = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, FLUID_ATOMS, 4);
    unit.model.dispersion_correction = false;
    sample tiled = sample_tiled(&unit, (int[3]){20, 20, 18}), heap = tiled;
    heap.positions = test_alloc(tiled.model.particle_count, sizeof(vec3));
    rig *r = rig_open(&tiled, MIXED_SETUP);
    check_refused(r, &heap, CP_OUT_OF_MEMORY, "pair list");
    check_tiles(r, &unit, &tiled);
}

TEST(Gpu, SameBitsUnderLoad) {
    skip_without_gpu();
    sample unit = sample_fluid(CP_LJPME, TRICLINIC_BOX, FLUID_ATOMS, 5),
           s = sample_tiled(&unit, (int[3]){6, 6, 6});
    sample_jiggle(&s, 0.01, &(rng){5});
    rig *r = rig_open(&s, MIXED_SETUP);
    outcome first = rig_evaluate(r, &s, FORCES_AND_ENERGY);
    for (int k = 1; k < 100; k++) {
        if (k % 3 == 0)
            cp_engine_forget_list(r->engine);
        outcome again = rig_evaluate(r, &s, FORCES_AND_ENERGY);
        CHECK_THAT(same_bits(&first, &again), "evaluation %d differs", k);
    }
}

TEST_CASES(Gpu, TheLongestGrid, 3, NULL) {
    skip_without_gpu();
    sample s = sample_fluid(CP_PME, TRICLINIC_BOX, 20, 6);
    s.model.coulomb_mesh = (cp_mesh){3, {CP_MIN_GRID_SIZE, CP_MIN_GRID_SIZE, CP_MIN_GRID_SIZE}, 0};
    s.model.coulomb_mesh.size[index] = CP_MAX_GRID_SIZE;
    check_groups(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY, RECIPROCAL_GROUP);
}

TEST(Gpu, TheLargestTypeTable) {
    skip_without_gpu();
    sample s = sample_fluid(CP_CUTOFF_PERIODIC, TRICLINIC_BOX, FLUID_ATOMS, 7);
    cp_type_pair *table = test_alloc((size_t)CP_MAX_TYPES * CP_MAX_TYPES, sizeof *table);
    for (int a = 0; a < CP_MAX_TYPES; a++)
        for (int b = 0; b < CP_MAX_TYPES; b++)
            table[a * CP_MAX_TYPES + b] = s.type_pairs[a % SAMPLE_TYPES * SAMPLE_TYPES + b % SAMPLE_TYPES];
    for (int i = 0; i < FLUID_ATOMS; i++)
        s.particles[i].type = CP_MAX_TYPES - 1 - 13 * i;
    s.model.combination_rule = CP_TYPE_TABLE;
    s.model.type_count = CP_MAX_TYPES;
    s.model.type_pairs = table;
    check_engine(rig_open(&s, MIXED_SETUP), &s, FORCES_AND_ENERGY);
}
