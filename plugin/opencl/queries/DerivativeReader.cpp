#include "DerivativeReader.h"

#include <algorithm>
#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

std::vector<const char *> pointersTo(const std::vector<std::string> &names,
                                     const std::vector<std::string> &wanted) {
    std::vector<const char *> pointers(names.size());
    for (size_t i = 0; i < names.size(); i++)
        if (std::find(wanted.begin(), wanted.end(), names[i]) != wanted.end())
            pointers[i] = names[i].c_str();
    return pointers;
}

} // namespace

cp_reading *DerivativeReader::addSource(const std::vector<std::string> &names) {
    if (askedSources == sources.size()) {
        const cp_host host = hostOf(simulation.device);
        cp_reading *created = nullptr;
        callEngine(cp_reading_create, &host, &created);
        sources.push_back({{created, cp_reading_destroy}, {}});
    }
    Source &source = sources[askedSources++];
    source.names = names;
    return source.reading.get();
}

void DerivativeReader::askOffsets(PairForce &force) {
    const int number = simulation.pairForces.numberOf(force);
    if (cp_simulation_selects(simulation.get(), number, simulation.context.getLastForceGroups()))
        simulation.call(cp_simulation_ask_offsets, addSource(force.getGlobalNames()), number,
                        pointersTo(force.getGlobalNames(), force.getOffsetDerivatives()).data());
}

void DerivativeReader::ask() {
    OpenCLContext &device = simulation.device;
    const std::vector<std::string> &columns = device.getEnergyParamDerivNames();
    askedSources = 0;
    const bool hasFailed = cp_simulation_lacks_forces(simulation.get());
    if (!columns.empty()) {
        OpenCLArray &cells = device.getEnergyParamDerivBuffer();
        callEngine(cp_reading_ask_sums, addSource(columns), cells.getDeviceBuffer()(),
                   static_cast<int>(cells.getSize() / columns.size()), static_cast<int>(columns.size()));
    }
    bool hasDerivatives = !columns.empty();
    for (PairForce *force : PairForce::findAll(simulation.context)) {
        if (force->getOffsetDerivatives().empty())
            continue;
        hasDerivatives = true;
        if (&force->getContext() == &simulation.context && !hasFailed)
            askOffsets(*force);
    }
    // The workspace has an entry for each parameter, with what an outer force got from the forces inside it.
    if (!hasDerivatives)
        return;
    fromCpu = device.getEnergyParamDerivWorkspace();
    if (hasFailed)
        for (auto &entry : *fromCpu)
            entry.second = NAN;
}

void DerivativeReader::collect(std::map<std::string, double> &values) {
    if (fromCpu)
        values = *fromCpu;
    for (size_t k = 0; k < askedSources; k++) {
        const std::vector<std::string> &names = sources[k].names;
        std::vector<double> own(names.size());
        callEngine(cp_reading_add, sources[k].reading.get(), pointersTo(names, names).data(), own.data());
        for (size_t i = 0; i < names.size(); i++)
            values[names[i]] += own[i];
    }
}

} // namespace clusterpair
