#include "bonded_sets.h"

#include "check.h"
#include "geometry.h"

#include <math.h>

enum { MAP_SIZE = 3, MAP_VALUES = 16 * MAP_SIZE * MAP_SIZE };

static const double FIRST_GLOBAL = 0.75;

/* g p d^2 + z angle + sin(dihedral), where d is from the first point to (x, y, g) of the second. */
#define LEAF(index) {CP_OP_GEOMETRY, {0}, index, 0}
static const cp_node NODES[] = {LEAF(0),
                                LEAF(1),
                                LEAF(2),
                                LEAF(3),
                                LEAF(4),
                                LEAF(5),
                                LEAF(6),
                                LEAF(7),
                                LEAF(8),
                                LEAF(9),
                                LEAF(10),
                                LEAF(11),
                                {CP_OP_GLOBAL, {0}, 0, 0},
                                {CP_OP_TERM_PARAMETER, {0}, 0, 0},
                                LEAF(12),
                                LEAF(13),
                                LEAF(14),
                                {CP_OP_MULTIPLY, {12, 13}, 0, 0},
                                {CP_OP_MULTIPLY, {14, 14}, 0, 0},
                                {CP_OP_MULTIPLY, {17, 18}, 0, 0},
                                {CP_OP_MULTIPLY, {2, 15}, 0, 0},
                                {CP_OP_SIN, {16}, 0, 0},
                                {CP_OP_ADD, {19, 20}, 0, 0},
                                {CP_OP_ADD, {22, 21}, 0, 0}};
static const cp_measure MEASURES[] = {{CP_DISTANCE, false, {{0, 1, 2}, {3, 4, 12}}},
                                      {CP_ANGLE, false, {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}}},
                                      {CP_DIHEDRAL, false, {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {9, 10, 11}}}};
static const cp_derivative BY_GLOBAL = {12, 1};

static const cp_torsion_map *random_maps(rng *random) {
    cp_torsion_map *maps = test_alloc(2, sizeof *maps);
    double *values = test_alloc(2 * MAP_VALUES, sizeof *values);
    for (int k = 0; k < 2 * MAP_VALUES; k++)
        values[k] = random_between(random, -1, 1);
    maps[0] = (cp_torsion_map){MAP_SIZE - 1, values};
    maps[1] = (cp_torsion_map){MAP_SIZE, values + MAP_VALUES};
    return maps;
}

term_set random_set(rng *random, cp_bonded_kind kind, int group, int count) {
    static const int SIZES[KIND_COUNT][2] = {{2, 2}, {3, 2}, {4, 3}, {4, 6}, {8, 1}, {4, 1}};
    static const int STEPS[] = {0, 7, 2, 9, 7, 2, 9, 4};
    const int point_count = SIZES[kind][0], parameter_count = SIZES[kind][1];
    term_set set = {.points = test_alloc(count, point_count * sizeof(int)),
                    .parameters = test_alloc(count, parameter_count * sizeof(double)),
                    .global = FIRST_GLOBAL};
    for (int i = 0; i < count; i++) {
        const int first = random_below(random, SET_ATOMS - 10);
        for (int k = 0; k < point_count; k++)
            set.points[i * point_count + k] = first + STEPS[k];
        for (int k = 0; k < parameter_count; k++)
            set.parameters[i * parameter_count + k] = random_between(random, -3, 3);
        if (kind == CP_PERIODIC_TORSIONS || kind == CP_MAPPED_TORSIONS)
            set.parameters[i * parameter_count] = kind == CP_MAPPED_TORSIONS ? i % 2 : i % 11 - 3;
    }
    set.model = (cp_bonded_set){.kind = kind,
                                .group = group,
                                .term_count = count,
                                .point_count = point_count,
                                .parameter_count = parameter_count,
                                .points = set.points,
                                .parameters = set.parameters};
    if (kind == CP_MAPPED_TORSIONS) {
        set.model.map_count = 2;
        set.model.maps = random_maps(random);
    }
    const int node_count = sizeof NODES / sizeof *NODES;
    if (kind == CP_FORMULA_TERMS)
        set.model.formula = (cp_term_formula){
            {node_count, 0, NODES, NULL}, node_count - 1, 3, 1, 1, MEASURES, &BY_GLOBAL, &FIRST_GLOBAL};
    return set;
}

typedef struct {
    double length, angle, dihedral; /* of the first two, three and four atoms */
} chain;

static chain chain_of(const molecules *m, const int *atoms, int count) {
    double arms[3][3] = {{0}}, volume = 0;
    for (int k = 0; k < 3 && k + 1 < count; k++)
        for (int axis = 0; axis < 3; axis++)
            arms[k][axis] = m->positions[atoms[k + 1]][axis] - m->positions[atoms[k]][axis];
    const double *u = arms[0], *v = arms[1], *w = arms[2];
    for (int axis = 0; axis < 3; axis++)
        volume += u[axis] * (v[(axis + 1) % 3] * w[(axis + 2) % 3] - v[(axis + 2) % 3] * w[(axis + 1) % 3]);
    return (chain){sqrt(dot(u, u)), acos(-dot(u, v) / sqrt(dot(u, u) * dot(v, v))),
                   atan2(sqrt(dot(v, v)) * volume, dot(u, v) * dot(v, w) - dot(u, w) * dot(v, v))};
}

static double map_energy(cp_torsion_map map, double first, double second) {
    const double a = fmod(first / (2 * M_PI) + 1, 1) * map.size,
                 b = fmod(second / (2 * M_PI) + 1, 1) * map.size;
    const double *cell = map.coefficients + 16 * ((int)a + map.size * (int)b);
    double energy = 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            energy += cell[4 * i + j] * pow(a - floor(a), i) * pow(b - floor(b), j);
    return energy;
}

static double term_energy(const term_set *set, const molecules *m, const int *atoms, const double *p) {
    const chain own = chain_of(m, atoms, set->model.point_count);
    const double *first = m->positions[atoms[0]], *second = m->positions[atoms[1]];
    const double span[] = {first[0] - second[0], first[1] - second[1], first[2] - set->global};
    double sum = 0;
    switch (set->model.kind) {
    case CP_HARMONIC_BONDS:
        return p[1] / 2 * pow(own.length - p[0], 2);
    case CP_HARMONIC_ANGLES:
        return p[1] / 2 * pow(own.angle - p[0], 2);
    case CP_PERIODIC_TORSIONS:
        return p[2] * (1 + cos(p[0] * own.dihedral - p[1]));
    case CP_RB_TORSIONS:
        for (int k = 0; k < 6; k++)
            sum += p[k] * pow(cos(own.dihedral - M_PI), k);
        return sum;
    case CP_MAPPED_TORSIONS:
        return map_energy(set->model.maps[(int)p[0]], own.dihedral, chain_of(m, atoms + 4, 4).dihedral);
    default:
        return set->global * p[0] * dot(span, span) + first[2] * own.angle + sin(own.dihedral);
    }
}

double set_energy(const term_set *set, const molecules *m) {
    const cp_bonded_set *model = &set->model;
    double energy = 0;
    for (int i = 0; i < model->term_count; i++)
        energy += term_energy(set, m, set->points + i * model->point_count,
                              set->parameters + i * model->parameter_count);
    return energy;
}
