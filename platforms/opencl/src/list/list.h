/* A list of cluster pairs: a radius, exclusions and a row for each cluster. */
#ifndef CLUSTERPAIR_LIST_H
#define CLUSTERPAIR_LIST_H

#include "atoms/atoms.h"
#include "list/links.h"

typedef struct {
    double shortest_cutoff, longest_cutoff; /* of the forces that share it */
    Links *exclusions;                      /* the first of those owns them */
    size_t entry_count, capacity;
    long long growths;
    Buffer entries;
    ListSections sections;
} List;

cp_status cp_list_allocate(const Queue *queue, List *list, const Atoms *atoms, const cp_options *options);

/* In all_pairs.c. Where all pairs are visited, it holds only the exclusions, as kernels/list/layout.h
 * describes. */
cp_status cp_list_mask_all_pairs(const Queue *queue, List *list, const Atoms *atoms);

/* Takes the size that a search found, and makes room if it did not fit. */
cp_status cp_list_review(Runtime *runtime, List *list, const Atoms *atoms, size_t size);

/* Fills list `number` from new anchors. The kernel serves all lists, and is built on first use. */
cp_status cp_search(Queue *queue, Kernel *kernel, const List *list, int number, const Atoms *atoms,
                    const Pass *pass, cl_event *done);

#endif
