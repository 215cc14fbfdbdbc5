// Copies of Contexts that step in the same launches. The Backend makes them.
#ifndef CLUSTERPAIR_PLUGIN_REPLICAS_H
#define CLUSTERPAIR_PLUGIN_REPLICAS_H

#include "States.h"

#include "openmm/internal/ContextImpl.h"

#include <functional>
#include <string>

namespace clusterpair {

// A long run comes in pieces, so that it can be stopped. Their length is fixed, since it may decide bits.
constexpr int stepsInPiece = 250;

// Each function throws OutOfMemory if fewer might do. Only store() changes a Context's state.
class Replicas {
public:
    virtual ~Replicas() = default;

    // Too many for one batch are split into several, which count from 0.
    virtual int batchOf(int replica) const = 0;

    // Takes the Context's state, its parameters and, if `stepping`, its integrator's settings. Replicas with
    // different `streams` get independent noise, even from Contexts with the same random state.
    virtual void load(int replica, OpenMM::ContextImpl &source, bool stepping, int stream) = 0;
    // Steps those that were loaded for it since the last call. One that fails stops, and the others go on.
    // Returns the number of steps, which is lower if `shouldStop` has said so. That may be empty.
    virtual int step(int count, const std::function<bool()> &shouldStop) = 0;
    // Why its last steps failed, or "".
    virtual std::string failureOf(int replica) const = 0;
    // The Context that it was loaded from is then as if it had gone on from there by itself.
    virtual void store(int replica, OpenMM::ContextImpl &target) = 0;

    // Finds the energies of all as they stand. The states are over the parameters with which each was loaded.
    virtual void evaluate(const States &states, int groups) = 0;
    // Throws if they were refused. NaN if it is empty, sat out the last steps or has blown up.
    virtual const std::vector<double> &energiesOf(int replica) const = 0;
};

} // namespace clusterpair

#endif
