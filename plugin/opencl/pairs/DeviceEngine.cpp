#include "DeviceEngine.h"

#include "Errors.h"
#include "HostBuffers.h"

#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

template <class Number> void moveSums(OpenCLContext &device, std::vector<double> &sums) {
    std::vector<Number> cells;
    device.getEnergyParamDerivBuffer().download(cells);
    device.clearBuffer(device.getEnergyParamDerivBuffer());
    for (size_t i = 0; i < cells.size(); i++)
        sums[i % sums.size()] += cells[i];
}

} // namespace

DeviceEngine::DeviceEngine(OpenCLContext &device, const std::vector<cp_force> &forces,
                           const cp_options &options)
    : device(device) {
    const cp_host host = hostOf(device);
    cp_engine *created = nullptr;
    callEngine(cp_engine_create, &host, forces.data(), static_cast<int>(forces.size()), &options, &created);
    engine.reset(created);
}

cp_request DeviceEngine::makeRequest(const Evaluation &evaluation) const {
    cp_request request{};
    request.is_aside = evaluation.isAside;
    request.want = evaluation.want;
    request.selections = evaluation.selections.data();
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
    return request;
}

void DeviceEngine::begin(const Evaluation &evaluation) {
    begunIn.reset();
    if (evaluation.want == 0)
        return;
    cp_request request = makeRequest(evaluation);
    derivatives.assign(evaluation.wantsDerivatives ? device.getEnergyParamDerivNames().size() : 0, 0);
    if (evaluation.wantsDerivatives) {
        request.derivatives = device.getEnergyParamDerivBuffer().getDeviceBuffer()();
        request.derivative_count = static_cast<int>(derivatives.size());
        request.host_derivatives = derivatives.data();
    }
    callEngine(cp_engine_begin, engine.get(), &request);
    begunIn = device.getComputeForceCount();
}

cp_result DeviceEngine::finish() {
    cp_result result{};
    if (std::exchange(begunIn, std::nullopt) != device.getComputeForceCount())
        return result;
    callEngine(cp_engine_finish, engine.get(), &result);
    if (!derivatives.empty())
        deliverDerivatives();
    return result;
}

// OpenMM reads the derivatives from the first device alone, and the outputs are numbered by its names.
void DeviceEngine::deliverDerivatives() {
    OpenCLContext &first = *device.getPlatformData().contexts[0];
    if (&device != &first)
        (hostOf(device).precision == CP_SINGLE ? moveSums<float> : moveSums<double>)(device, derivatives);
    for (size_t i = 0; i < derivatives.size(); i++)
        first.getEnergyParamDerivWorkspace()[first.getEnergyParamDerivNames()[i]] += derivatives[i];
}

} // namespace clusterpair
