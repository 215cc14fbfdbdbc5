/* Refuses a custom model that the engine cannot evaluate. */
#include "model/custom.h"

#include "formula/operations.h"

#include <stdlib.h>

static cp_status check_counts(const cp_custom_model *m, cp_error *error) {
    REQUIRE(is_within(m->particle_count, 1, CP_MAX_ATOMS),
            "there are %d particles, but the limits are 1 and %d", m->particle_count, CP_MAX_ATOMS);
    REQUIRE(is_within(m->parameter_count, 0, CP_MAX_PARAMETERS),
            "a particle has %d parameters, but the limit is %d", m->parameter_count, CP_MAX_PARAMETERS);
    REQUIRE(is_within(m->exclusion_count, 0, CP_MAX_EXCEPTIONS),
            "there are %d exclusions, but the limit is %d", m->exclusion_count, CP_MAX_EXCEPTIONS);
    REQUIRE(m->global_count >= 0 && m->group_count >= 0,
            "a count of global parameters or groups is negative");
    REQUIRE((m->parameters || !m->parameter_count) && (m->exclusions || !m->exclusion_count) &&
                (m->global_defaults || !m->global_count) && (m->groups || !m->group_count),
            "an array of the model is NULL, but its count is not zero");
    return CP_OK;
}

static cp_status check_set(const int *atoms, int count, int group, int particle_count, cp_error *error) {
    REQUIRE(count == 0 || (count > 0 && atoms != NULL), "a set of interaction group %d is missing", group);
    for (int k = 0; k < count; k++)
        REQUIRE(is_within(atoms[k], k > 0 ? atoms[k - 1] + 1 : 0, particle_count - 1),
                "interaction group %d has an illegal particle index, %d, or is not in ascending order", group,
                atoms[k]);
    return CP_OK;
}

static cp_status check_many_body(const cp_custom_model *m, cp_error *error) {
    const cp_expression *expression = &m->expression;
    const cp_many_body *own = &m->many_body;
    REQUIRE(!m->use_switch && !m->long_range_correction && m->group_count == 0,
            "a many-body model has no switch, long-range correction or interaction group");
    REQUIRE(is_number_node(expression, own->summands[0]) && is_number_node(expression, own->summands[1]) &&
                is_number_node(expression, own->own_energy),
            "a summand or the own energy of a many-body model is not a node");
    enum { READS_INPUT = 1, READS_PARTNER = 2 };
    unsigned char *reads = NULL;
    TRY(ALLOCATE(error, reads, expression->node_count));
    for (int k = 0; k < expression->node_count; k++) {
        const cp_node *node = &expression->nodes[k];
        const bool is_second = node->operation == CP_OP_SECOND;
        if ((is_second || node->operation == CP_OP_FIRST) && node->index >= m->parameter_count)
            reads[k] = READS_INPUT;
        if (is_second || is_of_pair(node->operation))
            reads[k] |= READS_PARTNER;
        for (int argument = 0; argument < cp_operation_of(node->operation).arity && argument < 3; argument++)
            reads[k] |= reads[node->arguments[argument]];
    }
    const bool is_legal = !((reads[own->summands[0]] | reads[own->summands[1]]) & READS_INPUT) &&
                          !(reads[own->own_energy] & READS_PARTNER);
    free(reads);
    REQUIRE(is_legal, "a summand reads a sum or a position, or a particle's own energy reads a partner");
    return CP_OK;
}

static cp_status check_formula(const cp_custom_model *m, cp_error *error) {
    const int input_count = m->parameter_count + (m->many_body.is_used ? CP_INPUT_COUNT : 0);
    TRY(cp_expression_check(&m->expression, input_count, m->global_count, error));
    TRY(cp_check_roots(&m->expression, m->energy, m->derivatives, m->derivative_count, error));
    if (m->many_body.is_used)
        return check_many_body(m, error);
    for (int k = 0; k < m->expression.node_count; k++)
        REQUIRE(m->expression.nodes[k].operation != CP_OP_EXCLUDED,
                "node %d asks for an exclusion, as only a many-body model may", k);
    return CP_OK;
}

cp_status cp_custom_model_check(const cp_custom_model *model, cp_error *error) {
    TRY(check_counts(model, error));
    REQUIRE(is_within((int)model->method, CP_NO_CUTOFF, CP_CUTOFF_PERIODIC), "unknown nonbonded method %d",
            (int)model->method);
    if (model->method != CP_NO_CUTOFF)
        TRY(cp_check_cutoff(model->cutoff, error));
    if (is_switched(model))
        TRY(cp_check_switch(model->switch_distance, model->cutoff, error));
    TRY(check_formula(model, error));
    for (int k = 0; k < model->group_count; k++) {
        const cp_group *group = &model->groups[k];
        TRY(check_set(group->first, group->first_count, k, model->particle_count, error));
        TRY(check_set(group->second, group->second_count, k, model->particle_count, error));
    }
    return cp_check_pairs(exclusion_pairs(model), "exclusion", model->particle_count, error);
}
