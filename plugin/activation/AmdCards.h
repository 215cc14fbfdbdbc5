// AMD's runtime shows HIP the cards in HIP_VISIBLE_DEVICES, or else in CUDA_VISIBLE_DEVICES, and shows OpenCL
// those in GPU_DEVICE_ORDINAL. Each variable picks from the same list, and knows nothing of the others.
#ifndef CLUSTERPAIR_AMDCARDS_H
#define CLUSTERPAIR_AMDCARDS_H

#include "Vendors.h"

#include <string>

namespace clusterpair {

// From HIP's DeviceIndex, which may be empty, to that of an OpenCL driver with this many GPUs.
Cards findAmdCards(const std::string &requested, size_t gpuCount);

} // namespace clusterpair

#endif
