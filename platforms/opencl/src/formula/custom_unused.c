#include "formula/custom_unused.h"

#include "model/custom.h"

#include <math.h>
#include <stdlib.h>

/* What a NaN does to a node, from the least harm to the most. */
typedef enum {
    UNREAD,
    SOMETIMES_NAN, /* as a select chooses */
    ALWAYS_NAN,
    HIDDEN /* the node may be finite and wrong */
} Effect;

typedef struct {
    Effect effect;
    double value; /* NaN unless it is the same for all pairs */
} Trace;

/* The inputs of one kind: the globals, or the parameters of one of a pair's particles. */
typedef struct {
    cp_operation kind;
    const double *values;
    int count, suspect;
} Inputs;

static Effect worse(Effect a, Effect b) {
    return a > b ? a : b;
}

static Trace trace_select(Trace condition, Trace chosen, Trace otherwise) {
    if (!isnan(condition.value))
        return condition.value != 0 ? chosen : otherwise;
    const Effect effect = worse(chosen.effect, otherwise.effect);
    const bool depends = effect == ALWAYS_NAN && chosen.effect != otherwise.effect;
    return (Trace){condition.effect != UNREAD ? HIDDEN : depends ? SOMETIMES_NAN : effect, NAN};
}

static Trace trace_node(const cp_node *node, Inputs inputs, const Trace *traces) {
    const cp_operation operation = node->operation;
    const int arity = cp_operation_of(operation).arity;
    if (operation == inputs.kind && node->index < inputs.count) {
        const double value = inputs.values[node->index];
        return (Trace){node->index == inputs.suspect ? ALWAYS_NAN : UNREAD, isfinite(value) ? value : NAN};
    }
    if (arity == 0)
        return (Trace){UNREAD, operation == CP_OP_CONSTANT ? node->value : NAN};
    const Trace a = traces[node->arguments[0]], b = traces[node->arguments[arity > 1]];
    if (operation == CP_OP_SELECT)
        return trace_select(a, b, traces[node->arguments[2]]);
    /* Zero times NaN is NaN, so this holds only for a particle's value, which is replaced. */
    if (inputs.kind != CP_OP_GLOBAL && ((operation == CP_OP_MULTIPLY && (a.value == 0 || b.value == 0)) ||
                                        (operation == CP_OP_DIVIDE && a.value == 0)))
        return (Trace){UNREAD, 0};
    const Effect effect = worse(a.effect, b.effect);
    const bool is_known = !isnan(a.value) && !isnan(b.value) && operation != CP_OP_LOOK_UP;
    return (Trace){effect != UNREAD && hides_nan(operation) ? HIDDEN : effect,
                   is_known ? cp_operate(node, a.value, b.value, 0, NULL) : NAN};
}

static Effect effect_on(const cp_node *nodes, int root, Inputs inputs, Trace *traces) {
    for (int k = 0; k < root; k++)
        traces[k] = trace_node(&nodes[k], inputs, traces);
    return trace_node(&nodes[root], inputs, traces).effect;
}

cp_status cp_check_hidden_globals(const Formula *formula, int energy, const double *globals, int count,
                                  cp_error *error) {
    for (int k = 0; k < count; k++) {
        if (!isnan(globals[k]))
            continue;
        Trace *traces = NULL;
        TRY(ALLOCATE(error, traces, energy + 1));
        const Effect effect =
            effect_on(formula->nodes, energy, (Inputs){CP_OP_GLOBAL, globals, count, k}, traces);
        free(traces);
        REQUIRE(effect != HIDDEN, "global parameter %d of a custom force is NaN, and its energy reads it", k);
    }
    return CP_OK;
}

/* Whether a particle is the first of some pair, and the second of some pair. */
typedef struct {
    bool has_side[2];
    bool is_in_set[2]; /* these two are for the group at hand */
    int left_out[2];
} Roles;

/* A set whose atoms are NULL holds them all. The long-range correction counts the excluded pairs too. */
static void add_roles(const cp_custom_model *model, cp_group group, Roles *roles) {
    const int *sets[] = {group.first, group.second}, counts[] = {group.first_count, group.second_count};
    for (int side = 0; side < 2; side++) {
        for (int k = 0; k < counts[side]; k++) {
            Roles *own = &roles[sets[side] != NULL ? sets[side][k] : k];
            own->is_in_set[side] = true;
            own->left_out[side] = 0;
        }
    }
    for (int k = 0; k < model->exclusion_count && !corrects_tail(model); k++) {
        Roles *a = &roles[model->exclusions[k][0]], *b = &roles[model->exclusions[k][1]];
        for (int side = 0; side < 2 && a != b; side++) {
            a->left_out[side] += a->is_in_set[side] && b->is_in_set[!side];
            b->left_out[side] += b->is_in_set[side] && a->is_in_set[!side];
        }
    }
    for (int side = 0; side < 2; side++) {
        for (int k = 0; k < counts[side]; k++) {
            Roles *own = &roles[sets[side] != NULL ? sets[side][k] : k];
            own->has_side[side] |= own->left_out[side] + own->is_in_set[!side] < counts[!side];
        }
    }
    for (int side = 0; side < 2 && sets[side] != NULL; side++) {
        for (int k = 0; k < counts[side]; k++)
            roles[sets[side][k]].is_in_set[side] = false;
    }
}

/* Returns the place of a NaN that is needed, or -1. */
static long long drop(const cp_custom_model *model, const Roles *roles, double *parameters, int count,
                      Trace *traces) {
    int parts[MAX_ENERGY_PARTS];
    const int part_count = list_energy_parts(model, parts);
    for (int i = 0; i < count; i++) {
        double *own = parameters + (size_t)i * (size_t)model->parameter_count;
        for (int k = 0; k < model->parameter_count; k++) {
            if (isfinite(own[k]))
                continue;
            Effect effect = UNREAD;
            for (int side = 0; side < 2; side++) {
                const Inputs inputs = {side ? CP_OP_SECOND : CP_OP_FIRST, own, model->parameter_count, k};
                const bool takes_part = roles[i].has_side[side] || model->many_body.is_used;
                for (int part = 0; takes_part && part < part_count; part++)
                    effect = worse(effect, effect_on(model->expression.nodes, parts[part], inputs, traces));
            }
            if (effect >= ALWAYS_NAN && isnan(own[k]))
                return own + k - parameters;
            own[k] = effect == UNREAD ? 1 : own[k];
        }
    }
    return -1;
}

cp_status cp_custom_drop_unused(const cp_custom_model *model, int first, int count, double *parameters,
                                long long *needed, cp_error *error) {
    *needed = -1;
    bool are_finite = true;
    for (size_t k = 0; k < (size_t)count * (size_t)model->parameter_count; k++)
        are_finite &= isfinite(parameters[k]) != 0;
    if (are_finite)
        return CP_OK;
    Roles *roles = NULL;
    Trace *traces = NULL;
    TRY(ALLOCATE(error, roles, model->particle_count));
    const cp_status status = ALLOCATE(error, traces, model->expression.node_count);
    if (status == CP_OK) {
        if (model->group_count == 0)
            add_roles(model, (cp_group){model->particle_count, model->particle_count, NULL, NULL}, roles);
        for (int k = 0; k < model->group_count; k++) {
            if (model->groups[k].first_count > 0 && model->groups[k].second_count > 0)
                add_roles(model, model->groups[k], roles);
        }
        *needed = drop(model, roles + first, parameters, count, traces);
    }
    free(traces);
    free(roles);
    return status;
}
