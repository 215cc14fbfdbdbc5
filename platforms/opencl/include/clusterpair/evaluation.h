/* What a simulation's forces are, and what an evaluation of them takes. */
#ifndef CLUSTERPAIR_EVALUATION_H
#define CLUSTERPAIR_EVALUATION_H

#include "clusterpair/engine.h"

typedef struct {
    cp_force model;
    unsigned direct_groups, reciprocal_groups; /* a bit for the force group of each part, or 0 */
    bool has_offset_derivatives;               /* see cp_simulation_ask_offsets */
} cp_pair_force;

#define CP_ALL_FORCES (-1)

/* Pair forces by their numbers, and the force groups in which they count. */
typedef struct {
    const int *forces;
    int count;
    unsigned groups;
} cp_choice;

/* Where an evaluation reads and sums on one device, as in a cp_request. */
typedef struct {
    cl_mem positions, forces, energies, derivatives;
    int force_stride, energy_count, derivative_count;
} cp_buffers;

typedef struct {
    double potential; /* as far as it is in the buffers */
    double kinetic;
} cp_energies;

/* Where a run stands. */
typedef struct {
    double box[3][3]; /* as in a cp_request */
    long long step_count;
    long long evaluation_count; /* of those that have started */
} cp_moment;

typedef struct {
    unsigned want;   /* CP_WANT_FORCES, CP_WANT_ENERGY, both, or neither for the derivatives alone */
    unsigned groups; /* a bit for each force group */
} cp_evaluation;

/* Other values for all of a simulation's globals. In a state come those of the pair forces, by the forces'
 * numbers, and then those of the bonded sets, by theirs. */
typedef struct {
    int count, global_count;
    const double *globals; /* [count][global_count] */
    unsigned groups;       /* the force groups whose energy is wanted */
} cp_states;

#endif
