/* The pair kernel. One launch takes a bundle: the rows of one list for some terms, their exceptions, and the
 * interaction groups of other terms. */
#ifndef CLUSTERPAIR_PAIRS_H
#define CLUSTERPAIR_PAIRS_H

#include "device/draft.h"
#include "device/variants.h"
#include "list/list.h"
#include "terms/nonbonded.h"

#include "kernels/pairs/layout.h"

/* Where a term's jobs are among the groups' words; see groups.h. */
typedef struct {
    int first_word, count;
} GroupJobs;

/* Compared by its bytes, so it has no padding. */
typedef struct {
    const List *list;           /* NULL without rows */
    const Nonbonded *nonbonded; /* or NULL; its own term is the first row term, unless that is idle */
    const Term *row_terms[MAX_ROW_TERMS], *group_terms[MAX_GROUP_TERMS];
    GroupJobs group_jobs[MAX_GROUP_TERMS];
    int row_term_count, group_term_count;
    int revision, variant;
    int sweep; /* any but the energy's has one term */
    int derivative_count;
} Bundle;

/* One variant for each kind of tally, one that records its pairs, and one for the pressure. */
enum { RECORDING_VARIANT = TALLY_DETAILS + 1, PRESSURE_VARIANT };

/* A count, then the atom pairs. */
typedef struct {
    Buffer buffer;
    size_t capacity;
} Recording;

typedef struct {
    const Atoms *atoms;
    const Buffer *constants, *groups;
    bool is_split, takes_exceptions;
    int row_jobs, split_bits; /* the jobs of a row, which with a list are 2^split_bits */
    Variant *variants;        /* by their bundles */
} PairKernels;

PairKernels cp_pairs_plan(const Runtime *runtime, const Atoms *atoms, const Buffer *constants,
                          const Buffer *groups, const cp_options *options);

int cp_pairs_max_rows(const Runtime *runtime, const PairKernels *pairs, const Bundle *bundle);

/* `recording` is NULL except to list the pairs. */
cp_status cp_pairs_enqueue(Queue *queue, PairKernels *pairs, Bundle bundle, const Pass *pass,
                           const Recording *recording);

/* One launch's jobs, each for a team. */
typedef struct {
    Bundle bundle; /* with the pass's variant */
    PairScalars scalars;
    int job_count;
    bool reads_positions; /* in a further role */
} PairWork;

/* The two halves of cp_pairs_enqueue, for a kernel with further roles. The first claims the rows of the
 * tallies. The second launches a kernel whose parameters are those of `pairs` up to the tallies, and then
 * those of `more`. */
PairWork cp_pairs_plan_work(const Runtime *runtime, const PairKernels *pairs, Bundle bundle, const Pass *pass,
                            const Recording *recording);
cp_status cp_pairs_launch(Queue *queue, const Kernel *kernel, int groups, const PairKernels *pairs,
                          const PairWork *work, const Pass *pass, const Argument *more);

static inline bool is_lennard_jones(const Bundle *bundle, const Term *term) {
    return bundle->nonbonded != NULL && term == &bundle->nonbonded->term;
}

static inline bool has_custom_rows(const Bundle *bundle) {
    return bundle->row_term_count > is_lennard_jones(bundle, bundle->row_terms[0]);
}

/* A lone term with a point column of its own drops its inert atoms while it prunes. */
static inline bool points_tell_inert(const Bundle *bundle) {
    return bundle->nonbonded == NULL && bundle->row_term_count == 1 && bundle->row_terms[0]->points >= 0;
}

/* Whether it does all that a refresh would, if the parameters are the same and the sums are clear. A small
 * solute's step is then a launch shorter; see all_pairs.cl. */
static inline bool renews_slots(const Atoms *atoms, const Bundle *bundle) {
    return bundle->sweep == SWEEP_SUMS && !has_lists(atoms);
}

/* In program.c. */
void cp_pairs_draft(const PairKernels *pairs, const Bundle *bundle, Draft *draft);

#endif
