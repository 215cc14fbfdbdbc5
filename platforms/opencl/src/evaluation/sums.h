/* A simulation's share of one device, and the sums in the host's buffers there. */
#ifndef CLUSTERPAIR_EVALUATION_SUMS_H
#define CLUSTERPAIR_EVALUATION_SUMS_H

#include "clusterpair/evaluation.h"
#include "device/buffer.h"

typedef struct {
    Runtime runtime; /* of all the simulation's parts but the engines */
    cp_host host;    /* with the simulation's own state */
    cp_buffers buffers;
} DeviceShare;

cp_status cp_sums_clear(DeviceShare *device, unsigned want, cp_error *error);

/* Both wait for the device, and add to the caller's sums. The second leaves zeros behind. */
cp_status cp_sums_read_energy(DeviceShare *device, double *energy, cp_error *error);
cp_status cp_sums_take_derivatives(DeviceShare *device, double *derivatives, cp_error *error);

#endif
