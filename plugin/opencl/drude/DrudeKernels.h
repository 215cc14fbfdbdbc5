// The plugin's kernels in the place of those of OpenMM's Drude plugin.
#ifndef CLUSTERPAIR_DRUDEKERNELS_H
#define CLUSTERPAIR_DRUDEKERNELS_H

#include "Kernels.h"

namespace clusterpair {

// Does nothing unless that plugin has registered its factory since the last call. It may do so at any time,
// so call this for each new Context too.
#ifdef CLUSTERPAIR_WITHOUT_DRUDE
inline void wrapDrudeFactory(OpenMM::Platform &) {}
#else
void wrapDrudeFactory(OpenMM::Platform &platform);
#endif

Wrap wrapDrudeForce, wrapDrudeLangevin;

} // namespace clusterpair

#endif
