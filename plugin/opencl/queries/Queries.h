// Puts the engine's queries to a Context.
#ifndef CLUSTERPAIR_PLUGIN_QUERIES_H
#define CLUSTERPAIR_PLUGIN_QUERIES_H

#include "Backend.h"
#include "pairs/PairForce.h"

namespace clusterpair {

// Null unless it is a pair force on the engine. Only its address counts, so it may have left the System.
PairForce *findOnEngine(OpenMM::ContextImpl &context, const OpenMM::Force &force);

// Keeps what the pressure needs of the System. Call it once a new Context has initialized its forces.
void surveyMolecules(OpenMM::ContextImpl &context);

// Backend.h describes these.
using ForceList = std::vector<const OpenMM::Force *>;
cp_result sumDetails(OpenMM::ContextImpl &context, const ForceList &forces);
void sumGroupEnergies(OpenMM::ContextImpl &context, const ForceList &forces, cp_group_list first,
                      cp_group_list second, bool reciprocal, double *energies);
std::array<OpenMM::Vec3, 3> sumPressure(OpenMM::ContextImpl &context, const ForceList &forces,
                                        bool aboutCentersOfMass);

} // namespace clusterpair

#endif
