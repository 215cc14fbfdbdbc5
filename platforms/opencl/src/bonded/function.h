/* What all the terms of a set share: the source of their function, and the numbers that it reads. */
#ifndef CLUSTERPAIR_BONDED_FUNCTION_H
#define CLUSTERPAIR_BONDED_FUNCTION_H

#include "clusterpair/bonded.h"
#include "device/pool.h"
#include "device/text.h"
#include "formula/formula.h"

typedef struct {
    /* The statements, which hold no count of terms and few constants, so that sets can share them. */
    Text body;
    int derivative_count; /* one more than the last output that it adds to */
    double *table;        /* TermData's */
    int table_size;

    Formula formula; /* these are empty for a built-in kind */
    int energy;
    int *uniforms; /* the nodes that the CPU computes, for TermData's */
    int uniform_count;
    double *values; /* of each node */

    /* What it was made from, but for the defaults and the derivatives. The values are those of the table. */
    cp_torsion_map *given_maps;
    cp_term_formula given_formula;

    Pool memory;
} TermFunction;

/* In formula_terms.c. Checks the set's formula, and fills a zeroed function from it. */
cp_status cp_formula_terms_create(const cp_bonded_set *set, TermFunction *function, cp_error *error);

#endif
