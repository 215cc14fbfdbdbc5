/* The status words, which the kernels raise and the host reads while the device goes on working. */
#ifndef CLUSTERPAIR_MONITOR_H
#define CLUSTERPAIR_MONITOR_H

#include "buffer.h"

typedef struct {
    Buffer status;
    Queue queue;
    bool has_own_queue; /* so that no kernel waits behind the transfer */
    cl_mem pinned;
    cl_ulong *words;
    cl_event arrival;
} Monitor;

cp_status cp_monitor_create(const Queue *main_queue, bool has_own_queue, Monitor *monitor);
void cp_monitor_release(Runtime *runtime, Monitor *monitor);

/* Starts to read the words as they are now in the main queue. With a queue of its own, `after` marks that. */
cp_status cp_monitor_request(Monitor *monitor, cl_event after);

/* After this, monitor->words are those requested. */
cp_status cp_monitor_wait(Monitor *monitor);

#endif
