/* Seeded boxes, topologies and histories. A case's number is its seed. */
#include "compare.h"
#include "device.h"
#include "geometry.h"

static cell random_box(double cutoff, bool skewed, rng *random) {
    cell box = {0};
    for (int axis = 0; axis < 3; axis++) {
        double cutoffs =
            random_below(random, 2) ? random_between(random, 2.05, 2.3) : random_between(random, 2.3, 5);
        box.row[axis][axis] = ceil(64 * cutoff * cutoffs) / 64;
        for (int earlier = 0; earlier < axis && skewed; earlier++)
            box.row[axis][earlier] =
                trunc(64 * box.row[earlier][earlier] * random_between(random, -0.5, 0.5)) / 64;
    }
    return box;
}

static void shuffle_atoms(sample *s, rng *random) {
    sample original = sample_copy(s);
    int count = s->model.particle_count, *place = test_alloc(count, sizeof *place);
    for (int i = 0; i < count; i++) {
        int other = random_below(random, i + 1);
        place[i] = place[other];
        place[other] = i;
    }
    for (int i = 0; i < count; i++) {
        s->particles[place[i]] = original.particles[i];
        sample_place(s, place[i], original.positions[i]);
    }
    for (int e = 0; e < s->model.exception_count; e++) {
        s->exceptions[e].first = place[s->exceptions[e].first];
        s->exceptions[e].second = place[s->exceptions[e].second];
    }
}

static sample random_system(rng *random) {
    cp_method method = random_below(random, METHOD_COUNT);
    double cutoff = random_between(random, 0.5, 1.3);
    cell box = random_box(cutoff, method != CP_EWALD && random_below(random, 4), random);
    int most = (int)fmin(600, 30 * cell_volume(&box));
    sample s = sample_fluid(method, box, 1 + random_below(random, most), random->state);
    sample_set_cutoff(&s, cutoff);
    s.model.periodic_exceptions = random_below(random, 2);
    s.model.dispersion_correction = random_below(random, 2);
    for (int i = 0, far = s.model.particle_count - 1; i + 6 < far; i += 1 + random_below(random, 20), far--)
        sample_exclude(&s, far, i);
    if (random_below(random, 2))
        shuffle_atoms(&s, random);
    return s;
}

static void random_move(sample *s, rng *random) {
    int atom = random_below(random, s->model.particle_count), axis = random_below(random, 3);
    switch (random_below(random, 4)) {
    case 0:
        sample_move_by_cells(s, atom, (int[3]){axis - 1, 1, -1});
        break;
    case 1:
        sample_strain(s, axis, axis, random_between(random, -0.004, 0.02));
        sample_round(s);
        break;
    default:
        sample_jiggle(s, random_between(random, 0, 0.02), random);
    }
}

TEST_CASES(RandomSystems, MatchBruteForce, 24, NULL) {
    rng random = {index};
    sample s = random_system(&random);
    /* The engine's own transform is compiled for each grid. */
    cp_options options = {.list_capacity = random_below(&random, 100),
                          .host_fft_only = !test_device()->is_gpu};
    rig *r = rig_open(&s, (setup){CP_MIXED, options});
    for (int step = 0; step < 6; step++) {
        test_note("%s, %d atoms, step %d", METHOD_NAMES[s.model.method], s.model.particle_count, step);
        if (step % 5 == 0)
            check_engine(r, &s, FORCES_AND_ENERGY);
        check_pairs(r, &s);
        random_move(&s, &random);
    }
}
