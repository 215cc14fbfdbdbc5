/* The pair forces' turns in a plan of states. Each family waits once, for the verdict on its lists. */
#ifndef CLUSTERPAIR_QUERIES_STATE_PAIRS_H
#define CLUSTERPAIR_QUERIES_STATE_PAIRS_H

#include "queries/state_plan.h"

typedef struct {
    const StatePlan *plan;
    PairForces *pairs;
    const cp_moment *moment;
    const Buffer *cells;
    struct KnownTails *known_tails;
} PairTurns;

cp_status cp_take_pair_turns(const PairTurns *job, cp_error *error);

#endif
