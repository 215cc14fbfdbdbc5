// The queries, as the C++ and C functions need them.
#ifndef CLUSTERPAIR_ANALYSIS_H
#define CLUSTERPAIR_ANALYSIS_H

#include "Backend.h"

#include "openmm/Context.h"

namespace clusterpair {

// `wanted`, or if that is null all the Context's pair forces on the engine. Throws if there is none. A force
// may have been removed from the System since, so use only its address.
std::vector<const OpenMM::Force *> chooseForces(OpenMM::ContextImpl &context, const OpenMM::Force *wanted);

// A row of EnergyTermsReporter, for the forces that chooseForces gives.
struct Report {
    cp_result details;
    bool hasCustomForce;
};
Report computeReport(OpenMM::Context &context, const OpenMM::Force *wanted);

// Fills energies[term][first][second].
void computeInteractionEnergies(OpenMM::Context &context, cp_group_list first, cp_group_list second,
                                bool reciprocal, double *energies);

} // namespace clusterpair

#endif
