// Whether a Context is better off with the engine, or on CUDA or HIP. Forces count wherever they are nested.
#ifndef CLUSTERPAIR_SUITABILITY_H
#define CLUSTERPAIR_SUITABILITY_H

#include "openmm/Platform.h"
#include "openmm/internal/ContextImpl.h"

#include <string>

namespace clusterpair {

bool hasPairForce(const OpenMM::ContextImpl &context);

// Names a force that makes OpenCL slower than CUDA or HIP, even with the engine. Empty if there is none.
std::string whyEngineWouldLose(const OpenMM::ContextImpl &context);

// Names a force or the integrator that the platform cannot run. Empty if there is none.
std::string whyCannotRun(const OpenMM::Platform &platform, OpenMM::ContextImpl &context);

// The rule for enable(), redirect and `run`: why the Context belongs on the vendor's platform although OpenCL
// has the same card. Empty if it belongs on OpenCL.
std::string whyVendorIsBetter(const OpenMM::Platform &vendors, const OpenMM::Platform &openCL,
                              OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
