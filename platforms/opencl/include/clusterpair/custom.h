/* The physics of one custom pair force, as data. docs/theory.md has the conventions. */
#ifndef CLUSTERPAIR_CUSTOM_H
#define CLUSTERPAIR_CUSTOM_H

#include "clusterpair/expression.h"
#include "clusterpair/model.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CP_MAX_PARAMETERS = 1024, CP_MAX_DERIVATIVES = 1024 };

/* Each set is in ascending order. A pair that is in both sets counts once, and one in two groups twice. */
typedef struct {
    int first_count, second_count;
    const int *first, *second;
} cp_group;

typedef struct {
    int variable; /* the node by which the energy is differentiated */
    int output;   /* its place among the request's derivatives */
} cp_derivative;

/* What a many-body model's expression may read of a particle, after its parameters. */
enum { CP_INPUT_SUM, CP_INPUT_X, CP_INPUT_Y, CP_INPUT_Z, CP_INPUT_COUNT };

/* In such a model, as in generalized Born, each particle has a sum over its partners, on which the energies
 * depend. Its exclusions act only through CP_OP_EXCLUDED. It has no switch, correction or group. */
typedef struct {
    bool is_used;
    int summands[2]; /* the nodes that a pair adds to its first and second sum; of parameters and r alone */
    int own_energy;  /* the node of what each particle adds by itself, as the first */
} cp_many_body;

typedef struct {
    cp_method method; /* one of the first three */
    double cutoff;
    bool use_switch, long_range_correction;
    double switch_distance;

    cp_expression expression;
    int energy; /* the node of a pair's */
    cp_many_body many_body;
    int derivative_count;
    const cp_derivative *derivatives;

    int particle_count, parameter_count;
    const double *parameters; /* particle by particle */
    int global_count;
    const double *global_defaults;

    int exclusion_count, group_count; /* without a group, all pairs count */
    const int (*exclusions)[2];
    const cp_group *groups;
} cp_custom_model;

/* Checks every setting, index and limit. */
cp_status cp_custom_model_check(const cp_custom_model *model, cp_error *error);

/* `parameters` are those of `count` particles of a checked model, from `first` on. Replaces each NaN or
 * infinity that no pair's energy depends on, at any distance. *needed is the place of a NaN that some pair
 * cannot do without, or -1. Any other NaN stays, and makes the energy NaN if a select chooses it. */
cp_status cp_custom_drop_unused(const cp_custom_model *model, int first, int count, double *parameters,
                                long long *needed, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
