// How often OpenMM reorders its atoms and wraps its molecules.
#ifndef CLUSTERPAIR_REORDERSTEPS_H
#define CLUSTERPAIR_REORDERSTEPS_H

namespace clusterpair {

// OpenMM reorders after this many steps, which downloads, sorts and uploads every atom.
constexpr int hostReorderSteps = 250;
// Only the wrapping matters to the engine. In this many steps a molecule diffuses about a nanometre at most.
constexpr int idleReorderSteps = 5000;

} // namespace clusterpair

#endif
