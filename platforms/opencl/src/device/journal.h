/* Launches that were queued before the CPU knew whether the device had halted, kept to be made again. */
#ifndef CLUSTERPAIR_DEVICE_JOURNAL_H
#define CLUSTERPAIR_DEVICE_JOURNAL_H

#include "device/launch.h"

/* A place in it is a count of bytes from its start. */
struct Journal {
    /* Waits until it is known how far the device has got, and makes up for a halt. */
    cp_status (*catch_up)(void *owner, cp_error *error);
    void *owner;
    unsigned char *records; /* the queue's runtime owns them */
    size_t end, capacity;
};

/* For a kernel that does nothing if is_halted(). Any other launch or transfer catches up first. */
cp_status cp_launch_ahead(Queue *queue, const Kernel *kernel, int groups, const Argument *arguments);
#define LAUNCH_AHEAD(queue, kernel, groups, ...)                                                             \
    cp_launch_ahead(queue, kernel, groups, (const Argument[]){__VA_ARGS__, {0}})

/* Makes the launches between two places again, in a queue that has no journal at present. */
cp_status cp_journal_replay(const Journal *journal, Queue *queue, size_t start, size_t end);
/* Forgets those before a place, which becomes the start. */
void cp_journal_drop(Journal *journal, size_t place);

#endif
