#ifndef OPENMM_CLUSTERPAIR_H_
#define OPENMM_CLUSTERPAIR_H_

#include "ClusterPairEnsemble.h"
#include "ClusterPairForce.h"

#include "openmm/Context.h"

#include <array>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

/** Puts unchanged Systems on the engine, and asks about any Context. Units are nm and kJ/mol. */
namespace OpenMM::ClusterPair {

/**
 * Every Context that this process creates from now on uses the engine, and OpenCL is the default platform if
 * it has the GPU of CUDA or HIP. With `redirect`, a platform that is looked up as CUDA or HIP from now on
 * creates OpenCL Contexts on the same card. A System that the engine would slow down stays on CUDA or HIP,
 * unless OpenCL is named. Call it after OpenMM's plugins are loaded, or load the plugin with them. It changes
 * OpenMM's list of platforms, so no other thread may be creating a Context.
 */
void enable(bool redirect = false);
/** Undoes enable(). Contexts that exist stay as they are until they are reinitialized. */
void disable();

/**
 * A JSON array that says, for each NonbondedForce of the Context, what evaluates it and how. With
 * `everything`, it also has the other pair forces, those of the CPU and of other plugins, and the integrator.
 */
std::string describe(Context &context, bool everything = false);

/** The energy of CustomNonbondedForces and implicit solvent follows the terms of
 * ClusterPairForce::EnergyTerm. */
enum { CustomTerm = ClusterPairForce::NumEnergyTerms, NumEnergyTerms };

/** The rows of W = -dU/d(strain), for a pair force on the engine, or by default for all that are on it. */
std::array<Vec3, 3> getVirial(Context &context, const Force *force = nullptr);
/** The energy of the same forces, term by term. */
std::array<double, NumEnergyTerms> getEnergyTerms(Context &context, const Force *force = nullptr);

/** Indices into the result of getInteractionEnergies(). */
enum { CoulombInteraction, LennardJonesInteraction, CustomInteraction, NumInteractionTerms };

/**
 * U(A and B) - U(A) - U(B) under the System's NonbondedForces and CustomNonbondedForces, for each group of
 * atoms A in `first` and B in `second`, without long-range dispersion corrections. The result holds
 * [term][A][B], flattened. Two groups share no atom, except that one may be in both lists: with itself it
 * gives U(A). Without `reciprocal`, only direct space counts.
 */
std::vector<double> getInteractionEnergies(Context &context, const std::vector<std::vector<int>> &first,
                                           const std::vector<std::vector<int>> &second,
                                           bool reciprocal = true);

/**
 * The rows of the molecular pressure tensor in bar, with its kinetic part. Row a has the flow of momentum
 * along a. A molecule's centre is its mean position, as in OpenMM's barostats, or else its centre of mass.
 */
std::array<Vec3, 3> getPressureTensor(Context &context, bool centerOfMass = false);

} // namespace OpenMM::ClusterPair

#pragma GCC visibility pop

#endif
