// Gives a Context's run to a replica, which has no OpenMM behind it, and takes the run back.
#ifndef CLUSTERPAIR_HANDOVER_H
#define CLUSTERPAIR_HANDOVER_H

#include "clusterpair/replicas.h"

#include "openmm/Integrator.h"
#include "openmm/opencl/OpenCLContext.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clusterpair {

class Simulation;

// The kernel of an integrator whose steps a replica can take.
class Stepper {
public:
    virtual ~Stepper() = default;

    virtual cp_integrator readSettings(const OpenMM::Integrator &integrator) = 0;
    // What else the kernel does before its steps, and after them.
    virtual void prepareSteps(const OpenMM::Integrator &) {}
    virtual void followSteps(OpenMM::Integrator &, const cp_replica_outcome &) {}
};

// What OpenMM knew of a run when it was loaded. The Context may serve other runs before it gets this one
// back.
struct Departure {
    bool isStepping = false;
    double time = 0, stepSize = 0;
    std::map<std::string, double> parameters;
    std::vector<std::string> globalNames;  // as globalNamesOf() gives them
    std::vector<OpenMM::mm_int4> wrapping; // of each particle; empty if none was wrapped
};

class Handover {
public:
    explicit Handover(Simulation &simulation) : simulation(simulation) {}

    // For a complete Context.
    void start();

    // Whether an evaluation needs nothing of OpenMM's.
    bool hasAllForces() const { return whyForcesNeedHost.empty(); }
    // In a user's words; or "".
    std::string whyNoReplica(bool stepping);
    bool isLike(Handover &other);
    // The present integrator's own. Nothing, if its steps are OpenMM's or would be refused.
    std::optional<cp_integrator> foreseeSettings() const;

    void load(cp_replicas *set, int replica, bool stepping, int stream, Departure &departure);
    void store(cp_replicas *set, int replica, const Departure &departure);

    // The kernels enter themselves.
    std::map<const OpenMM::Integrator *, Stepper *> steppers;
    // In the System's order. Each hands the present settings of a barostat or the like to the simulation, or
    // adds them to the integrator's.
    std::vector<std::function<void(cp_integrator &)>> stateUpdaters;
    bool hasBarostat = false;

private:
    OpenMM::Integrator &currentIntegrator() const;
    std::string whyNoSteps() const;
    cp_integrator readSettings() const;
    void goBackTo(const Departure &departure);

    Simulation &simulation;
    std::string whyForcesNeedHost, whyStepsNeedHost;
};

} // namespace clusterpair

#endif
