/* The end of a pass. */
#ifndef CLUSTERPAIR_EVALUATION_COLLECT_H
#define CLUSTERPAIR_EVALUATION_COLLECT_H

#include "evaluation/bonded_launch.h"
#include "mesh/mesh.h"

#include "kernels/evaluation/layout.h"

/* Adds the pass's results to the request's buffers. */
cp_status cp_collect(cp_engine *engine);
/* After a begin for forces alone. If they are certain to be in the sums next in the main queue, and complete,
 * leaves it to the caller to add them. */
Delivery cp_collect_hand_over(cp_engine *engine);

/* The parts of cp_collect that a joint launch shares. */
#define NO_GATHERING ((Gathering){1, GROUP_SIZE, false})
void cp_collect_draft(const cp_engine *engine, Gathering gathering, Draft *draft);
CollectScalars cp_collect_scalars(const cp_engine *engine, Gathering gathering);

#endif
