/* The exceptions by atom, on the device: each is linked from both of its atoms. */
#ifndef CLUSTERPAIR_LINKS_H
#define CLUSTERPAIR_LINKS_H

#include "buffer.h"

/* The starts are an int for each atom, and one more. A link is an int2: the other atom, and the exception.
 * A task is an int2: an atom, and the first of up to LINKS_PER_TASK of its links. */
typedef struct {
    Buffer buffer;
    LinkSections sections;
    int task_count;
} Links;

cp_status cp_links_create(const Queue *queue, const cp_model *model, Links *links);
void cp_links_release(Runtime *runtime, Links *links);

#endif
