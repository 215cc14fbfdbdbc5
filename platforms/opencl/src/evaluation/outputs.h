/* Making room for a pass's tallies, and reading its details from them. */
#ifndef CLUSTERPAIR_EVALUATION_OUTPUTS_H
#define CLUSTERPAIR_EVALUATION_OUTPUTS_H

#include "device/pass.h"

/* Starts a pass in which at most `capacity` rows are claimed. */
cp_status cp_outputs_start(Runtime *runtime, Outputs *outputs, unsigned want, int capacity);

/* Waits for a pass of TALLY_DETAILS, and adds its terms and virial to `result`. */
cp_status cp_outputs_add_details(const Queue *queue, const Outputs *outputs, cp_result *result);

#endif
