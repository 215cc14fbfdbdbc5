/* Which queue takes a pass's pairs and which its meshes, and in what order. */
#ifndef CLUSTERPAIR_EVALUATION_QUEUES_H
#define CLUSTERPAIR_EVALUATION_QUEUES_H

#include "clusterpair/evaluation.h"

/* Also makes the monitor. */
cp_status cp_create_side_queues(cp_engine *engine);

/* The first follows the lists. It may leave the pairs, or everything, to the second, which comes in the
 * finish. */
cp_status cp_enqueue_forces(cp_engine *engine);
cp_status cp_enqueue_owed_forces(cp_engine *engine);

#endif
