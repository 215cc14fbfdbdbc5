// Keeps OpenMM's Gaussians readable after it has drawn new ones, by giving it another buffer to draw them in.
#ifndef CLUSTERPAIR_GAUSSIANRING_H
#define CLUSTERPAIR_GAUSSIANRING_H

#include "openmm/opencl/OpenCLContext.h"

#include <deque>

namespace clusterpair {

class GaussianRing {
public:
    explicit GaussianRing(OpenMM::OpenCLContext &device) : device(device) {}

    // If not, OpenMM replaces its buffer, and nothing can be kept.
    bool hasRoomFor(int count) const;
    // As prepareRandomNumbers(), but leaves the numbers of the last `kept` calls where they are.
    int reserve(int count, int kept);

private:
    struct Spent {
        cl::Buffer buffer;
        long long lastCall;
    };

    OpenMM::OpenCLContext &device;
    std::deque<Spent> spent; // oldest first
    long long calls = 0;
};

} // namespace clusterpair

#endif
