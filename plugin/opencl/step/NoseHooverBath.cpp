#include "NoseHooverBath.h"

#include "openmm/reference/SimTKOpenMMRealType.h"

#include <istream>
#include <ostream>

using namespace OpenMM;

namespace clusterpair {
namespace {

cp_chain chainOf(const NoseHooverChain &thermostat, bool isRelative) {
    cp_chain chain{};
    chain.thermal_energy =
        BOLTZ * (isRelative ? thermostat.getRelativeTemperature() : thermostat.getTemperature());
    chain.frequency =
        isRelative ? thermostat.getRelativeCollisionFrequency() : thermostat.getCollisionFrequency();
    chain.degrees_of_freedom = isRelative ? 3 * static_cast<int>(thermostat.getThermostatedPairs().size())
                                          : thermostat.getNumDegreesOfFreedom();
    chain.length = thermostat.getChainLength();
    chain.substeps = thermostat.getNumMultiTimeSteps();
    const std::vector<double> weights = thermostat.getYoshidaSuzukiWeights();
    chain.weight_count = static_cast<int>(weights.size());
    std::copy_n(weights.begin(), std::min(chain.weight_count, CP_MAX_CHAIN_WEIGHTS), chain.weights);
    return chain;
}

template <class Number> void write(std::ostream &stream, Number number) {
    stream.write(reinterpret_cast<const char *>(&number), sizeof number);
}

template <class Number> Number read(std::istream &stream) {
    Number number{};
    if (!stream.read(reinterpret_cast<char *>(&number), sizeof number))
        fail("the checkpoint ends within the state of the Nose-Hoover chains");
    return number;
}

} // namespace

NoseHooverBath::NoseHooverBath(Simulation &simulation, const NoseHooverIntegrator &integrator)
    : simulation(simulation), integrator(integrator), thermostatCount(integrator.getNumThermostats()) {
    for (int i = 0; i < thermostatCount; i++)
        longestChain = std::max(longestChain, integrator.getThermostat(i).getChainLength());
}

// OpenMM swaps identical molecules, even if they are in different thermostats.
void NoseHooverBath::arrange() {
    const int atomCount = simulation.device.getNumAtoms();
    std::vector<int> placeOf(atomCount), subsystems(atomCount, -1);
    for (int place = 0; place < atomCount; place++)
        placeOf[simulation.device.getAtomIndex()[place]] = place;
    const auto enter = [&](int particle, int thermostat) {
        if (particle < 0 || particle >= atomCount)
            fail("a Nose-Hoover thermostat names particle ", particle, ", but there are ", atomCount);
        subsystems[placeOf[particle]] = thermostat;
        return placeOf[particle];
    };
    std::vector<cp_atom_pair> pairs;
    for (int i = 0; i < thermostatCount; i++) {
        for (const int particle : integrator.getThermostat(i).getThermostatedAtoms())
            enter(particle, i);
        for (const auto &[first, second] : integrator.getThermostat(i).getThermostatedPairs())
            pairs.push_back({enter(first, i), enter(second, i)});
    }
    const cp_bath_layout layout = {pairs.data(), static_cast<int>(pairs.size()), subsystems.data(),
                                   thermostatCount, longestChain};
    if (handle == nullptr)
        simulation.call(cp_simulation_add_bath, &layout, &handle);
    else
        simulation.call(
            [&](cp_simulation *, cp_error *error) { return cp_bath_rearrange(handle, &layout, error); });
    reorderings = simulation.reorderings;
}

cp_bath *NoseHooverBath::get() {
    if (integrator.getNumThermostats() != thermostatCount)
        fail(
            "a thermostat was added to the NoseHooverIntegrator of an existing Context; call reinitialize()");
    if (reorderings != simulation.reorderings)
        arrange();
    std::vector<cp_chain> chains(2 * static_cast<size_t>(thermostatCount));
    for (size_t i = 0; i < chains.size(); i++)
        chains[i] = chainOf(integrator.getThermostat(static_cast<int>(i / 2)), i % 2 != 0);
    simulation.call(
        [&](cp_simulation *, cp_error *error) { return cp_bath_set_chains(handle, chains.data(), error); });
    return handle;
}

int NoseHooverBath::lengthOf(size_t chain) const {
    return integrator.getThermostat(static_cast<int>(chain / 2)).getChainLength();
}

ChainStates NoseHooverBath::getStates() {
    ChainStates states(2 * static_cast<size_t>(thermostatCount));
    std::vector<cp_bead> beads(states.size() * longestChain);
    call(cp_bath_get_beads, beads.data());
    for (size_t i = 0; i < states.size(); i++)
        states[i].assign(&beads[i * longestChain], &beads[i * longestChain] + lengthOf(i));
    if (thermostatCount > 0 && integrator.getThermostat(thermostatCount - 1).getThermostatedPairs().empty())
        states.pop_back();
    return states;
}

void NoseHooverBath::setStates(const ChainStates &states) {
    const size_t chainCount = 2 * static_cast<size_t>(thermostatCount);
    std::vector<cp_bead> beads(chainCount * longestChain);
    for (size_t i = 0; i < std::min(chainCount, states.size()); i++)
        if (static_cast<int>(states[i].size()) == lengthOf(i))
            std::copy(states[i].begin(), states[i].end(), &beads[i * longestChain]);
    call(cp_bath_set_beads, beads.data());
}

bool NoseHooverBath::hasDoubles() const {
    return simulation.device.getUseDoublePrecision() || simulation.device.getUseMixedPrecision();
}

// The count of chains, and for each its number, its length and its beads.
void NoseHooverBath::writeCheckpoint(std::ostream &stream) {
    const ChainStates states = getStates();
    write(stream, static_cast<int>(states.size()));
    for (size_t i = 0; i < states.size(); i++) {
        write(stream, static_cast<int>(i));
        write(stream, static_cast<int>(states[i].size()));
        for (const cp_bead &bead : states[i])
            for (const double value : {bead.position, bead.velocity})
                hasDoubles() ? write(stream, value) : write(stream, static_cast<float>(value));
    }
}

void NoseHooverBath::readCheckpoint(std::istream &stream) {
    const auto readValue = [&] { return hasDoubles() ? read<double>(stream) : read<float>(stream); };
    ChainStates states(2 * static_cast<size_t>(thermostatCount));
    // Most other integrators write nothing.
    const int count = stream.peek() == std::istream::traits_type::eof() ? 0 : read<int>(stream);
    for (int i = 0; i < count; i++) {
        const auto chain = static_cast<size_t>(read<int>(stream));
        std::vector<cp_bead> beads;
        for (int left = read<int>(stream); left > 0; left--)
            beads.push_back({readValue(), readValue()});
        if (chain < states.size())
            states[chain] = beads;
    }
    setStates(states);
}

} // namespace clusterpair
