/* A force's interaction groups, cut into pairs of sets that are either disjoint or the same. */
#ifndef CLUSTERPAIR_MODEL_SET_PAIRS_H
#define CLUSTERPAIR_MODEL_SET_PAIRS_H

#include "clusterpair/custom.h"
#include "device/pool.h"

typedef struct {
    const int *atoms; /* ascending */
    int count;
} AtomSet;

/* A pair's first particle is from the first set, or within one set the lower. */
typedef struct {
    AtomSet first, second;
} SetPair;

typedef struct {
    SetPair *items;
    int count;
} SetPairs;

static inline bool is_one_set(SetPair sets) {
    return sets.first.atoms == sets.second.atoms;
}

cp_status cp_set_pairs_create(Pool *pool, const cp_custom_model *model, SetPairs *set_pairs, cp_error *error);

int cp_compare_ints(const void *first, const void *second);

#endif
