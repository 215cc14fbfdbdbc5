/* The C API of ClusterPairForce, for use with OpenMM's C wrapper. ClusterPairForce.h documents the methods.
 * An OpenMM_ClusterPairForce * may be cast to OpenMM_NonbondedForce * or OpenMM_Force * for the inherited
 * ones.
 *
 * No exception leaves these functions. Each returns a status, and a failed one writes no result. */
#ifndef OPENMM_CLUSTERPAIR_CWRAPPER_H_
#define OPENMM_CLUSTERPAIR_CWRAPPER_H_

#include "OpenMMCWrapper.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct OpenMM_ClusterPairForce_struct OpenMM_ClusterPairForce;
typedef struct OpenMM_ClusterPairEnsemble_struct OpenMM_ClusterPairEnsemble;

typedef enum { OpenMM_ClusterPair_Success, OpenMM_ClusterPair_Failure } OpenMM_ClusterPair_Status;

/* CutoffElectrostatics */
enum { OpenMM_ClusterPairForce_ReactionField, OpenMM_ClusterPairForce_PlainCutoff };
/* EwaldEvaluation */
enum { OpenMM_ClusterPairForce_Analytical, OpenMM_ClusterPairForce_Tabulated };
/* CoulombModifier and LJModifier */
enum {
    OpenMM_ClusterPairForce_DefaultModifier,
    OpenMM_ClusterPairForce_NoModifier,
    OpenMM_ClusterPairForce_PotentialShift,
    OpenMM_ClusterPairForce_PotentialSwitch,
    OpenMM_ClusterPairForce_ForceSwitch,
    OpenMM_ClusterPairForce_CharmmForceSwitch
};
/* CombinationRule */
enum {
    OpenMM_ClusterPairForce_LorentzBerthelot,
    OpenMM_ClusterPairForce_Geometric,
    OpenMM_ClusterPairForce_TypeTable
};
/* LJPMEGridRule */
enum { OpenMM_ClusterPairForce_GeometricGrid, OpenMM_ClusterPairForce_LorentzBerthelotGrid };
/* Indices of the energy terms */
enum {
    OpenMM_ClusterPairForce_LennardJonesTerm,
    OpenMM_ClusterPairForce_CoulombTerm,
    OpenMM_ClusterPairForce_LennardJones14Term,
    OpenMM_ClusterPairForce_Coulomb14Term,
    OpenMM_ClusterPairForce_CoulombReciprocalTerm,
    OpenMM_ClusterPairForce_LennardJonesReciprocalTerm,
    OpenMM_ClusterPairForce_DispersionCorrectionTerm,
    OpenMM_ClusterPairForce_NumEnergyTerms
};
/* The terms of a whole Context end with the energy of its CustomNonbondedForces and implicit solvent. */
enum {
    OpenMM_ClusterPair_CustomTerm = OpenMM_ClusterPairForce_NumEnergyTerms,
    OpenMM_ClusterPair_NumEnergyTerms
};

/* The message of this thread's last failure. */
const char *OpenMM_ClusterPair_getLastError(void);
const char *OpenMM_ClusterPair_getVersion(void);

/* Needed only where the plugin is not in a directory that OpenMM loads. Call it after loading the platforms.
 */
OpenMM_ClusterPair_Status OpenMM_ClusterPair_register(void);

/* ClusterPair.h documents the next six. */
OpenMM_ClusterPair_Status OpenMM_ClusterPair_enable(OpenMM_Boolean redirect);
OpenMM_ClusterPair_Status OpenMM_ClusterPair_disable(void);

/* The JSON text stays valid until this thread describes again. */
OpenMM_ClusterPair_Status OpenMM_ClusterPair_describe(OpenMM_Context *context, const char **json);
OpenMM_ClusterPair_Status OpenMM_ClusterPair_describeEverything(OpenMM_Context *context, const char **json);

/* `force` may be NULL. */
OpenMM_ClusterPair_Status OpenMM_ClusterPair_getVirial(OpenMM_Context *context, const OpenMM_Force *force,
                                                       double virial[3][3]);
OpenMM_ClusterPair_Status OpenMM_ClusterPair_getEnergyTerms(OpenMM_Context *context,
                                                            const OpenMM_Force *force,
                                                            double terms[OpenMM_ClusterPair_NumEnergyTerms]);

/* As in ClusterPair.h. A list of groups is each group's size, and all their atoms in a row. `energies` gets
 * [3][firstCount][secondCount]: Coulomb, Lennard-Jones and custom. */
OpenMM_ClusterPair_Status OpenMM_ClusterPair_getInteractionEnergies(
    OpenMM_Context *context, int firstCount, const int *firstSizes, const int *firstAtoms, int secondCount,
    const int *secondSizes, const int *secondAtoms, OpenMM_Boolean reciprocal, double *energies);
OpenMM_ClusterPair_Status OpenMM_ClusterPair_getPressureTensor(OpenMM_Context *context,
                                                               OpenMM_Boolean centerOfMass,
                                                               double pressure[3][3]);

