#include "solvent.h"

#include "geometry.h"

enum { CHARGE, RADIUS, PARAMETERS };
#define SCALE 0.7

#define NUMBER(number) NODE(CONSTANT, .value = (number))

static double summand(double r, double own, double other) {
    const double reach = SCALE * other, low = 1 / fmax(own, fabs(r - reach)), high = 1 / (r + reach);
    return r + reach < own ? 0
                           : (low - high) * (1 - 0.25 * (r - reach * reach / r) * (low + high)) +
                                 0.5 * log(high / low) / r;
}

static int add_summand(formula *f, int r, int own, int other) {
    const int reach = OF(MULTIPLY, NUMBER(SCALE), other), far_side = OF(ADD, r, reach);
    const int low = OF(RECIPROCAL, OF(MAX, own, OF(ABS, OF(SUBTRACT, r, reach)))),
              high = OF(RECIPROCAL, far_side);
    const int chord = OF(SUBTRACT, r, OF(DIVIDE, OF(MULTIPLY, reach, reach), r));
    const int share =
        OF(SUBTRACT, NUMBER(1), OF(MULTIPLY, OF(MULTIPLY, NUMBER(0.25), chord), OF(ADD, low, high)));
    const int logarithm = OF(DIVIDE, OF(MULTIPLY, NUMBER(0.5), OF(LOG, OF(DIVIDE, high, low))), r);
    const int whole = OF(ADD, OF(MULTIPLY, OF(SUBTRACT, low, high), share), logarithm);
    return OF(SELECT, OF(STEP, OF(SUBTRACT, far_side, own)), whole, NUMBER(0));
}

static void add_formulas(formula *f) {
    const int r = NODE(DISTANCE, .index = 1);
    int charges[2], radii[2], born[2];
    for (int side = 0; side < 2; side++) {
        const cp_operation particle = side ? CP_OP_SECOND : CP_OP_FIRST;
        charges[side] = add_node(f, (cp_node){particle, .index = CHARGE});
        radii[side] = add_node(f, (cp_node){particle, .index = RADIUS});
        const int sum = add_node(f, (cp_node){particle, .index = PARAMETERS + CP_INPUT_SUM});
        born[side] = OF(MULTIPLY, radii[side], OF(ADD, NUMBER(1), OF(TANH, OF(MULTIPLY, NUMBER(0.2), sum))));
    }
    const int both = OF(MULTIPLY, born[0], born[1]), square = OF(MULTIPLY, r, r);
    const int damping = OF(EXP, OF(DIVIDE, square, OF(MULTIPLY, NUMBER(-4), both)));
    const int screened = OF(SQRT, OF(ADD, square, OF(MULTIPLY, both, damping)));
    const int pair = OF(DIVIDE, OF(MULTIPLY, charges[0], charges[1]), screened);
    f->model.energy = OF(SELECT, NODE(EXCLUDED), NUMBER(0), pair);
    f->model.many_body.own_energy = OF(DIVIDE, OF(MULTIPLY, charges[0], charges[0]), born[0]);
    for (int side = 0; side < 2; side++)
        f->model.many_body.summands[side] = add_summand(f, r, radii[side], radii[!side]);
}

solvent *solvent_of(const sample *s) {
    const int count = s->model.particle_count;
    solvent *m = test_alloc(1, sizeof *m);
    double (*parameters)[PARAMETERS] = test_alloc(count, sizeof *parameters);
    int (*exclusions)[2] = test_alloc(s->model.exception_count + 1, sizeof *exclusions);
    for (int i = 0; i < count; i++) {
        parameters[i][CHARGE] = 5 + i % 3;
        parameters[i][RADIUS] = 0.125 + i % 4 / 64.0;
    }
    for (int k = 0; k < s->model.exception_count; k++) {
        exclusions[k][0] = s->exceptions[k].first;
        exclusions[k][1] = s->exceptions[k].second;
    }
    m->s = s;
    m->force.model =
        (cp_custom_model){.method = is_periodic(&s->model) ? CP_CUTOFF_PERIODIC : s->model.method,
                          .cutoff = s->model.cutoff,
                          .expression = {.nodes = m->force.nodes},
                          .many_body = {.is_used = true},
                          .particle_count = count,
                          .parameter_count = PARAMETERS,
                          .parameters = *parameters,
                          .exclusion_count = s->model.exception_count,
                          .exclusions = exclusions};
    add_formulas(&m->force);
    return m;
}

