// Puts the engine's queries to a Context.
#ifndef CLUSTERPAIR_PLUGIN_QUERIES_H
#define CLUSTERPAIR_PLUGIN_QUERIES_H

#include "Backend.h"
#include "pairs/SharedEngine.h"

namespace clusterpair {

struct Chosen {
    std::vector<PairForce *> members;
    std::vector<SharedEngine *> engines; // theirs, each once
};

// Null unless it is a pair force on the engine. Only its address counts, so it may have left the System.
PairForce *findOnEngine(OpenMM::ContextImpl &context, const OpenMM::Force &force);

// Keeps what the pressure needs of the System. Call it once a new Context has initialized its forces.
void surveyMolecules(OpenMM::ContextImpl &context);

// Throws if there are no positions. Otherwise every device has them afterwards.
void sharePositions(OpenMM::ContextImpl &context);

// Backend.h describes these two.
void sumGroupEnergies(OpenMM::ContextImpl &context, const Chosen &chosen, GroupList first, GroupList second,
                      bool reciprocal, double *energies);
std::array<OpenMM::Vec3, 3> sumPressure(OpenMM::ContextImpl &context, const Chosen &chosen,
                                        bool aboutCentersOfMass);

} // namespace clusterpair

#endif
