/* How the engine uses a device, from what that reports. docs/internals/portability.md has the reasons. */
#ifndef CLUSTERPAIR_DEVICE_CHOICES_H
#define CLUSTERPAIR_DEVICE_CHOICES_H

#include "device/device.h"

/* How a team's lanes exchange data; see team.cl. */
typedef struct {
    int size;
    bool uses_ptx, uses_wave, uses_subgroups;
} TeamKind;

cp_status cp_device_choose_team(const Device *device, cp_lanes lanes, TeamKind *team, cp_error *error);

const char *cp_team_name(TeamKind team);

/* A GPU's size in units of about 128 lanes, in which the tuning constants are given. */
int cp_device_units(const Device *device);

/* Narrow teams must be this much more numerous to fill a unit. */
static inline int teams_per_warp(TeamKind team) {
    return team.size < 32 ? 32 / team.size : 1;
}

/* The side queues write to one buffer at once, which OpenCL leaves to the driver. */
static inline bool has_tried_queues(const Device *device) {
    return !device->is_gpu || device->vendor == VENDOR_NVIDIA;
}

/* OpenCL 1.2 has no fence between work-groups. NVIDIA's PTX has one, and a CPU's memory needs none. */
static inline bool can_wait_in_launch(const Device *device, TeamKind team) {
    return team.uses_ptx ? device->has_ordered_atomics : !device->is_gpu && !team.uses_subgroups;
}

/* OpenCL lets a driver hold a command until a flush, and then finish it together with those behind it, as
 * ROCm does. NVIDIA's has been timed without. */
static inline bool may_hold_commands(const Device *device) {
    return device->is_gpu && device->vendor != VENDOR_NVIDIA;
}

/* Only NVIDIA's driver has been timed with helpers.h. */
static inline bool gains_from_helpers(const Device *device) {
    return device->is_gpu && device->vendor == VENDOR_NVIDIA;
}

static inline bool has_scarce_local_memory(const Device *device) {
    return device->is_gpu && device->vendor == VENDOR_AMD;
}

#endif