/* ClusterPairEnsemble.h documents these. The Ensemble does not own the Contexts. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairEnsemble_create(int count, OpenMM_Context *const *members,
                                                            OpenMM_ClusterPairEnsemble **result);
/* Accepts NULL. */
void OpenMM_ClusterPairEnsemble_destroy(OpenMM_ClusterPairEnsemble *target);
/* `resting` is NULL, or has a value for each member. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairEnsemble_step(OpenMM_ClusterPairEnsemble *target, int steps,
                                                          const OpenMM_Boolean *resting);
/* The message stays valid until the next step. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairEnsemble_getFailure(const OpenMM_ClusterPairEnsemble *target,
                                                                int member, const char **message);
/* State k has `sizes[k]` parameters, and `names` and `values` list those of all the states in a row. Fills
 * energies[member][state]. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairEnsemble_getEnergies(OpenMM_ClusterPairEnsemble *target,
                                                                 int stateCount, const int *sizes,
                                                                 const char *const *names,
                                                                 const double *values, int groups,
                                                                 double *energies);
/* A JSON array with each member's `batch`, or null, and `reason`. It stays valid until this thread describes
 * again. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairEnsemble_describe(OpenMM_ClusterPairEnsemble *target,
                                                              const char **json);

OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_create(OpenMM_ClusterPairForce **result);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_createCopy(const OpenMM_NonbondedForce *source,
                                                             OpenMM_ClusterPairForce **result);
/* Not for a force that a System owns. Accepts NULL. */
void OpenMM_ClusterPairForce_destroy(OpenMM_ClusterPairForce *target);
OpenMM_Boolean OpenMM_ClusterPairForce_isinstance(const OpenMM_Force *force);

OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_getCutoffElectrostatics(const OpenMM_ClusterPairForce *target, int *form);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setCutoffElectrostatics(OpenMM_ClusterPairForce *target,
                                                                          int form);
OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_getExclusionsUseReactionField(const OpenMM_ClusterPairForce *target,
                                                      OpenMM_Boolean *use);
OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_setExclusionsUseReactionField(OpenMM_ClusterPairForce *target, OpenMM_Boolean use);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getEwaldEvaluation(const OpenMM_ClusterPairForce *target,
                                                                     int *evaluation);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setEwaldEvaluation(OpenMM_ClusterPairForce *target,
                                                                     int evaluation);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getCoulombModifier(const OpenMM_ClusterPairForce *target,
                                                                     int *modifier);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setCoulombModifier(OpenMM_ClusterPairForce *target,
                                                                     int modifier);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getCombinationRule(const OpenMM_ClusterPairForce *target,
                                                                     int *rule);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setCombinationRule(OpenMM_ClusterPairForce *target,
                                                                     int rule);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getLJModifier(const OpenMM_ClusterPairForce *target,
                                                                int *modifier);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setLJModifier(OpenMM_ClusterPairForce *target,
                                                                int modifier);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getLJCutoffDistance(const OpenMM_ClusterPairForce *target,
                                                                      double *distance);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setLJCutoffDistance(OpenMM_ClusterPairForce *target,
                                                                      double distance);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getLJPMEGridRule(const OpenMM_ClusterPairForce *target,
                                                                   int *rule);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setLJPMEGridRule(OpenMM_ClusterPairForce *target, int rule);

OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_usesExtensions(const OpenMM_ClusterPairForce *target,
                                                                 OpenMM_Boolean *result);

OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_addEnergyParameterDerivative(OpenMM_ClusterPairForce *target, const char *name);
OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_getNumEnergyParameterDerivatives(const OpenMM_ClusterPairForce *target, int *count);
/* The name stays valid until the force changes. */
OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_getEnergyParameterDerivativeName(const OpenMM_ClusterPairForce *target, int index,
                                                         const char **name);

OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getNumTypes(const OpenMM_ClusterPairForce *target,
                                                              int *count);
/* Each array holds numTypes * numTypes values, row-major. In setTypeTable, a NULL c4 means zeros. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getTypeTable(const OpenMM_ClusterPairForce *target,
                                                               double *c12, double *c6, double *c4);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setTypeTable(OpenMM_ClusterPairForce *target, int numTypes,
                                                               const double *c12, const double *c6,
                                                               const double *c4);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getTypePairParameters(const OpenMM_ClusterPairForce *target,
                                                                        int type1, int type2, double *c12,
                                                                        double *c6, double *c4);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setTypePairParameters(OpenMM_ClusterPairForce *target,
                                                                        int type1, int type2, double c12,
                                                                        double c6, double c4);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getParticleType(const OpenMM_ClusterPairForce *target,
                                                                  int index, int *type);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setParticleType(OpenMM_ClusterPairForce *target, int index,
                                                                  int type);
/* All particles at once: `count` must be their number. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getParticleTypes(const OpenMM_ClusterPairForce *target,
                                                                   int count, int *types);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_setParticleTypes(OpenMM_ClusterPairForce *target, int count,
                                                                   const int *types);

/* As NonbondedForce's, but a refused update is a status and does not end the program. */
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_updateParametersInContext(OpenMM_ClusterPairForce *target,
                                                                            OpenMM_Context *context);
OpenMM_ClusterPair_Status OpenMM_ClusterPairForce_getVirialInContext(const OpenMM_ClusterPairForce *target,
                                                                     OpenMM_Context *context,
                                                                     double virial[3][3]);
OpenMM_ClusterPair_Status
OpenMM_ClusterPairForce_getEnergyTermsInContext(const OpenMM_ClusterPairForce *target,
                                                OpenMM_Context *context,
                                                double terms[OpenMM_ClusterPairForce_NumEnergyTerms]);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
