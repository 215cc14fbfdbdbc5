/* A force's excluded pairs by atom: each is linked from both of its atoms. */
#ifndef CLUSTERPAIR_LIST_LINKS_H
#define CLUSTERPAIR_LIST_LINKS_H

#include "device/buffer.h"
#include "kernels/atoms/layout.h"
#include "kernels/list/layout.h"
#include "model/check.h"

/* The starts are an int for each atom, and one more. A link is an int2: the other atom, and the pair's
 * number. A task is an int2: an atom, and the first of up to LINKS_PER_TASK of its links. */
typedef struct {
    int atom_count, task_count;
    int *starts; /* the CPU keeps these two only while the engine is assembled */
    cl_int2 *links;
    Buffer buffer;
    LinkSections sections;
} Links;

/* A pair of an atom with itself gets no link. */
cp_status cp_links_create(Pairs pairs, int atom_count, Links *links, cp_error *error);
cp_status cp_links_compare(const Links *first, const Links *second, bool *are_alike, cp_error *error);

/* With `parameter_bytes` of room for the pairs' parameters, it also makes the tasks. */
cp_status cp_links_upload(const Queue *queue, Links *links, size_t parameter_bytes);

void cp_links_free_cpu_copy(Links *links);

#endif
