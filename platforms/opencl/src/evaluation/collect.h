/* The end of a pass. */
#ifndef CLUSTERPAIR_EVALUATION_COLLECT_H
#define CLUSTERPAIR_EVALUATION_COLLECT_H

#include "evaluation/bonded_launch.h"

/* Adds the pass's results to the request's buffers. */
cp_status cp_collect(cp_engine *engine);
/* After a begin for forces alone. If they are certain to be in the sums next in the main queue, and complete,
 * leaves it to the caller to add them. */
Delivery cp_collect_hand_over(cp_engine *engine);

#endif
