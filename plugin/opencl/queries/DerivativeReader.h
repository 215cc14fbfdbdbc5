// An evaluation's parameter derivatives: the custom forces', and those by a ClusterPairForce's offsets.
#ifndef CLUSTERPAIR_DERIVATIVEREADER_H
#define CLUSTERPAIR_DERIVATIVEREADER_H

#include "Simulation.h"

#include <map>
#include <optional>

namespace clusterpair {

class DerivativeReader {
public:
    explicit DerivativeReader(OpenMM::ContextImpl &context) : simulation(Simulation::of(context)) {}

    // Comes straight after the evaluation, and does not wait for the device.
    void ask();
    // Once after each ask(), however much later. As in OpenMM, `values` stays if no force has a derivative.
    void collect(std::map<std::string, double> &values);

private:
    struct Source {
        Owned<cp_reading> reading{nullptr, cp_reading_destroy};
        std::vector<std::string> names;
    };

    cp_reading *addSource(const std::vector<std::string> &names);
    void askOffsets(PairForce &force);

    Simulation &simulation;
    std::optional<std::map<std::string, double>> fromCpu;
    std::vector<Source> sources; // kept for the next evaluation
    size_t askedSources = 0;
};

} // namespace clusterpair

#endif
