/* The worst case for a list that is kept: two tight clumps start just outside its radius, and close in by
 * each means that a host has. A renewal that comes one step late misses all the pairs between them. */
#include "compare.h"
#include "geometry.h"

#include <stdio.h>

enum { CLUMP = 32, ATOMS = 2 * CLUMP, ALL_PAIRS = ATOMS * (ATOMS - 1) / 2, MOST_STEPS = 1000 };
enum { FLIGHT = 1, ONE_SIDED_FLIGHT = 2, COMPRESSION = 4, SHEAR = 8, SHRINKING_BOX = 16 };
static const double EDGE = 8, STEP = 0x1p-8;

static const struct {
    const char *name;
    int means;
} APPROACHES[] = {{"flight", FLIGHT},
                  {"oneSidedFlight", ONE_SIDED_FLIGHT},
                  {"compression", COMPRESSION},
                  {"flightAndCompression", FLIGHT | COMPRESSION},
                  {"flightAndShear", FLIGHT | SHEAR},
                  {"shrinkingBox", SHRINKING_BOX},
                  {"flightAndShrinkingBox", FLIGHT | SHRINKING_BOX}};

static void name_approach(int index, char *name, size_t capacity) {
    snprintf(name, capacity, "%s", APPROACHES[index].name);
}

/* A shrinking box brings together only what lies across its face, and a shear only what lies askew. */
static void place_clumps(sample *s, int means, int axis, double gap, vec3 direction) {
    memset(direction, 0, sizeof(vec3));
    if (means & SHEAR)
        direction[axis / 2] = direction[axis == 0 ? 1 : 2] = sqrt(0.5);
    else
        direction[axis] = 1;
    s->box = cubic_box(EDGE);
    rng random = {axis};
    for (int i = 0; i < ATOMS; i++) {
        vec3 position;
        random_vector(&random, STEP / 2, position);
        for (int k = 0; k < 3; k++)
            position[k] += 3 + (i % 2 ? gap : -gap) / 2 * direction[k];
        if (means & SHRINKING_BOX)
            position[axis] += i % 2 ? -3 : EDGE - 3;
        sample_place(s, i, position);
    }
}

static void close_in(sample *s, int means, int axis, const vec3 direction) {
    for (int i = 0; i < ATOMS; i++) {
        double speed = means & FLIGHT ? (i % 2 ? -STEP : STEP) : 0;
        if (means & ONE_SIDED_FLIGHT && i % 2)
            speed = -2 * STEP;
        sample_move(s, i, (vec3){speed * direction[0], speed * direction[1], speed * direction[2]});
    }
    if (means & COMPRESSION)
        sample_strain(s, axis, axis, -STEP);
    if (means & SHEAR)
        sample_strain(s, axis / 2, axis == 0 ? 1 : 2, -STEP);
    if (means & SHRINKING_BOX)
        s->box.row[axis][axis] -= STEP;
    sample_round(s);
}

TEST_CASES(PairList, IsRenewedInTimeUnder, COUNT_OF(APPROACHES), name_approach) {
    const int means = APPROACHES[index].means;
    sample s = sample_gas(CP_CUTOFF_PERIODIC, cubic_box(EDGE), ATOMS, 1);
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int axis = 0; axis < 3; axis++) {
        vec3 direction;
        place_clumps(&s, means, axis, EDGE / 2, direction);
        check_pairs(r, &s);
        place_clumps(&s, means, axis, rig_describe(r).list_radius + 3 * STEP, direction);
        cp_engine_forget_list(r->engine);
        long long searches = rig_describe(r).searches;
        int step = 0;
        for (; check_pairs(r, &s) < ALL_PAIRS; step++) {
            test_note("axis %d, step %d", axis, step);
            CHECK(step < MOST_STEPS);
            close_in(&s, means, axis, direction);
        }
        CHECK_THAT(rig_describe(r).searches - searches < step / 2, "the list was hardly ever kept");
    }
}
