// A CustomIntegrator's steps as OpenMM parses them, and the random numbers of its global expressions.
#ifndef CLUSTERPAIR_PARSEDSTEPS_H
#define CLUSTERPAIR_PARSEDSTEPS_H

#include "clusterpair/program.h"

#include "lepton/ParsedExpression.h"
#include "openmm/CustomIntegrator.h"

#include <string>
#include <vector>

namespace clusterpair {

struct ParsedStep {
    cp_action action{};
    std::string target;
    std::vector<Lepton::ParsedExpression> sides; // none, a value, or the two of a condition
    cp_comparison comparison{};
    int group = -1;
};

// Throws if an expression is faulty, or calls a tabulated function.
std::vector<ParsedStep> parseSteps(const OpenMM::ContextImpl &context,
                                   const OpenMM::CustomIntegrator &integrator);

// Global expressions share one random stream with the barostats and every other Context.
void seedGlobalDraws(int seed);
void drawGlobals(void *, double *uniform, double *gaussian);

} // namespace clusterpair

#endif
