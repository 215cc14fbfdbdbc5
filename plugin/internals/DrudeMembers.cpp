#include "DrudeMembers.h"

#include "Reveal.h"

#include "openmm/DrudeForce.h"
#include "openmm/DrudeIntegrator.h"

using namespace OpenMM;

namespace clusterpair {

struct DrudeParticles {};
auto reveal(DrudeParticles);
template struct Reveal<DrudeParticles, &DrudeForce::particles>;

struct DrudePairs {};
auto reveal(DrudePairs);
template struct Reveal<DrudePairs, &DrudeForce::screenedPairs>;

struct DrudeWall {};
auto reveal(DrudeWall);
template struct Reveal<DrudeWall, &DrudeIntegrator::maxDrudeDistance>;

std::vector<DrudeDipole> dipolesOf(const DrudeForce &force) {
    std::vector<DrudeDipole> dipoles;
    for (const auto &each : force.*reveal(DrudeParticles{})) {
        const DrudeDipole::Axis first = {each.particle1, each.particle2, each.aniso12};
        const DrudeDipole::Axis second = {each.particle3, each.particle4, each.aniso34};
        dipoles.push_back({each.particle, each.particle1, each.charge, each.polarizability, {first, second}});
    }
    return dipoles;
}

std::vector<ScreenedDipoles> screenedPairsOf(const DrudeForce &force) {
    std::vector<ScreenedDipoles> pairs;
    for (const auto &each : force.*reveal(DrudePairs{}))
        pairs.push_back({each.particle1, each.particle2, each.thole});
    return pairs;
}

double wallDistanceOf(const DrudeIntegrator &integrator) {
    return integrator.*reveal(DrudeWall{});
}

} // namespace clusterpair
