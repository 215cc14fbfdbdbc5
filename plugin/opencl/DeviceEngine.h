// One engine on one of a Context's devices, fed from OpenMM's buffers there.
#ifndef CLUSTERPAIR_DEVICEENGINE_H
#define CLUSTERPAIR_DEVICEENGINE_H

#include "clusterpair/engine.h"

#include "openmm/opencl/OpenCLContext.h"

#include <memory>

namespace clusterpair {

// The part of a request that is the same on every device.
struct Evaluation {
    unsigned want;
    bool direct, reciprocal;
    const double *globals;
};

class DeviceEngine {
public:
    DeviceEngine(OpenMM::OpenCLContext &device, const cp_model &model, const cp_options &options);

    OpenMM::OpenCLContext &getDevice() const { return device; }
    cp_engine *get() const { return engine.get(); }

    // An evaluation that wants nothing is skipped, and its finish gives zeros.
    void begin(const Evaluation &evaluation);
    cp_result finish();

private:
    OpenMM::OpenCLContext &device;
    std::unique_ptr<cp_engine, void (*)(cp_engine *)> engine{nullptr, cp_engine_destroy};
    bool begun = false;
};

} // namespace clusterpair

#endif
