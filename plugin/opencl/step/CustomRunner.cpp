#include "CustomRunner.h"

#include "Errors.h"
#include "Expression.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Type = CustomStep::Type;

int leafFor(const std::string &name, const Computation &computation, Expression &nodes) {
    const std::vector<std::string> &operands = computation.operandNames;
    const bool isOperand = std::find(operands.begin(), operands.end(), name) != operands.end();
    const std::vector<std::string> &names = isOperand ? operands : computation.globalNames;
    return nodes.leaf(isOperand ? CP_OP_FIRST : CP_OP_GLOBAL,
                      static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin()));
}

void add(const Computation &computation, cp_custom_step *handle) {
    Expression nodes;
    const auto variables = [&](const std::string &name) { return leafFor(name, computation, nodes); };
    const int root = computation.expression ? nodes.translate(*computation.expression, variables) : 0;
    const cp_expression expression = nodes.view();
    const cp_computation plain = {computation.action,
                                  computation.variable,
                                  computation.expression ? &expression : nullptr,
                                  root,
                                  computation.operands.data(),
                                  static_cast<int>(computation.operands.size()),
                                  static_cast<int>(computation.globalNames.size())};
    callEngine(cp_custom_step_add, handle, &plain);
}

} // namespace

CustomRunner::CustomRunner(ContextImpl &context, Stepper &stepper, CustomProgram translated,
                           int variableCount)
    : context(context), stepper(stepper), device(stepper.getDevice()), program(std::move(translated)),
      forces(context, stepper) {
    const cp_host host = hostOf(device);
    const cp_coordinates coordinates = coordinatesOf(device);
    cp_custom_step *created = nullptr;
    callEngine(cp_custom_step_create, &host, &coordinates, stepper.getHandle(), variableCount, &created);
    handle.reset(created);
    for (int i = 0; i < device.getNumAtoms(); i++)
        hasVirtualSites |= context.getSystem().isVirtualSite(i);
}

// OpenMM too reads the force groups and the kinetic energy once, on first use.
void CustomRunner::prepare(const CustomIntegrator &integrator) {
    integratedGroups = integrator.getIntegrationForceGroups();
    program.readKineticEnergy(integrator);
    for (const Instruction &instruction : program.instructions)
        if (!instruction.derivatives.empty())
            derivedGroups.insert(groupsOf(instruction));
    for (; addedComputations < program.computations.size(); addedComputations++)
        add(program.computations[addedComputations], handle.get());
    isPrepared = true;
}

void CustomRunner::begin(const CustomIntegrator &integrator) {
    batch = {}; // after a step that failed
    if (!isPrepared)
        prepare(integrator);
    tolerance = integrator.getConstraintTolerance();
    global("dt") = integrator.getStepSize();
    for (const auto &[name, value] : context.getParameters())
        global(name) = value;
}

void CustomRunner::step(CustomIntegrator &integrator, bool &forcesAreValid) {
    begin(integrator);
    cp_step_keep_broken_moves(stepper.getHandle(), canRejectMoves);
    device.getIntegrationUtilities().setNextStepSize(integrator.getStepSize());
    if (!forcesAreValid || forces.isOvertaken())
        forces.invalidate();
    for (int index = 0; index < static_cast<int>(program.instructions.size());)
        index = perform(index, integrator, forcesAreValid);
    runBatch();
    stepper.endStep(integrator.getStepSize());
    forcesAreValid = !device.getAtomsWereReordered();
}

int CustomRunner::perform(int index, CustomIntegrator &integrator, bool &forcesAreValid) {
    const Instruction &instruction = program.instructions[index];
    const auto isAwaited = [this](const double *input) { return awaitsSum(input); };
    if (std::any_of(instruction.inputs.begin(), instruction.inputs.end(), isAwaited))
        runBatch();
    provideForces(instruction);
    if (instruction.type != Type::ComputeGlobal)
        provideInputs(instruction);
    switch (instruction.type) {
    case Type::IfBlockStart:
    case Type::WhileBlockStart:
        if (evaluateOnCpu(instruction) == 0)
            return instruction.jump;
        if (instruction.endsBatch)
            runBatch();
        break;
    case Type::BlockEnd:
        if (instruction.endsBatch)
            runBatch();
        return instruction.jump;
    case Type::ComputeGlobal:
        computeGlobal(instruction, integrator);
        break;
    case Type::ComputeSum:
        addToBatch(instruction);
        if (instruction.setsStepSize || instruction.setsParameter) {
            runBatch();
            publish(instruction, integrator);
        }
        break;
    case Type::UpdateContextState:
        runBatch();
        forcesAreValid = true; // until a force sets the positions or a parameter
        if (context.updateContextState() || !forcesAreValid || forces.isOvertaken())
            invalidateForces();
        batch.removesDrift = stepper.takeDriftRemoval();
        hasRemover |= batch.removesDrift;
        break;
    case Type::ComputePerDof:
    case Type::ConstrainPositions:
    case Type::ConstrainVelocities:
        addToBatch(instruction);
    }
    if (instruction.invalidatesForces)
        invalidateForces();
    return index + 1;
}

int CustomRunner::groupsOf(const Instruction &instruction) const {
    return instruction.group < 0 ? integratedGroups : static_cast<int>(1U << instruction.group);
}

void CustomRunner::invalidateForces() {
    forces.invalidate();
    batch.outdatesForces = !batch.tasks.empty();
}

