#include "sample.h"

#include "check.h"
#include "geometry.h"

const cell RECTANGULAR_BOX = {{{2.0, 0, 0}, {0, 2.125, 0}, {0, 0, 2.25}}};
const cell TRICLINIC_BOX = {{{2.0, 0, 0}, {0.625, 2.125, 0}, {-0.75, 0.875, 2.25}}};

enum { LONGEST_CHAIN = 6, PLACEMENT_TRIES = 100000 };
static const double BOND_LENGTH = 0.15, CLOSEST_BONDED = 0.14, CLOSEST_UNBONDED = 0.22;

cell cubic_box(double edge) {
    return (cell){{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}};
}

static sample allocate(const sample *settings, int count, int exception_capacity) {
    sample s = *settings;
    s.model.particle_count = count;
    s.model.particles = s.particles = test_alloc(count, sizeof *s.particles);
    s.model.exception_count = 0;
    s.model.exceptions = s.exceptions = test_alloc(exception_capacity, sizeof *s.exceptions);
    s.positions = test_alloc(count, sizeof *s.positions);
    size_t table_size = (size_t)s.model.type_count * s.model.type_count;
    s.model.type_pairs = s.type_pairs = test_alloc(table_size, sizeof *s.type_pairs);
    if (settings->type_pairs)
        memcpy(s.type_pairs, settings->type_pairs, table_size * sizeof *s.type_pairs);
    return s;
}

/* Every entry is drawn by itself, so the table fits no rule. The last type has no Lennard-Jones term. */
static void fill_table(sample *s, rng *random) {
    for (int a = 0; a < SAMPLE_TYPES - 1; a++)
        for (int b = 0; b <= a; b++) {
            double sigma6 = pow(random_between(random, 0.19, 0.26), 6);
            double epsilon = random_between(random, 0.5, 3);
            cp_type_pair pair = {4 * epsilon * sigma6 * sigma6, 4 * epsilon * sigma6, 0};
            s->type_pairs[a * SAMPLE_TYPES + b] = s->type_pairs[b * SAMPLE_TYPES + a] = pair;
        }
}

sample sample_atoms(cp_method method, cell box, int count, int exception_capacity, rng *random) {
    sample settings = {.model = {.method = method,
                                 .dispersion_correction = true,
                                 .reaction_field_dielectric = 78.3,
                                 .type_count = SAMPLE_TYPES},
                       .box = box};
    sample s = allocate(&settings, count, exception_capacity);
    sample_set_cutoff(&s, 0.9);
    fill_table(&s, random);
    for (int i = 0; i < count; i++) {
        s.particles[i].charge = random_between(random, 0.1, 0.7) * (i % 2 ? -1 : 1);
        s.particles[i].sigma = random_between(random, 0.17, 0.27);
        s.particles[i].epsilon = i % 7 == 6 ? 0 : random_between(random, 0.5, 3);
        s.particles[i].type = random_below(random, SAMPLE_TYPES);
    }
    return s;
}

void sample_set_cutoff(sample *s, double cutoff) {
    cp_model *model = &s->model;
    model->cutoff = cutoff;
    model->switch_distance = cutoff * 0.65 / 0.9;
    model->coulomb_mesh.alpha = 2.628 / cutoff;
    model->coulomb_mesh.curvature = 0.0375F;
    model->dispersion_mesh.alpha = 2.4 / cutoff;
    for (int axis = 0; axis < 3; axis++) {
        double cutoffs = s->box.row[axis][axis] / cutoff;
        model->coulomb_mesh.size[axis] =
            model->method == CP_EWALD ? (int)ceil(cutoffs * 2.5) : cp_fast_grid_size((int)(cutoffs * 8) + 1);
        model->dispersion_mesh.size[axis] = cp_fast_grid_size((int)(cutoffs * 5) + 1);
    }
}

void sample_add_exception(sample *s, cp_exception exception) {
    s->exceptions[s->model.exception_count++] = exception;
}

void sample_exclude(sample *s, int first, int second) {
    sample_add_exception(s, (cp_exception){first, second, 0, 1, 0});
}

void sample_place(sample *s, int atom, const vec3 position) {
    for (int axis = 0; axis < 3; axis++)
        s->positions[atom][axis] = (float)ldexp(round(ldexp(position[axis], 16)), -16);
}

void sample_move(sample *s, int atom, const vec3 step) {
    const double *from = s->positions[atom];
    sample_place(s, atom, (vec3){from[0] + step[0], from[1] + step[1], from[2] + step[2]});
}

void sample_move_by_cells(sample *s, int atom, const int cells[3]) {
    vec3 step;
    cell_point(&s->box, (vec3){cells[0], cells[1], cells[2]}, step);
    sample_move(s, atom, step);
}

