// A CustomIntegrator, translated into the engine's program.
#ifndef CLUSTERPAIR_CUSTOMPROGRAM_H
#define CLUSTERPAIR_CUSTOMPROGRAM_H

#include "Expression.h"
#include "ParsedSteps.h"

#include <deque>
#include <set>

namespace clusterpair {

class CustomProgram {
public:
    // Both throw an exception that says why, if the integrator is for OpenMM to run or to refuse.
    CustomProgram(const OpenMM::ContextImpl &context, const OpenMM::CustomIntegrator &integrator);
    cp_instruction translateKineticEnergy(const OpenMM::CustomIntegrator &integrator);

    cp_program_description view() const;

    std::vector<int>
        ownGlobals; // the number of each of the integrator's; the parameters keep the Context's order

private:
    int addGlobal(const std::string &name);
    Lepton::ExpressionTreeNode bindNames(const Lepton::ExpressionTreeNode &node,
                                         std::set<std::string> &names) const;
    int targetOf(const ParsedStep &step) const;
    cp_instruction translate(const ParsedStep &step);

    std::map<std::string, int> globals, perDof; // without the forces, the energies and the draws
    int globalCount = CP_FIRST_PARAMETER, parameterCount, variableCount;
    unsigned emptyGroups;
    std::vector<cp_instruction> instructions;
    std::deque<Expression> expressions; // these two hold what the instructions point to
    std::deque<std::vector<int>> operandLists;
};

} // namespace clusterpair

#endif
