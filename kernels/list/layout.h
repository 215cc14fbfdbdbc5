/* What the CPU and the list's kernels share. It follows atoms/layout.h. */
#ifndef CLUSTERPAIR_LIST_LAYOUT_H
#define CLUSTERPAIR_LIST_LAYOUT_H

#define LINKS_PER_TASK 8 /* exceptions that one work-item sums; an atom with more is split */

/* After the list's entries. */
typedef struct {
    Offset masks, rows;
} ListSections;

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
