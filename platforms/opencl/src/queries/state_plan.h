/* Which forces to evaluate in which states, so that none is evaluated twice at the same globals. It needs no
 * device. */
#ifndef CLUSTERPAIR_QUERIES_STATE_PLAN_H
#define CLUSTERPAIR_QUERIES_STATE_PLAN_H

#include "evaluation/bonded_launch.h"
#include "evaluation/pair_forces.h"

/* One evaluation of a party. Each of its work-groups leaves a share of the energy in a cell on the device. */
typedef struct {
    int state; /* the first that it serves */
    int first_cell;
    double energy; /* the CPU's share, until the cells are added */
} Turn;

enum { BONDED_PARTY = -1 };

/* Forces that one evaluation can take together, and that tell the same states apart. */
typedef struct {
    int family; /* of its pair forces, or BONDED_PARTY */
    int *forces, force_count;
    Omissions omitted; /* from its bonded launch */
    Turn *turns;
    int *turn_of_state;
    int turn_count, cell_count; /* the second is for each turn */
} Party;

typedef struct {
    cp_states states;
    int *starts; /* of each pair force's globals in a state, and then of each bonded set's */
    Party *parties;
    int party_count, cell_count;
} StatePlan;

/* The bonded terms must be laid, and the plan must have its states, which this checks. The pool owns the
 * rest. */
cp_status cp_state_plan(Pool *pool, const PairForces *pairs, const BondedLaunch *terms, StatePlan *plan,
                        cp_error *error);

/* `owner` counts the pair forces, and then the bonded sets. */
static inline const double *globals_in(const StatePlan *plan, int state, int owner) {
    return plan->states.globals + (size_t)state * plan->states.global_count + plan->starts[owner];
}

#endif
