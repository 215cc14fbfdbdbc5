/* A custom pair force: a term whose source is written from a formula. */
#ifndef CLUSTERPAIR_TERMS_CUSTOM_H
#define CLUSTERPAIR_TERMS_CUSTOM_H

#include "formula/formula.h"
#include "terms/blocks.h"
#include "terms/far_fit.h"
#include "terms/tail.h"
#include "terms/term.h"
#include "terms/twins.h"

/* The roots of the formula: the force on the first atom over the separation, the energy, and the derivatives.
 */
enum { ROOT_FORCE, ROOT_ENERGY, ROOT_DERIVATIVES };

/* A many-body term's formula also reads the slope of the energy by each atom's sum, and its far fit. */
enum { INPUT_SLOPE = CP_INPUT_COUNT, INPUT_FIT };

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
    FarFit far_fit; /* whose coefficients take a column after the parameters' */
} Custom;

static inline int column_count(const cp_custom_model *model) {
    return divide_up(model->parameter_count, 4);
}

/* Among the term's constants. It is even, as is their number, so that a row is aligned. */
static inline size_t place_of_twins(const Custom *custom) {
    return 2 * (size_t)divide_up(custom->uniform_count + custom->model.expression.table_size + 1, 2);
}

/* Takes a checked model. The runtime owns the term. */
cp_status cp_custom_create(Runtime *runtime, const cp_custom_model *model, Atoms *atoms, Term **created);

/* Each makes the formula of the term's model and its roots, and writes the source. */
cp_status cp_two_body_prepare(Pool *pool, Pool *scratch, Custom *self, cp_error *error);
cp_status cp_many_body_prepare(Runtime *runtime, Pool *scratch, Custom *self, Atoms *atoms);

/* An Interaction's force, from r dV/dr. */
static inline int force_from_slope(Formula *f, int slope) {
    return cp_formula_apply(f, CP_OP_DIVIDE, cp_formula_apply(f, CP_OP_NEGATE, slope, 0),
                            cp_formula_distance(f, 2));
}

#endif
