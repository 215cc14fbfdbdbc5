#include "bonded/gradient.h"

#include "model/check.h"

enum { MAX_MEASURES = 1 << 16 };

static cp_status check_counts(const cp_bonded_set *set, cp_error *error) {
    const cp_term_formula *given = &set->formula;
    REQUIRE(is_within(given->measure_count, 0, MAX_MEASURES),
            "a term has %d distances and angles, but the limit is %d", given->measure_count, MAX_MEASURES);
    REQUIRE(given->global_count >= 0 && (given->global_defaults != NULL || given->global_count == 0) &&
                (given->measures != NULL || given->measure_count == 0),
            "the globals or the measures of a term's formula are missing");
    const int leaf_count = 3 * set->point_count + given->measure_count;
    TRY(cp_expression_check(&given->expression,
                            leaf_count > set->parameter_count ? leaf_count : set->parameter_count,
                            given->global_count, error));
    return cp_check_roots(&given->expression, given->energy, given->derivatives, given->derivative_count,
                          error);
}

static cp_status check_measure(const cp_term_formula *given, int number, int leaf, cp_error *error) {
    const cp_measure *measure = &given->measures[number];
    REQUIRE(is_within((int)measure->kind, CP_DISTANCE, CP_DIHEDRAL), "measure %d is of an unknown kind",
            number);
    for (int k = 0; k < 3 * (int)measure->kind; k++) {
        const int node = measure->places[k / 3][k % 3];
        REQUIRE(node < leaf && is_number_node(&given->expression, node), "measure %d has an illegal node, %d",
                number, node);
    }
    return CP_OK;
}

/* `variables` gets the expression's node for each index of CP_OP_GEOMETRY, or -1. */
static cp_status find_variables(const cp_bonded_set *set, int *variables, cp_error *error) {
    const cp_term_formula *given = &set->formula;
    const int coordinate_count = 3 * set->point_count, count = coordinate_count + given->measure_count;
    for (int index = 0; index < count; index++)
        variables[index] = -1;
    int last_measure = -1;
    for (int k = 0; k < given->expression.node_count; k++) {
        const cp_node *node = &given->expression.nodes[k];
        REQUIRE(!is_of_pair(node->operation) &&
                    (node->operation != CP_OP_TERM_PARAMETER || node->index < set->parameter_count),
                "node %d is no leaf of this term", k);
        if (node->operation != CP_OP_GEOMETRY)
            continue;
        const int measure = node->index - coordinate_count;
        REQUIRE(node->index < count && variables[node->index] < 0 && (measure < 0 || measure > last_measure),
                "node %d is an unknown coordinate or measure, or a repeated one, or out of order", k);
        variables[node->index] = k;
        if (measure >= 0)
            TRY(check_measure(given, last_measure = measure, k, error));
    }
    return CP_OK;
}

/* The energy, and then the places of the measures that have been passed, with the force on each. */
typedef struct {
    int count;
    int *roots, *pushes, *rates;
} Chain;

static int slope_by(Formula *f, const cp_expression *expression, const Chain *chain, int variable) {
    if (variable < 0)
        return cp_formula_constant(f, 0);
    cp_formula_differentiate_each(f, expression, chain->roots, chain->count, variable, chain->rates);
    int work = cp_formula_constant(f, 0);
    for (int k = 1; k < chain->count; k++)
        work = cp_formula_apply(f, CP_OP_ADD, work,
                                cp_formula_apply(f, CP_OP_MULTIPLY, chain->pushes[k], chain->rates[k]));
    return cp_formula_apply(f, CP_OP_SUBTRACT, chain->rates[0], work);
}

static void pass_measure(Formula *f, const cp_measure *measure, int first_push, Chain *chain) {
    for (int k = 0; k < 3 * (int)measure->kind; k++) {
        chain->roots[chain->count] = measure->places[k / 3][k % 3];
        chain->pushes[chain->count++] =
            cp_formula_intern(f, (cp_node){.operation = CP_OP_GEOMETRY, .index = first_push + k});
    }
}

cp_status cp_gradient_create(Pool *pool, const cp_bonded_set *set, Formula *f, Gradient *gradient,
                             cp_error *error) {
    const cp_term_formula *given = &set->formula;
    TRY(check_counts(set, error));
    const int coordinate_count = 3 * set->point_count, count = coordinate_count + given->measure_count;
    const int room = 1 + MEASURE_COORDINATES * given->measure_count;
    int *variables = NULL;
    *gradient = (Gradient){.coordinate_count = coordinate_count, .first_push = count};
    TRY(ALLOCATE_IN(pool, error, gradient->slopes, count + given->derivative_count));
    TRY(ALLOCATE_IN(pool, error, gradient->leaves, given->measure_count));
    TRY(ALLOCATE_IN(pool, error, variables, count + 3 * room));
    TRY(find_variables(set, variables, error));
    TRY(cp_formula_create(&given->expression, f, error));
    Chain chain = {1, variables + count, variables + count + room, variables + count + 2 * room};
    chain.roots[0] = given->energy;
    for (int index = count - 1; index >= 0; index--) {
        const int measure = index - coordinate_count, variable = variables[index];
        gradient->slopes[index] = slope_by(f, &given->expression, &chain, variable);
        if (measure >= 0)
            gradient->leaves[measure] = variable < 0 ? -1 : f->numbers[variable];
        if (measure >= 0 && variable >= 0)
            pass_measure(f, &given->measures[measure], count + MEASURE_COORDINATES * measure, &chain);
    }
    for (int k = 0; k < given->derivative_count; k++)
        gradient->slopes[count + k] = slope_by(f, &given->expression, &chain, given->derivatives[k].variable);
    return f->lacks_memory ? OUT_OF_MEMORY(error) : CP_OK;
}
