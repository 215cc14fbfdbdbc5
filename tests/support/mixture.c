#include "mixture.h"

#include "geometry.h"

enum { ENERGY_NODE = 11 };

static const cp_node NODES[] = {{.operation = CP_OP_CONSTANT},
                                {CP_OP_PLACE, {0}, 1, 1},
                                {.operation = CP_OP_LOOK_UP, .arguments = {1}},
                                {.operation = CP_OP_DISTANCE, .index = 1},
                                {.operation = CP_OP_MULTIPLY, .arguments = {2, 3}},
                                {.operation = CP_OP_EXP, .arguments = {4}},
                                {.operation = CP_OP_FIRST},
                                {.operation = CP_OP_SECOND},
                                {.operation = CP_OP_GLOBAL},
                                {.operation = CP_OP_MULTIPLY, .arguments = {6, 7}},
                                {.operation = CP_OP_MULTIPLY, .arguments = {9, 5}},
                                [ENERGY_NODE] = {.operation = CP_OP_MULTIPLY, .arguments = {10, 8}}};
static const double TABLE[] = {-2};

mixture *mixture_of(sample *s) {
    const int count = s->model.particle_count, exclusion_count = s->model.exception_count;
    mixture *m = test_alloc(1, sizeof *m);
    *m = (mixture){
        .s = s, .g = 3, .a = test_alloc(count, sizeof(double)), .forces = {{.nonbonded = &s->model}}};
    int *atoms = test_alloc(count, sizeof *atoms),
        (*exclusions)[2] = test_alloc(exclusion_count + 1, sizeof *exclusions);
    for (int i = 0; i < count; i++) {
        atoms[i] = i;
        m->a[i] = (i + 1) % 5;
    }
    for (int k = 0; k < exclusion_count; k++) {
        exclusions[k][0] = s->exceptions[k].first;
        exclusions[k][1] = s->exceptions[k].second;
    }
    cp_group *groups = test_alloc(2, sizeof *groups);
    groups[0] = (cp_group){3, count, atoms, atoms};
    groups[1] = (cp_group){2, 12, atoms + 3, atoms};
    for (int k = ALL_PAIRS; k < MIXTURE_FORCES; k++) {
        m->custom[k] =
            (cp_custom_model){.method = is_periodic(&s->model) ? CP_CUTOFF_PERIODIC : s->model.method,
                              .cutoff = s->model.cutoff,
                              .expression = {COUNT_OF(NODES), COUNT_OF(TABLE), NODES, TABLE},
                              .energy = ENERGY_NODE,
                              .particle_count = count,
                              .parameter_count = 1,
                              .parameters = m->a,
                              .global_count = 1,
                              .global_defaults = &m->g,
                              .exclusion_count = exclusion_count,
                              .exclusions = exclusions,
                              .group_count = k == GROUPS ? 2 : 0,
                              .groups = groups};
        m->forces[k].custom = &m->custom[k];
    }
    return m;
}

cp_status mixture_try_start(rig *r, const mixture *m) {
    return WATCHED(r,
                   cp_engine_create(&r->host, m->forces, MIXTURE_FORCES, &r->options, &r->engine, &r->error));
}

cp_status mixture_try(rig *r, const mixture *m, unsigned mask, outcome *found) {
    cp_selection selections[MIXTURE_FORCES];
    for (int k = 0; k < MIXTURE_FORCES; k++)
        selections[k] = (cp_selection){mask >> k & 1, mask >> k & 1, k == OWN_FORCE ? m->s->globals : &m->g};
    cp_request request = rig_request(r, m->s, FORCES_AND_ENERGY, BOTH_GROUPS);
    request.selections = selections;
    cp_result result;
    const cp_status status = rig_try(r, &request, &result);
    if (status == CP_OK)
        *found = rig_read(r, &request, &result);
    return status;
}

/* How often the forces count the pair i < j. */
static int multiplicity(const sample *s, unsigned mask, int i, int j) {
    for (int k = 0; k < s->model.exception_count; k++) {
        const cp_exception *e = &s->exceptions[k];
        if ((e->first == i && e->second == j) || (e->first == j && e->second == i))
            return 0;
    }
    const int groups = (i < 3) + (j < 12 && (i == 3 || i == 4 || j == 3 || j == 4));
    return (int)(mask >> ALL_PAIRS & 1) + (int)(mask >> GROUPS & 1) * groups;
}

void check_mixture(const mixture *m, unsigned mask, const outcome *found) {
    const sample *s = m->s;
    vec3 *forces = test_alloc(found->count, sizeof *forces);
    double energy = 0;
    for (int i = 0; i < found->count; i++) {
        for (int j = i + 1; j < found->count; j++) {
            vec3 apart;
            if (!pair_within(s, i, j, s->model.cutoff, apart))
                continue;
            const double r = length(apart),
                         own = multiplicity(s, mask, i, j) * m->g * m->a[i] * m->a[j] * exp(-2 * r);
            energy += own;
            for (int axis = 0; axis < 3; axis++) {
                forces[i][axis] += 2 * own * apart[axis] / r;
                forces[j][axis] -= 2 * own * apart[axis] / r;
            }
        }
    }
    /* The weakest pair has an energy of about 0.5 and a force of about 1. */
    CHECK(energy > 0);
    CHECK_NEAR(found->energy, energy, 1e-5 * energy);
    for (int i = 0; i < found->count; i++)
        for (int axis = 0; axis < 3; axis++)
            CHECK_NEAR(found->forces[i][axis], forces[i][axis], 5e-3);
}
