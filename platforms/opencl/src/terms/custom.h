/* A custom pair force: a term whose source is written from a formula. */
#ifndef CLUSTERPAIR_TERMS_CUSTOM_H
#define CLUSTERPAIR_TERMS_CUSTOM_H

#include "formula/formula.h"
#include "terms/blocks.h"
#include "terms/tail.h"
#include "terms/term.h"
#include "terms/twins.h"

/* The roots of the formula: the force on the first atom over the separation, the energy, and the derivatives.
 */
enum { ROOT_FORCE, ROOT_ENERGY, ROOT_DERIVATIVES };

typedef struct {
    Term term;
    cp_custom_model model; /* a copy, which follows the updates */
    Formula formula;
    int *roots, root_count;
    int inert_parameter; /* or -1 */

    /* What depends on the globals alone is computed on the CPU. The term's constants are these, then the
     * table and a zero, then the twins' rows. */
    int *uniforms, uniform_count;
    Twins twins;
    double *values; /* of those nodes, by their numbers */
    double *globals;
    double *uniform_values;
    bool globals_apply, table_is_stale;
    uint64_t table_version;

    Text source;
    Blocks stale_particles;
    Tail tail;
} Custom;

/* Among the term's constants. It is even, as is their number, so that a row is aligned. */
static inline size_t place_of_twins(const Custom *custom) {
    return 2 * (size_t)divide_up(custom->uniform_count + custom->model.expression.table_size + 1, 2);
}

/* Takes a checked model. The runtime owns the term. */
cp_status cp_custom_create(Runtime *runtime, const cp_custom_model *model, Atoms *atoms, Term **created);

/* In custom_source.c: chooses the uniforms and the twins, and writes the source. */
cp_status cp_custom_write_source(Pool *pool, Custom *custom, cp_error *error);

#endif
