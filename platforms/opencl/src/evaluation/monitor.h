/* The status words, which the kernels raise and the CPU reads while the device goes on working. */
#ifndef CLUSTERPAIR_EVALUATION_MONITOR_H
#define CLUSTERPAIR_EVALUATION_MONITOR_H

#include "device/pinned.h"

typedef struct {
    Buffer status;
    Queue queue;
    bool has_own_queue; /* so that no kernel waits behind the transfer */
    Pinned words;       /* each a cl_ulong */
} Monitor;

cp_status cp_monitor_create(const Queue *main_queue, bool has_own_queue, int list_count, Monitor *monitor);

/* Fetches the words as they are now in the main queue. `after` marks that for a queue of its own, and is
 * otherwise NULL. */
cp_status cp_monitor_request(Monitor *monitor, cl_event after);

#endif
