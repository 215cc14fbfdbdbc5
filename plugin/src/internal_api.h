/* Entry points for the Python package and the preload library. They are not public, and change freely. */
#ifndef CLUSTERPAIR_INTERNAL_API_H
#define CLUSTERPAIR_INTERNAL_API_H

#include "ClusterPairCWrapper.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Python can only own an object that OpenMM's bindings created, so it deserializes this and then assigns. */
OpenMM_ClusterPair_Status clusterpair_empty_force_xml(const char **xml);
OpenMM_ClusterPair_Status clusterpair_assign_force(OpenMM_ClusterPairForce *target,
                                                   const OpenMM_NonbondedForce *source);

/* Numbers the forces of `system` and then those of `spare`. In one step, `system` gets the ones that `order`
 * lists and `spare` gets the rest. */
OpenMM_ClusterPair_Status clusterpair_exchange_forces(OpenMM_System *system, OpenMM_System *spare, int count,
                                                      const int *order);

/* Backend::wrapKernel, for a KernelImpl and a ContextImpl. */
void *clusterpair_wrap_kernel(void *kernel, void *context, void (*on_first_evaluation)(void));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
