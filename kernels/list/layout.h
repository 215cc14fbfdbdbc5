/* What the CPU and the list's kernels share. It follows atoms/layout.h. */
#ifndef CLUSTERPAIR_LIST_LAYOUT_H
#define CLUSTERPAIR_LIST_LAYOUT_H

#define LINKS_PER_TASK 8 /* exceptions that one work-item sums; an atom with more is split */

/* After the list's entries. */
typedef struct {
    Offset masks, rows;
} ListSections;

/* Without a list, a row goes through *blocks*, which have a slot for each lane of a team:
 * at step 0 its own cluster's, and then those after it, half way round a ring. So it meets one of each two
 * blocks, and all rows are about as long.
 *
 * The entries are then only the steps that leave out some pair, ascending, and after each row's a NO_STEP. An
 * entry's mask has a byte of exclusions for each lane, and a row has only its start. */
#define NO_STEP 0x7fffffff

INLINE int count_steps(int own_block, int block_count) {
    return block_count / 2 + (block_count % 2 != 0 || own_block < block_count / 2);
}

/* After the start of each atom's links. */
typedef struct {
    Offset links, tasks, parameters;
} LinkSections;

typedef struct {
    SlotSections sections;
    ListSections list;
    Offset links, capacity;
    int atom_count, stride, periodic, first_cluster, list_number;
    REALS_FOLLOW;
    real radius;
} SearchScalars;

#endif
