// What runs on the engine and what does not, and why.
#ifndef CLUSTERPAIR_SURVEY_H
#define CLUSTERPAIR_SURVEY_H

#include "Backend.h"

#include <string>
#include <vector>

namespace clusterpair {

// A report with a reason for each pair force, each force of the CPU's or of another plugin's, and any other
// that has a kernel of ours: first the System's and then the nested ones. Then comes the minimizer, whose
// report has neither a force nor an integrator, and last the integrator, or the members of a
// CompoundIntegrator. Forces that have left the System since are left out.
std::vector<KernelReport> survey(OpenMM::ContextImpl &context);

// The class of the force, the minimizer or the integrator.
std::string kindOf(const KernelReport &report);

} // namespace clusterpair

#endif
