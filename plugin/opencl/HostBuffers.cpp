#include "HostBuffers.h"

#include "Errors.h"
#include "HostFft.h"

#include "clusterpair/state.h"

#include "openmm/internal/ContextImpl.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// A listener, because the device deletes those.
struct StateOwner : ComputeContext::ReorderListener {
    Owned<cp_state> state{nullptr, cp_state_destroy};
    void execute() override {}
};

cp_state *stateOf(OpenCLContext &device, const cp_host &host) {
    for (ComputeContext::ReorderListener *listener : device.getReorderListeners())
        if (const auto *owner = dynamic_cast<StateOwner *>(listener))
            return owner->state.get();
    cp_state *state = nullptr;
    callEngine(cp_state_create, &host, &state);
    auto *owner = new StateOwner;
    owner->state.reset(state);
    device.addReorderListener(owner);
    return state;
}

} // namespace

cp_host hostOf(OpenCLContext &device) {
    const cp_precision precision = device.getUseDoublePrecision()  ? CP_DOUBLE
                                   : device.getUseMixedPrecision() ? CP_MIXED
                                                                   : CP_SINGLE;
    cp_host host = {device.getContext()(), device.getDevice()(),
                    device.getQueue()(),   precision,
                    hostFft(device),       nullptr};
    host.state = stateOf(device, host);
    return host;
}

cp_coordinates coordinatesOf(OpenCLContext &device) {
    return {device.getNumAtoms(), device.getPosq().getDeviceBuffer()(),
            device.getUseMixedPrecision() ? device.getPosqCorrection().getDeviceBuffer()() : nullptr,
            device.getVelm().getDeviceBuffer()(), device.getAtomIndexArray().getDeviceBuffer()()};
}

OpenCLPlatform::PlatformData &openCLDataOf(ContextImpl &context) {
    return *static_cast<OpenCLPlatform::PlatformData *>(context.getPlatformData());
}

OpenCLContext &firstDeviceOf(ContextImpl &context) {
    return *openCLDataOf(context).contexts[0];
}

std::vector<int> moleculeOfEachAtom(ContextImpl &context) {
    const std::vector<std::vector<int>> &molecules = context.getMolecules();
    std::vector<int> moleculeOfAtom(context.getSystem().getNumParticles());
    for (size_t molecule = 0; molecule < molecules.size(); molecule++)
        for (const int atom : molecules[molecule])
            moleculeOfAtom[atom] = static_cast<int>(molecule);
    return moleculeOfAtom;
}

} // namespace clusterpair
