// Tells the simulation that steps are to come, so that it can queue them ahead.
#ifndef CLUSTERPAIR_PROMISES_H
#define CLUSTERPAIR_PROMISES_H

#include "StepWatch.h"

#include "openmm/internal/ContextImpl.h"

#include <exception>
#include <memory>
#include <vector>

namespace clusterpair {

class Simulation;

// The first that the engine does not compute; or null.
const OpenMM::Force *findForeignForce(const OpenMM::ContextImpl &context);
// Whether an evaluation needs nothing of OpenMM's.
inline bool hasEveryForce(const OpenMM::ContextImpl &context) {
    return findForeignForce(context) == nullptr;
}

// A step(n) that the StepWatch sees promises n steps. In one that it misses, the promise is open: it holds
// until anything but a part of a step asks for the simulation.
class Promises {
public:
    explicit Promises(Simulation &simulation) : simulation(simulation) {}

    // For a complete Context. It also decides whether the simulation takes whole steps.
    void start();
    void endIfOpen();

    // Lasts as long as some work that a step does too, such as an evaluation.
    class Part {
    public:
        explicit Part(Promises &promises);
        Part(const Part &) = delete;
        Part &operator=(const Part &) = delete;
        ~Part();

    private:
        Promises &promises;
        const int exceptions = std::uncaught_exceptions();
    };

    // Some work that only a step does.
    class Step : Part {
    public:
        explicit Step(Promises &promises);
    };

private:
    bool takeParameters();

    Simulation &simulation;
    std::unique_ptr<StepWatch> watch; // null if each step waits
    int depth = 0;                    // of Parts
    bool isOpen = false;
    std::vector<double> parameters; // of the open promise's steps
};

} // namespace clusterpair

#endif
