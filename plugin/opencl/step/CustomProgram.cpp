#include "CustomProgram.h"

#include "OpenMMClasses.h"

#include "lepton/Operation.h"
#include "lepton/Parser.h"
#include "openmm/NonbondedForce.h"
#include "openmm/OpenMMException.h"
#include "openmm/internal/ContextImpl.h"
#include "openmm/internal/ForceImpl.h"

using namespace OpenMM;
using Lepton::ExpressionTreeNode;
using Lepton::Operation;

namespace clusterpair {
namespace {

// No expression can name these globals.
constexpr char kineticEnergy[] = "kinetic energy", derivativeBy[] = "derivative by ";

[[noreturn]] void decline(const std::string &what) {
    throw OpenMMException("the integrator " + what);
}

std::string numbered(const std::string &name, int group) {
    return group < 0 ? name : name + std::to_string(group);
}

unsigned findEmptyGroups(const ContextImpl &context) {
    unsigned taken = 0;
    for (ForceImpl *impl : context.getForceImpls()) {
        const ClassFacts facts = factsOf(*impl);
        if (facts.runner == ClassFacts::Plugin) // it may have a second group, as a NonbondedForce has
            return 0;
        if (facts.kind != ClassFacts::NoEnergy)
            taken |= 1U << impl->getOwner().getForceGroup();
        const auto *nonbonded = dynamic_cast<const NonbondedForce *>(&impl->getOwner());
        if (nonbonded != nullptr && nonbonded->getReciprocalSpaceForceGroup() >= 0)
            taken |= 1U << nonbonded->getReciprocalSpaceForceGroup();
    }
    return ~taken;
}

} // namespace

CustomProgram::CustomProgram(const ContextImpl &context, const CustomIntegrator &integrator)
    : parameterCount(static_cast<int>(context.getParameters().size())),
      variableCount(integrator.getNumPerDofVariables()), emptyGroups(findEmptyGroups(context)) {
    if (integrator.getNumTabulatedFunctions() > 0)
        decline("has a tabulated function");
    for (const auto &[name, value] : context.getParameters())
        addGlobal(name);
    for (const auto &[name, value] : context.getParameters())
        addGlobal(derivativeBy + name);
    for (int i = 0; i < integrator.getNumGlobalVariables(); i++)
        ownGlobals.push_back(addGlobal(integrator.getGlobalVariableName(i)));
    addGlobal(kineticEnergy);
    for (int i = 0; i < variableCount; i++)
        perDof[integrator.getPerDofVariableName(i)] = CP_FIRST_VARIABLE + i;

    std::vector<std::string> builtIn = {"x", "v", "m", "dt", "gaussian", "uniform"};
    for (int group = -1; group < CP_FORCE_GROUPS; group++)
        builtIn.insert(builtIn.end(), {numbered("f", group), numbered("energy", group)});
    for (const std::string &name : builtIn)
        if (globals.count(name) + perDof.count(name) > 0)
            decline("has a variable or parameter that hides the built-in '" + name + "'");
    globals["dt"] = CP_STEP_SIZE;
    perDof.insert({{"x", CP_POSITION}, {"v", CP_VELOCITY}});

    for (const ParsedStep &step : parseSteps(context, integrator))
        instructions.push_back(translate(step));
    translateKineticEnergy(integrator);
}

// A variable with a parameter's name is that parameter.
int CustomProgram::addGlobal(const std::string &name) {
    const auto [entry, isNew] = globals.try_emplace(name, globalCount);
    globalCount += isNew;
    return entry->second;
}

// Collects the names, and turns each deriv(energy, parameter) into one.
ExpressionTreeNode CustomProgram::bindNames(const ExpressionTreeNode &node,
                                            std::set<std::string> &names) const {
    const Operation &operation = node.getOperation();
    std::vector<ExpressionTreeNode> children = node.getChildren();
    if (operation.getId() == Operation::CUSTOM) {
        if (operation.getName() != "deriv")
            decline("calls " + operation.getName() + "()");
        const std::string name = derivativeBy + children[1].getOperation().getName();
        if (globals.count(name) == 0)
            decline("calls deriv() on something other than an energy and a parameter");
        return bindNames(ExpressionTreeNode(new Operation::Variable(name)), names);
    }
    if (operation.getId() == Operation::VARIABLE)
        names.insert(operation.getName());
    for (ExpressionTreeNode &child : children)
        child = bindNames(child, names);
    return {operation.clone(), children};
}

int CustomProgram::targetOf(const ParsedStep &step) const {
    if (step.action > CP_SUM)
        return 0;
    if (step.sides.empty())
        decline("has a step without an expression");
    const std::map<std::string, int> &known = step.action == CP_SET_PER_DOF ? perDof : globals;
    if (known.count(step.target) == 0)
        decline("sets the unknown variable '" + step.target + "'");
    return known.at(step.target);
}

cp_instruction CustomProgram::translate(const ParsedStep &step) {
    std::set<std::string> names;
    std::vector<Lepton::ParsedExpression> sides;
    sides.reserve(step.sides.size());
    for (const Lepton::ParsedExpression &side : step.sides)
        sides.emplace_back(bindNames(side.getRootNode(), names));

    const bool isOnDevice = step.action == CP_SET_PER_DOF || step.action == CP_SUM;
    const std::map<std::string, int> builtInValues = {
        {"m", CP_MASS}, {"gaussian", CP_GAUSSIANS}, {numbered("f", step.group), CP_FORCE}};
    std::map<std::string, int> builtInGlobals = {{numbered("energy", step.group), CP_ENERGY}};
    if (!isOnDevice)
        builtInGlobals.insert({{"uniform", CP_UNIFORM}, {"gaussian", CP_GAUSSIAN}});
    const char *place = step.target == kineticEnergy ? " in its kinetic energy"
                        : isOnDevice                 ? " for each degree of freedom"
                                                     : " in a global expression";
    std::vector<int> &operands = operandLists.emplace_back();
    std::map<std::string, std::pair<cp_operation, int>> leaves;
    for (const std::string &name : names) {
        const auto &values = builtInValues.count(name) > 0 ? builtInValues : perDof;
        const auto &numbers = builtInGlobals.count(name) > 0 ? builtInGlobals : globals;
        if (isOnDevice && values.count(name) > 0) {
            leaves[name] = {CP_OP_FIRST, static_cast<int>(operands.size())};
            operands.push_back(values.at(name));
        } else if (numbers.count(name) > 0) {
            leaves[name] = {CP_OP_GLOBAL, numbers.at(name)};
        } else {
            decline("uses '" + name + "'" + place);
        }
        if (step.target == kineticEnergy && (name == "gaussian" || name == "energy"))
            decline("uses '" + name + "'" + place);
    }
    if (isOnDevice && (operands.size() > CP_MAX_OPERANDS || names.size() - operands.size() > CP_MAX_GLOBALS))
        decline("has an expression with over " + std::to_string(CP_MAX_OPERANDS) + " per-DOF variables or " +
                std::to_string(CP_MAX_GLOBALS) + " globals");

    cp_instruction instruction = {step.action,     targetOf(step),  {},
                                  step.comparison, operands.data(), static_cast<int>(operands.size()),
                                  step.group};
    for (size_t k = 0; k < sides.size(); k++) {
        Expression &nodes = expressions.emplace_back();
        const int root = nodes.translate(sides[k], [&](const std::string &name) {
            return nodes.leaf(leaves.at(name).first, leaves.at(name).second);
        });
        instruction.sides[k] = nodes.view();
        instruction.sides[k].node_count = root + 1;
    }
    return instruction;
}

cp_instruction CustomProgram::translateKineticEnergy(const CustomIntegrator &integrator) {
    return translate(
        {CP_SUM, kineticEnergy, {Lepton::Parser::parse(integrator.getKineticEnergyExpression()).optimize()}});
}

cp_program_description CustomProgram::view() const {
    return {instructions.data(), static_cast<int>(instructions.size()),
            parameterCount,      globalCount,
            variableCount,       emptyGroups};
}

} // namespace clusterpair
