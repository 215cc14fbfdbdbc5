// Turns a NonbondedForce into a ClusterPairForce and back at the same address. What has no room in the object
// is attached to it, and is freed with it. Another plugin's subclass is left alone, or its physics would be
// lost.
#ifndef CLUSTERPAIR_CONVERSION_H
#define CLUSTERPAIR_CONVERSION_H

#include "openmm/NonbondedForce.h"
#include "openmm/System.h"
#include "openmm/serialization/SerializationProxy.h"

namespace clusterpair {

void accelerate(OpenMM::System &system);
// Sets appendedCounts[i] to the number of forces that it appends for the ClusterPairForce at index i.
void restore(OpenMM::System &system, int *appendedCounts);

// How often restore has given the force other parameters, so that a Context can tell that it has older ones.
int revisionOf(const OpenMM::NonbondedForce &force);

// Makes each class of converted force serialize as the one that it stands for.
void registerProxies(const OpenMM::SerializationProxy *clusterPairProxy);

} // namespace clusterpair

#endif