// An evaluation alone does not end the batch. So the launches, and with them the rounding, do not depend on
// whether the forces were at hand.
void CustomRunner::provideForces(const Instruction &instruction) {
    if (!instruction.needsForces && !instruction.needsEnergy)
        return;
    const int groups = groupsOf(instruction);
    const bool lacksForces = !forces.hasForces(groups), lacksEnergy = !forces.hasEnergy(groups);
    if ((instruction.needsForces && lacksForces) || (instruction.needsEnergy && lacksEnergy)) {
        const bool wantsEnergy = lacksEnergy && (instruction.needsEnergy || instruction.computesBoth);
        if (batch.outdatesForces)
            runBatch(Next::Evaluation);
        forces.evaluate(groups, lacksForces && (instruction.needsForces || instruction.computesBoth),
                        wantsEnergy, handle.get());
        if (derivedGroups.count(groups) > 0) {
            late.settle(); // while the device is busy with this evaluation
            forces.askDerivatives(groups);
        }
    }
    if (instruction.needsEnergy)
        *instruction.energy = forces.getEnergy(groups);
}

void CustomRunner::provideInputs(const Instruction &instruction) {
    if (late.feeds(instruction) || late.holds(instruction.result))
        late.settle();
    for (const auto &[parameter, value] : instruction.derivatives)
        *value = forces.getDerivative(groupsOf(instruction), parameter);
}

void CustomRunner::computeGlobal(const Instruction &instruction, CustomIntegrator &integrator) {
    if (awaitsSum(instruction.result))
        runBatch();
    const bool isLate =
        !instruction.derivatives.empty() || late.feeds(instruction) || late.holds(instruction.result);
    if (isLate && !instruction.setsStepSize && !instruction.setsParameter) {
        drawGlobals(uniform, gaussian);
        late.putOff(instruction, groupsOf(instruction));
        return;
    }
    provideInputs(instruction);
    *instruction.result = evaluateOnCpu(instruction);
    publish(instruction, integrator);
}

double &CustomRunner::settledGlobal(const std::string &name) {
    late.settle();
    return global(name);
}

void CustomRunner::addToBatch(const Instruction &instruction) {
    const cp_action action = program.computations[instruction.computation].action;
    // A reservation may refill OpenMM's buffer, and the sites belong where the constraints left the atoms.
    if ((instruction.drawsToReserve > 0 && batch.draws) || (action == CP_SET_POSITION && batch.movesSites))
        runBatch();
    if (instruction.drawsToReserve > 0)
        nextRandom = device.getIntegrationUtilities().prepareRandomNumbers(instruction.drawsToReserve *
                                                                           device.getNumAtoms());
    batch.tasks.push_back({&instruction, batch.values.size(), nextRandom});
    for (const double *input : instruction.inputs)
        batch.values.push_back(*input);
    if (action == CP_SUM)
        batch.sums.push_back(instruction.result);
    nextRandom += instruction.drawsGaussians ? device.getNumAtoms() : 0;
    batch.draws |= instruction.drawsGaussians;
    batch.movesSites |= hasVirtualSites && action == CP_CONSTRAIN_POSITIONS;
}

bool CustomRunner::awaitsSum(const double *place) const {
    return std::find(batch.sums.begin(), batch.sums.end(), place) != batch.sums.end();
}

void CustomRunner::runBatch(Next next) {
    if (batch.tasks.empty() && !batch.removesDrift)
        return;
    OpenCLIntegrationUtilities &integration = device.getIntegrationUtilities();
    cl_mem latestForces = device.getLongForceBuffer().getDeviceBuffer()();
    std::vector<cp_task> tasks;
    tasks.reserve(batch.tasks.size());
    for (const auto &[instruction, firstValue, firstRandom] : batch.tasks) {
        // The kinetic energy takes whatever forces OpenMM has just computed for it.
        cl_mem buffer = instruction->needsForces ? forces.getForces(groupsOf(*instruction)) : latestForces;
        tasks.push_back({instruction->computation, batch.values.data() + firstValue, buffer, firstRandom});
    }
    const bool clears = next == Next::Evaluation && stepper.canClearForcesAlone();
    const cp_batch plain = {tasks.data(),
                            static_cast<int>(tasks.size()),
                            tolerance,
                            device.getPaddedNumAtoms(),
                            integration.getRandom().getDeviceBuffer()(),
                            batch.removesDrift,
                            next == Next::Other && hasRemover,
                            clears ? latestForces : nullptr};
    std::vector<double> sums(batch.sums.size());
    callEngine(cp_custom_step_run, handle.get(), &plain, sums.data());
    if (clears)
        stepper.noteClearedForces();
    for (size_t i = 0; i < sums.size(); i++)
        *batch.sums[i] = sums[i];
    if (batch.movesSites)
        integration.computeVirtualSites();
    batch = {};
}

double CustomRunner::evaluateOnCpu(const Instruction &instruction) {
    drawGlobals(uniform, gaussian);
    const double value = instruction.formulas[0].evaluate();
    if (instruction.type == Type::ComputeGlobal)
        return value;
    return holds(instruction.comparison, value, instruction.formulas[1].evaluate());
}

void CustomRunner::publish(const Instruction &instruction, CustomIntegrator &integrator) {
    if (instruction.setsStepSize) {
        integrator.setStepSize(*instruction.result);
        device.getIntegrationUtilities().setNextStepSize(*instruction.result);
    } else if (instruction.setsParameter) {
        context.setParameter(instruction.target, *instruction.result);
    }
}

double CustomRunner::computeKineticEnergy(const CustomIntegrator &integrator) {
    begin(integrator);
    provideInputs(program.kineticEnergy);
    addToBatch(program.kineticEnergy);
    runBatch();
    return *program.kineticEnergy.result;
}

} // namespace clusterpair
