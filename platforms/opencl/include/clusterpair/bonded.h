/* Bonded forces, as data. A set is the terms of one kind, each on a few points. Where the direction of a
 * force is undefined, because points coincide or lie in a line, that force is zero. */
#ifndef CLUSTERPAIR_BONDED_H
#define CLUSTERPAIR_BONDED_H

#include "clusterpair/custom.h"

/* With a term's points, and then its parameters in their order. */
typedef enum {
    CP_HARMONIC_BONDS,    /* 2; r0, k: k (r - r0)^2 / 2 */
    CP_HARMONIC_ANGLES,   /* 3; the same in the angle at the second point */
    CP_PERIODIC_TORSIONS, /* 4; n, phase, k: k (1 + cos(n phi - phase)) */
    CP_RB_TORSIONS,       /* 4; c0 to c5: the sum of ci cos(phi - pi)^i */
    CP_MAPPED_TORSIONS,   /* 8, for two dihedrals; the number of a map */
    CP_FORMULA_TERMS      /* any numbers of both */
} cp_bonded_kind;

/* A bicubic surface over two dihedrals from 0 to 2 pi, in size by size cells. The first dihedral varies
 * fastest. A cell's coefficient 4 i + j is that of a^i b^j, in the fractions of the way across it. */
typedef struct {
    int size;
    const double *coefficients;
} cp_torsion_map;

/* Each is the number of places that it is taken between. */
typedef enum { CP_DISTANCE = 2, CP_ANGLE, CP_DIHEDRAL } cp_measure_kind;

/* The places may be any function of the points, the parameters, the globals and earlier measures. */
typedef struct {
    cp_measure_kind kind;
    bool is_periodic; /* it takes the nearest image from each place to the next */
    int places[4][3]; /* nodes */
} cp_measure;

/* The leaves of a term's formula, beside constants and globals. */
#define CP_OP_TERM_PARAMETER CP_OP_FIRST
/* Index 3 p + axis is a coordinate of point p. The measures follow those of the last point. */
#define CP_OP_GEOMETRY CP_OP_SECOND

typedef struct {
    cp_expression expression;
    int energy; /* its node */
    int measure_count, derivative_count, global_count;
    const cp_measure *measures;
    const cp_derivative *derivatives;
    const double *global_defaults;
} cp_term_formula;

/* For a set that counts only as a part of a collective force, which says what its points are. */
#define CP_NO_GROUP (-1)

typedef struct {
    cp_bonded_kind kind;
    int group;        /* from 0 to 31, or CP_NO_GROUP */
    bool is_periodic; /* as for a measure; a formula heeds only its measures' own */
    int term_count, point_count, parameter_count;
    const int *points;        /* atoms, term by term */
    const double *parameters; /* term by term */

    int map_count; /* for CP_MAPPED_TORSIONS */
    const cp_torsion_map *maps;
    cp_term_formula formula; /* for CP_FORMULA_TERMS */
} cp_bonded_set;

#endif