cp_status solvent_try_start(rig *r, const solvent *m) {
    const cp_force forces[] = {{.nonbonded = &m->s->model}, {.custom = &m->force.model}};
    return WATCHED(r,
                   cp_engine_create(&r->host, forces, COUNT_OF(forces), &r->options, &r->engine, &r->error));
}

cp_status solvent_try(rig *r, const solvent *m, unsigned want, bool with_solute, outcome *found) {
    cp_request request = rig_request(r, m->s, want, BOTH_GROUPS);
    request.selections = (cp_selection[]){{with_solute, with_solute, NULL}, {.direct = true}};
    cp_result result;
    const cp_status status = rig_try(r, &request, &result);
    if (status == CP_OK)
        *found = rig_read(r, &request, &result);
    return status;
}

typedef struct {
    int atoms[2];
    vec3 apart;
    bool is_excluded;
} near_pair;

/* With one atom shifted along one axis. */
static double energy_of(const solvent *m, const near_pair *pairs, int pair_count, int atom, int axis,
                        double shift, double *born) {
    const double (*p)[PARAMETERS] = (const double (*)[PARAMETERS])m->force.model.parameters;
    double energy = 0;
    memset(born, 0, m->force.model.particle_count * sizeof *born);
    for (int sweep = 0; sweep < 2; sweep++) {
        for (int k = 0; k < pair_count; k++) {
            near_pair own = pairs[k];
            const int i = own.atoms[0], j = own.atoms[1];
            own.apart[axis] += shift * ((i == atom) - (j == atom));
            const double r = length(own.apart), both = born[i] * born[j];
            if (sweep == 0) {
                born[i] += summand(r, p[i][RADIUS], p[j][RADIUS]);
                born[j] += summand(r, p[j][RADIUS], p[i][RADIUS]);
            } else if (!own.is_excluded) {
                energy += p[i][CHARGE] * p[j][CHARGE] / sqrt(r * r + both * exp(-r * r / (4 * both)));
            }
        }
        for (int i = 0; sweep == 0 && i < m->force.model.particle_count; i++) {
            born[i] = p[i][RADIUS] * (1 + tanh(0.2 * born[i]));
            energy += p[i][CHARGE] * p[i][CHARGE] / born[i];
        }
    }
    return energy;
}

static bool is_excluded(const solvent *m, int i, int j) {
    for (const int (*pair)[2] = m->force.model.exclusions;
         pair < m->force.model.exclusions + m->force.model.exclusion_count; pair++)
        if (((*pair)[0] == i && (*pair)[1] == j) || ((*pair)[0] == j && (*pair)[1] == i))
            return true;
    return false;
}

outcome solvent_expected(const solvent *m) {
    const int count = m->force.model.particle_count;
    const double cutoff = m->force.model.method == CP_NO_CUTOFF ? INFINITY : m->force.model.cutoff,
                 shift = 1e-6;
    near_pair *pairs = test_alloc((size_t)count * count, sizeof *pairs);
    double *born = test_alloc(count, sizeof *born);
    int pair_count = 0;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            pairs[pair_count] = (near_pair){.atoms = {i, j}, .is_excluded = is_excluded(m, i, j)};
            pair_count += pair_within(m->s, i, j, cutoff, pairs[pair_count].apart);
        }
    }
    outcome expected = {.count = count,
                        .forces = test_alloc(count, sizeof(vec3)),
                        .energy = energy_of(m, pairs, pair_count, 0, 0, 0, born)};
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            expected.forces[i][axis] = (energy_of(m, pairs, pair_count, i, axis, -shift, born) -
                                        energy_of(m, pairs, pair_count, i, axis, shift, born)) /
                                       (2 * shift);
    return expected;
}

/* The farthest pair has an energy of about 5 and a force of about 1. */
void check_solvent(const outcome *found, const outcome *expected) {
    CHECK(expected->energy > 0);
    CHECK_NEAR(found->energy, expected->energy, 2e-6 * expected->energy);
    for (int i = 0; i < expected->count; i++)
        for (int axis = 0; axis < 3; axis++)
            CHECK_NEAR(found->forces[i][axis], expected->forces[i][axis], 0.02);
}
