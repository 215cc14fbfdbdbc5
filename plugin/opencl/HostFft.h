// Offers OpenMM's transform to the engine.
#ifndef CLUSTERPAIR_HOSTFFT_H
#define CLUSTERPAIR_HOSTFFT_H

#include "clusterpair/engine.h"

#include "openmm/opencl/OpenCLContext.h"

namespace clusterpair {

cp_fft hostFft(OpenMM::OpenCLContext &device);

} // namespace clusterpair

#endif
