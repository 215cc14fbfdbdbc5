#include "ParsedSteps.h"

#include "openmm/internal/CustomIntegratorUtilities.h"
#include "openmm/reference/SimTKOpenMMUtilities.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Step = CustomIntegrator;
using Utilities = CustomIntegratorUtilities;

template <class... Values> constexpr bool countUp(Values... values) {
    int next = 0;
    return ((values == next++) && ...);
}

// In the orders of cp_action and cp_comparison.
static_assert(countUp(Step::ComputeGlobal, Step::ComputePerDof, Step::ComputeSum, Step::ConstrainPositions,
                      Step::ConstrainVelocities, Step::UpdateContextState, Step::IfBlockStart,
                      Step::WhileBlockStart, Step::BlockEnd));
static_assert(countUp(Utilities::EQUAL, Utilities::LESS_THAN, Utilities::GREATER_THAN, Utilities::NOT_EQUAL,
                      Utilities::LESS_THAN_OR_EQUAL, Utilities::GREATER_THAN_OR_EQUAL));

} // namespace

std::vector<ParsedStep> parseSteps(const ContextImpl &context, const CustomIntegrator &integrator) {
    std::vector<std::vector<Lepton::ParsedExpression>> sides;
    std::vector<Utilities::Comparison> comparisons;
    std::vector<int> blockEnds, groups;
    std::vector<bool> unused[4];
    Utilities::analyzeComputations(context, integrator, sides, comparisons, blockEnds, unused[0], unused[1],
                                   unused[2], unused[3], groups, {});
    std::vector<ParsedStep> steps;
    for (size_t i = 0; i < sides.size(); i++) {
        Step::ComputationType type{};
        std::string target, text;
        integrator.getComputationStep(static_cast<int>(i), type, target, text);
        steps.push_back({static_cast<cp_action>(type), target, std::move(sides[i]),
                         static_cast<cp_comparison>(comparisons[i]), std::max(groups[i], -1)});
    }
    return steps;
}

void seedGlobalDraws(int seed) {
    SimTKOpenMMUtilities::setRandomNumberSeed(seed);
}

void drawGlobals(void *, double *uniform, double *gaussian) {
    *uniform = SimTKOpenMMUtilities::getUniformlyDistributedRandomNumber();
    *gaussian = SimTKOpenMMUtilities::getNormallyDistributedRandomNumber();
}

} // namespace clusterpair
