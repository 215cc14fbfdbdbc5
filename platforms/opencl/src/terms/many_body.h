/* A custom term that depends on each atom's sum over its partners. It takes three sweeps over the pairs,
 * which kernels/terms/many_body.cl describes. Whatever a model computes from one atom's sum, such as a Born
 * radius, is a part of that atom's values, and so needs no launch. */
#ifndef CLUSTERPAIR_TERMS_MANY_BODY_H
#define CLUSTERPAIR_TERMS_MANY_BODY_H

#include "terms/custom.h"

#include "kernels/terms/layout.h"

/* The term's roots are those of its functions. Each sweep has one for any pair, and then one for a far pair.
 */
enum { OWN_FUNCTION = 2 * SWEEP_COUNT, FUNCTION_COUNT };

/* A function's roots are those of custom.h, and then these further ones: for each atom a force and what is
 * added to its sum, and at last each atom's range. */
enum { ATOM_ROOTS = 4, ADDEND = 3, RANGES = 2 * ATOM_ROOTS };

/* Without the ranges. */
static inline int yield_size(const Custom *self) {
    return ROOT_DERIVATIVES + self->model.derivative_count + RANGES;
}

static inline int *function_at(const Custom *self, int number) {
    return self->roots + (size_t)number * (yield_size(self) + 2);
}

static inline int *further_roots(const Custom *self, int *function) {
    return function + ROOT_DERIVATIVES + self->model.derivative_count;
}

/* In many_body_source.c. */
cp_status cp_many_body_write_source(Pool *pool, Pool *scratch, Custom *self, cp_error *error);

#endif
