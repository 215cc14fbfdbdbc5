/* Two look-ups of a pair at one place, as in a force with tables of both Lennard-Jones coefficients, are
 * twins. Their values are stored side by side, so that one load takes both. */
#ifndef CLUSTERPAIR_TERMS_TWINS_H
#define CLUSTERPAIR_TERMS_TWINS_H

#include "device/pool.h"
#include "formula/formula.h"

typedef struct {
    int nodes[2];     /* in rising order */
    int first, count; /* its rows in the store. One of zeros follows them, for a place that is nowhere */
} Twin;

/* A zeroed one is empty. */
typedef struct {
    Twin *items;
    int count, row_count;
} Twins;

/* Among the nodes that are marked. */
cp_status cp_twins_find(Pool *pool, const Formula *formula, const bool *is_marked, Twins *twins,
                        cp_error *error);
/* NULL if the node has none. */
const Twin *cp_twin_of(const Twins *twins, int node);
/* Fills zeroed rows from the formula's table. */
void cp_twins_pack(const Twins *twins, const Formula *formula, const double *table, double (*rows)[2]);

#endif
