// What the plugin reads of OpenMM's Drude classes. Their getters are in a library that it does not link,
// since that may be absent.
#ifndef CLUSTERPAIR_DRUDEMEMBERS_H
#define CLUSTERPAIR_DRUDEMEMBERS_H

#include <array>
#include <vector>

namespace OpenMM {
class DrudeForce;
class DrudeIntegrator;
} // namespace OpenMM

namespace clusterpair {

struct DrudeDipole {
    // The polarizability along the line between two atoms, as a multiple of the mean.
    struct Axis {
        int from, to; // it is absent if either is -1
        double scale;
    };

    int particle, parent;
    double charge, polarizability;
    std::array<Axis, 2> axes;
};

struct ScreenedDipoles {
    int first, second; // places among the dipoles
    double thole;
};

std::vector<DrudeDipole> dipolesOf(const OpenMM::DrudeForce &force);
std::vector<ScreenedDipoles> screenedPairsOf(const OpenMM::DrudeForce &force);
double wallDistanceOf(const OpenMM::DrudeIntegrator &integrator);

} // namespace clusterpair

#endif
