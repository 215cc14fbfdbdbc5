#include "HostBuffers.h"

#include "HostFft.h"

#include "openmm/internal/ContextImpl.h"

using namespace OpenMM;

namespace clusterpair {

cp_host hostOf(OpenCLContext &device) {
    const cp_precision precision = device.getUseDoublePrecision()  ? CP_DOUBLE
                                   : device.getUseMixedPrecision() ? CP_MIXED
                                                                   : CP_SINGLE;
    return {device.getContext()(),
            device.getDevice()(),
            device.getQueue()(),
            precision,
            hostFft(device),
            nullptr,
            nullptr};
}

cp_coordinates coordinatesOf(OpenCLContext &device) {
    return {device.getNumAtoms(), device.getPosq().getDeviceBuffer()(),
            device.getUseMixedPrecision() ? device.getPosqCorrection().getDeviceBuffer()() : nullptr,
            device.getVelm().getDeviceBuffer()(), device.getAtomIndexArray().getDeviceBuffer()()};
}

cp_buffers buffersOf(OpenCLContext &device) {
    const int derivativeCount = static_cast<int>(device.getEnergyParamDerivNames().size());
    return {device.getPosq().getDeviceBuffer()(),
            device.getLongForceBuffer().getDeviceBuffer()(),
            device.getEnergyBuffer().getDeviceBuffer()(),
            derivativeCount > 0 ? device.getEnergyParamDerivBuffer().getDeviceBuffer()() : nullptr,
            device.getPaddedNumAtoms(),
            static_cast<int>(device.getEnergyBuffer().getSize()),
            derivativeCount};
}

OpenCLPlatform::PlatformData &openCLDataOf(ContextImpl &context) {
    return *static_cast<OpenCLPlatform::PlatformData *>(context.getPlatformData());
}

OpenCLContext &firstDeviceOf(ContextImpl &context) {
    return *openCLDataOf(context).contexts[0];
}

} // namespace clusterpair
