// The type table and the particles' types, for the C++ and the C API alike. A refused call changes nothing.
#ifndef CLUSTERPAIR_TYPETABLE_H
#define CLUSTERPAIR_TYPETABLE_H

#include "Options.h"

namespace clusterpair {

// Each matrix has count x count values. A null c4 means zeros.
void setTypeTable(Options &options, int count, const double *c12, const double *c6, const double *c4);
void getTypePair(const Options &options, int type1, int type2, double &c12, double &c6, double &c4);
void setTypePair(Options &options, int type1, int type2, const TypePair &pair);

// These take a force for which isClusterPairForce() holds.
int getParticleType(const OpenMM::NonbondedForce &force, int index);
void setParticleTypes(OpenMM::NonbondedForce &force, int first, int count, const int *types);

} // namespace clusterpair

#endif