void sample_jiggle(sample *s, double distance, rng *random) {
    for (int i = 0; i < s->model.particle_count; i++) {
        vec3 step;
        random_vector(random, distance, step);
        sample_move(s, i, step);
    }
}

void sample_round(sample *s) {
    for (int i = 0; i < s->model.particle_count; i++)
        sample_place(s, i, s->positions[i]);
}

void sample_strain(sample *s, int to, int from, double amount) {
    for (int row = 0; row < 3; row++)
        s->box.row[row][to] += amount * s->box.row[row][from];
    for (int i = 0; i < s->model.particle_count; i++)
        s->positions[i][to] += amount * s->positions[i][from];
}

static void place_anywhere(sample *s, int atom, rng *random) {
    vec3 fraction, position;
    for (int axis = 0; axis < 3; axis++)
        fraction[axis] = random_between(random, 0, 1);
    cell_point(&s->box, fraction, position);
    sample_place(s, atom, position);
}

static bool clashes(const sample *s, int atom, int chain_start) {
    for (int other = 0; other < atom; other++) {
        double closest = other >= chain_start && atom - other <= 2 ? CLOSEST_BONDED : CLOSEST_UNBONDED;
        vec3 apart, image;
        subtract(s->positions[atom], s->positions[other], apart);
        if (image_within(&s->box, apart, closest, image))
            return true;
    }
    return false;
}

/* Returns false if the chain has no room to grow. */
static bool place_in_chain(sample *s, int atom, int chain_start, rng *random) {
    for (int tries = atom == chain_start ? PLACEMENT_TRIES : 30; tries > 0; tries--) {
        if (atom == chain_start) {
            place_anywhere(s, atom, random);
        } else {
            vec3 bond;
            random_vector(random, BOND_LENGTH, bond);
            sample_place(s, atom, s->positions[atom - 1]);
            sample_move(s, atom, bond);
        }
        if (!clashes(s, atom, chain_start))
            return true;
    }
    return false;
}

static void bond_into_chain(sample *s, int atom, int chain_start, rng *random) {
    if (atom - 1 >= chain_start)
        sample_exclude(s, atom - 1, atom);
    if (atom - 2 >= chain_start)
        sample_exclude(s, atom, atom - 2);
    if (atom - 3 >= chain_start) {
        cp_exception one_four = {.first = atom - 3, .second = atom};
        one_four.charge_product = random_between(random, -0.2, 0.2);
        one_four.sigma = random_between(random, 0.17, 0.25);
        one_four.epsilon = random_between(random, 0.2, 1);
        sample_add_exception(s, one_four);
    }
}

sample sample_fluid(cp_method method, cell box, int count, uint64_t seed) {
    rng random = {seed};
    sample s = sample_atoms(method, box, count, 4 * count, &random);
    for (int atom = 0; atom < count;) {
        int start = atom, end = start + 1 + random_below(&random, LONGEST_CHAIN);
        for (; atom < end && atom < count && place_in_chain(&s, atom, start, &random); atom++)
            bond_into_chain(&s, atom, start, &random);
        CHECK_THAT(atom > start, "the box has no room for atom %d", atom);
    }
    return s;
}

sample sample_gas(cp_method method, cell box, int count, uint64_t seed) {
    rng random = {seed};
    sample s = sample_atoms(method, box, count, count, &random);
    for (int i = 0; i < count; i++) {
        s.particles[i].epsilon = 0;
        place_anywhere(&s, i, &random);
    }
    return s;
}

static void add_tile(sample *tiled, const sample *unit, int tile, const int cells[3]) {
    int count = unit->model.particle_count, first = tile * count;
    vec3 shift;
    cell_point(&unit->box, (vec3){cells[0], cells[1], cells[2]}, shift);
    for (int i = 0; i < count; i++) {
        tiled->particles[first + i] = unit->particles[i];
        for (int axis = 0; axis < 3; axis++)
            tiled->positions[first + i][axis] = unit->positions[i][axis] + shift[axis];
    }
    for (int e = 0; e < unit->model.exception_count; e++) {
        cp_exception exception = unit->exceptions[e];
        exception.first += first;
        exception.second += first;
        sample_add_exception(tiled, exception);
    }
}

sample sample_tiled(const sample *unit, const int copies[3]) {
    int tiles = copies[0] * copies[1] * copies[2];
    sample s = allocate(unit, tiles * unit->model.particle_count, tiles * unit->model.exception_count);
    for (int tile = 0; tile < tiles; tile++)
        add_tile(&s, unit, tile,
                 (int[3]){tile % copies[0], tile / copies[0] % copies[1], tile / copies[0] / copies[1]});
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            s.box.row[row][axis] *= copies[row];
        s.model.coulomb_mesh.size[row] *= copies[row];
        s.model.dispersion_mesh.size[row] *= copies[row];
    }
    return s;
}

sample sample_copy(const sample *original) {
    return sample_tiled(original, (int[3]){1, 1, 1});
}
