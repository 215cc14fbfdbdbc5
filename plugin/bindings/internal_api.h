/* Entry points for the Python package and the preload library. They are not public, and change freely. */
#ifndef CLUSTERPAIR_INTERNAL_API_H
#define CLUSTERPAIR_INTERNAL_API_H

#include "ClusterPairCWrapper.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Python can only own an object that OpenMM's bindings created, so it deserializes this and then assigns. */
OpenMM_ClusterPair_Status clusterpair_empty_force_xml(const char **xml);
OpenMM_ClusterPair_Status clusterpair_assign_force(OpenMM_ClusterPairForce *target,
                                                   const OpenMM_NonbondedForce *source);

/* A line for each option, with tabs between its name, its setter's argument, its help, its kind and the names
 * of its choices, which count from 0. */
OpenMM_ClusterPair_Status clusterpair_list_options(const char **text);

/* For EnergyTermsReporter: the CP_TERM_COUNT terms, the virial's rows, and the custom energy. `count`
 * includes that only if there is a custom force. `force` may be NULL. */
OpenMM_ClusterPair_Status clusterpair_report_terms(OpenMM_Context *context, const OpenMM_Force *force,
                                                   double *values, int *count);

/* The functions of Conversion.h. `appended_counts` has an element for each force. */
OpenMM_ClusterPair_Status clusterpair_accelerate(OpenMM_System *system);
OpenMM_ClusterPair_Status clusterpair_restore(OpenMM_System *system, int *appended_counts);

/* Ensemble::step with all its arguments, and getStepsTaken. */
OpenMM_ClusterPair_Status clusterpair_ensemble_step(OpenMM_ClusterPairEnsemble *target, int steps,
                                                    const OpenMM_Boolean *resting, bool (*should_stop)(void));
int clusterpair_ensemble_steps_taken(const OpenMM_ClusterPairEnsemble *target);

/* Replicas.h, for one Context, which must outlast all calls but the last. Texts are empty for "none". */
typedef struct clusterpair_replicas clusterpair_replicas;
OpenMM_ClusterPair_Status clusterpair_why_no_replicas(OpenMM_Context *context, int stepping,
                                                      const char **reason);
OpenMM_ClusterPair_Status clusterpair_replicas_create(OpenMM_Context *context, int count,
                                                      clusterpair_replicas **result);
OpenMM_ClusterPair_Status clusterpair_replicas_load(clusterpair_replicas *target, int replica, int stepping);
OpenMM_ClusterPair_Status clusterpair_replicas_step(clusterpair_replicas *target, int steps);
OpenMM_ClusterPair_Status clusterpair_replicas_failure(clusterpair_replicas *target, int replica,
                                                       const char **message);
OpenMM_ClusterPair_Status clusterpair_replicas_store(clusterpair_replicas *target, int replica);
/* As OpenMM_ClusterPairEnsemble_getEnergies, over the Context's present parameters. */
OpenMM_ClusterPair_Status clusterpair_replicas_energies(clusterpair_replicas *target, int state_count,
                                                        const int *sizes, const char *const *names,
                                                        const double *values, int groups, double *energies);
void clusterpair_replicas_destroy(clusterpair_replicas *target);

/* The handler returns false to make the warning an error. */
void clusterpair_set_warning_handler(bool (*handler)(const char *text));

/* Backend::wrapKernel, for a KernelImpl and a ContextImpl. */
void *clusterpair_wrap_kernel(void *kernel, void *context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
