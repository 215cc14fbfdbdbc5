/* The exceptions by atom, on the device: each is linked from both of its atoms. */
#ifndef CLUSTERPAIR_LINKS_H
#define CLUSTERPAIR_LINKS_H

#include "buffer.h"

typedef struct {
    Buffer starts; /* int for each atom, and one more */
    Buffer links;  /* int2: the other atom, and the exception */
    Buffer tasks;  /* int2: an atom, and the first of up to LINKS_PER_TASK of its links */
    int task_count;
} Links;

cp_status cp_links_create(const Queue *queue, const cp_model *model, Links *links);
void cp_links_release(Runtime *runtime, Links *links);

#endif
