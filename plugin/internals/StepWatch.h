// OpenMM's integrators call their kernels step by step, and never say how many steps are to come. So the
// integrator gets a copy of its class's table of virtual functions, with one of ours in the place of step().
// Its class stays what it is. A call that a compiler has bound to the class goes unseen.
#ifndef CLUSTERPAIR_STEPWATCH_H
#define CLUSTERPAIR_STEPWATCH_H

#include "openmm/Integrator.h"

#include <functional>

namespace clusterpair {

// Either this or the integrator may end first.
class StepWatch {
public:
    // Must call `step`, which is the integrator's own.
    using Around = std::function<void(int count, const std::function<void()> &step)>;

    StepWatch(OpenMM::Integrator &integrator, Around around);
    StepWatch(const StepWatch &) = delete;
    StepWatch &operator=(const StepWatch &) = delete;
    ~StepWatch();

private:
    static void step(OpenMM::Integrator *integrator, int count);

    const OpenMM::Integrator *const integrator;
    const Around around;
};

} // namespace clusterpair

#endif
