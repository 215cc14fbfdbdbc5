/* Direct space: the pair kernel, which also takes the exceptions. */
#ifndef CLUSTERPAIR_DIRECT_H
#define CLUSTERPAIR_DIRECT_H

#include "flavour.h"
#include "pair_list.h"

/* One variant for each kind of tally, and one that records its pairs. */
enum { RECORDING_VARIANT = TALLY_DETAILS + 1, VARIANT_COUNT };

/* Where the recording variant leaves its atom pairs. */
typedef struct {
    Buffer pairs, count;
    size_t capacity;
} Recording;

typedef struct {
    Flavour flavour;
    Buffer coulomb_table;
    bool is_split;
    int task_count, split_bits;        /* a row makes 2^split_bits jobs */
    Kernel variants[2][VARIANT_COUNT]; /* an update can add the r^-4 term */
} Direct;

cp_status cp_direct_create(const Queue *queue, const cp_model *model, const cp_options *options,
                           const PairList *list, const Links *links, Direct *direct);
void cp_direct_release(Runtime *runtime, Direct *direct);

int cp_direct_max_rows(const Runtime *runtime, const Direct *direct, const PairList *list);

/* `recording` is NULL except to list the pairs. */
cp_status cp_direct_enqueue(Queue *queue, Direct *direct, const PairList *list, const Pass *pass,
                            const Recording *recording);

#endif
