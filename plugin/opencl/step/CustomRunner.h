// Runs a CustomIntegrator's program. Globals and conditions are the CPU's. The device's work gathers in a
// batch, with the globals as they were at each task, until something needs its results.
#ifndef CLUSTERPAIR_CUSTOMRUNNER_H
#define CLUSTERPAIR_CUSTOMRUNNER_H

#include "CustomProgram.h"
#include "ForceStore.h"
#include "LateGlobals.h"
#include "Stepper.h"

namespace clusterpair {

class CustomRunner {
public:
    CustomRunner(OpenMM::ContextImpl &context, Stepper &stepper, CustomProgram translated, int variableCount);

    void step(OpenMM::CustomIntegrator &integrator, bool &forcesAreValid);
    double computeKineticEnergy(const OpenMM::CustomIntegrator &integrator);

    cp_custom_step *getHandle() const { return handle.get(); }
    double &settledGlobal(const std::string &name);

private:
    // What follows a batch. Its last launch prepares for that.
    enum class Next { Other, Evaluation };

    struct Pending {
        const Instruction *instruction;
        size_t firstValue;
        int firstRandom;
    };

    struct Batch {
        std::vector<Pending> tasks;
        std::vector<double> values;
        std::vector<double *> sums; // where they go
        bool removesDrift = false, draws = false, outdatesForces = false, movesSites = false;
    };

    double &global(const std::string &name) { return program.globals.at(name); }
    void prepare(const OpenMM::CustomIntegrator &integrator);
    void begin(const OpenMM::CustomIntegrator &integrator);
    // Returns the next index.
    int perform(int index, OpenMM::CustomIntegrator &integrator, bool &forcesAreValid);
    void provideForces(const Instruction &instruction);
    void provideInputs(const Instruction &instruction);
    void computeGlobal(const Instruction &instruction, OpenMM::CustomIntegrator &integrator);
    void invalidateForces();
    void addToBatch(const Instruction &instruction);
    void runBatch(Next next = Next::Other);
    double evaluateOnCpu(const Instruction &instruction);
    void publish(const Instruction &instruction, OpenMM::CustomIntegrator &integrator);
    bool awaitsSum(const double *place) const;
    int groupsOf(const Instruction &instruction) const;

    OpenMM::ContextImpl &context;
    Stepper &stepper;
    OpenMM::OpenCLContext &device;
    CustomProgram program;
    const bool canRejectMoves = program.canRejectMoves();
    double &uniform = global("uniform"), &gaussian = global("gaussian");
    Owned<cp_custom_step> handle{nullptr, cp_custom_step_destroy};
    ForceStore forces;
    LateGlobals late{forces};
    std::set<int> derivedGroups; // the sets of groups whose derivatives the program reads
    bool hasVirtualSites = false, hasRemover = false, isPrepared = false;
    int integratedGroups = 0;
    size_t addedComputations = 0;
    double tolerance = 0;

    Batch batch;
    int nextRandom = 0;
};

} // namespace clusterpair

#endif
