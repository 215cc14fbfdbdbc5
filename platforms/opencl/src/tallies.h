/* The rows in which work-groups leave their energies and virials; see sums.cl. */
#ifndef CLUSTERPAIR_TALLIES_H
#define CLUSTERPAIR_TALLIES_H

#include "buffer.h"

typedef struct {
    Buffer rows;
    int kind; /* TALLY_NOTHING, TALLY_ENERGY or TALLY_DETAILS */
    int row_count;
    int direct_rows; /* these come first, and the reciprocal ones follow */
} Tallies;

/* Starts a pass in which at most `capacity` rows are claimed. */
cp_status cp_tallies_start(Runtime *runtime, Tallies *tallies, int kind, int capacity);

/* Returns the first of `count` new rows. */
static inline int cp_tallies_claim(Tallies *tallies, int count) {
    tallies->row_count += count;
    return tallies->row_count - count;
}

/* Waits for a pass of TALLY_DETAILS, and adds its terms and virial to `result`. */
cp_status cp_tallies_add_details(const Queue *queue, const Tallies *tallies, cp_result *result);

#endif
