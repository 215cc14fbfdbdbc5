/* Two lists of groups, checked, with their atoms at their places in the host's order. */
#ifndef CLUSTERPAIR_QUERIES_GROUPING_H
#define CLUSTERPAIR_QUERIES_GROUPING_H

#include "clusterpair/queries.h"
#include "device/pool.h"

typedef struct {
    int atom;      /* its place */
    int groups[2]; /* in each list, or -1 */
} Member;

struct cp_grouping {
    Pool memory;
    int group_counts[2], atom_counts[2]; /* of each list */
    int *sizes[2], *atoms[2];            /* as they were given */
    int *twins[2];                       /* for each group, the same in the other list, or -1 */
    int place_count, member_count;
    long long order;
    Member *members; /* in ascending order */
};

#endif
