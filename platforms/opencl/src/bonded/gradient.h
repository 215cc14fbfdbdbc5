/* The derivatives of a term's formula. The chain rule runs back through the measures: the energy's slope by
 * each gives forces on its places, which are leaves of the formula again. */
#ifndef CLUSTERPAIR_BONDED_GRADIENT_H
#define CLUSTERPAIR_BONDED_GRADIENT_H

#include "clusterpair/bonded.h"
#include "device/pool.h"
#include "formula/formula.h"

enum { MEASURE_COORDINATES = 12 };

/* All are nodes of the formula. */
typedef struct {
    int coordinate_count;
    /* The index of CP_OP_GEOMETRY from which each measure has MEASURE_COORDINATES forces. */
    int first_push;
    int *slopes; /* by each coordinate, then each measure, then the variable of each derivative */
    int *leaves; /* of each measure, or -1 if the expression has none */
} Gradient;

/* Checks the set's formula, and makes `formula` from it. Free that after a failure too. */
cp_status cp_gradient_create(Pool *pool, const cp_bonded_set *set, Formula *formula, Gradient *gradient,
                             cp_error *error);

#endif
