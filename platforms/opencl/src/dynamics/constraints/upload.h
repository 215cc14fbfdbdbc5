/* Puts a plan on the device, in one buffer with the step's status and workspace. */
#ifndef CLUSTERPAIR_DYNAMICS_CONSTRAINTS_UPLOAD_H
#define CLUSTERPAIR_DYNAMICS_CONSTRAINTS_UPLOAD_H

#include "device/buffer.h"
#include "dynamics/constraints/plan.h"

cp_status cp_plan_upload(const Queue *queue, const Plan *plan, Buffer *buffer, StepSections *sections);

#endif
