#include "DeviceEngine.h"

#include "Errors.h"
#include "HostFft.h"

#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

cp_precision precisionOf(const OpenCLContext &device) {
    if (device.getUseDoublePrecision())
        return CP_DOUBLE;
    return device.getUseMixedPrecision() ? CP_MIXED : CP_SINGLE;
}

} // namespace

DeviceEngine::DeviceEngine(OpenCLContext &device, const cp_model &model, const cp_options &options)
    : device(device) {
    const cp_host host = {device.getContext()(), device.getDevice()(), device.getQueue()(),
                          precisionOf(device), hostFft(device)};
    cp_engine *created = nullptr;
    callEngine(cp_engine_create, &host, &model, &options, &created);
    engine.reset(created);
}

void DeviceEngine::begin(const Evaluation &evaluation) {
    begun = false;
    if (evaluation.want == 0 || !(evaluation.direct || evaluation.reciprocal))
        return;
    cp_request request{};
    request.want = evaluation.want;
    request.direct = evaluation.direct;
    request.reciprocal = evaluation.reciprocal;
    request.globals = evaluation.globals;
    Vec3 box[3];
    device.getPeriodicBoxVectors(box[0], box[1], box[2]);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            request.box[i][j] = box[i][j];
    request.positions = device.getPosq().getDeviceBuffer()();
    request.forces = device.getLongForceBuffer().getDeviceBuffer()();
    request.force_stride = device.getPaddedNumAtoms();
    request.energies = device.getEnergyBuffer().getDeviceBuffer()();
    request.energy_count = static_cast<int>(device.getEnergyBuffer().getSize());
    callEngine(cp_engine_begin, engine.get(), &request);
    begun = true;
}

cp_result DeviceEngine::finish() {
    cp_result result{};
    if (std::exchange(begun, false))
        callEngine(cp_engine_finish, engine.get(), &result);
    return result;
}

} // namespace clusterpair
