#include "DrudeTerms.h"

#include "Errors.h"

#include "openmm/CustomCompoundBondForce.h"
#include "openmm/DrudeForce.h"
#include "openmm/HarmonicBondForce.h"
#include "openmm/reference/SimTKOpenMMRealType.h"

#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The points are the Drude particle, its parent, and the ends of the axis.
constexpr char springAlongAxis[] = "stiffness/2*(dx*ax + dy*ay + dz*az)^2/(ax^2 + ay^2 + az^2);"
                                   "dx = x1 - x2; dy = y1 - y2; dz = z1 - z2;"
                                   "ax = x3 - x4; ay = y3 - y4; az = z3 - z4";

// The points are the Drude particle and the parent of one dipole, and then of the other.
std::string screenedCoulomb() {
    const auto between = [](const std::string &points) {
        const std::string r = "distance(" + points + ")", u = "decay*" + r;
        return "(1 - (1 + " + u + "/2)*exp(-" + u + "))/" + r;
    };
    return "strength*(" + between("p1, p3") + " - " + between("p1, p4") + " - " + between("p2, p3") + " + " +
           between("p2, p4") + ")";
}

bool isPresent(const DrudeDipole::Axis &axis) {
    return axis.from != -1 && axis.to != -1;
}

// Of the spring that gives this multiple of the dipole's polarizability.
double stiffnessFor(const DrudeDipole &dipole, double scale) {
    return ONE_4PI_EPS0 * dipole.charge * dipole.charge / (scale * dipole.polarizability);
}

// The three multiples average to one. The third's spring acts in every direction.
double isotropicStiffness(const DrudeDipole &dipole) {
    double scale = 3;
    for (const DrudeDipole::Axis &axis : dipole.axes)
        scale -= isPresent(axis) ? axis.scale : 1;
    return stiffnessFor(dipole, scale);
}

std::array<int, 5> particlesOf(const DrudeDipole &dipole) {
    return {dipole.particle, dipole.parent, dipole.axes[0].to, dipole.axes[1].from, dipole.axes[1].to};
}

} // namespace

DrudeTerms::DrudeTerms(const DrudeForce &force)
    : dipoles(dipolesOf(force)), pairs(screenedPairsOf(force)), group(force.getForceGroup()),
      isPeriodic(static_cast<const Force &>(force).usesPeriodicBoundaryConditions()) {}

void DrudeTerms::checkUpdateOf(const DrudeTerms &earlier) const {
    if (dipoles.size() != earlier.dipoles.size())
        fail("updateParametersInContext cannot change the number of Drude particles");
    if (pairs.size() != earlier.pairs.size())
        fail("updateParametersInContext cannot change the number of screened pairs");
    for (size_t i = 0; i < dipoles.size(); i++)
        if (particlesOf(dipoles[i]) != particlesOf(earlier.dipoles[i]))
            fail("updateParametersInContext cannot change the indices of Drude particle ", i);
    for (size_t i = 0; i < pairs.size(); i++)
        if (pairs[i].first != earlier.pairs[i].first || pairs[i].second != earlier.pairs[i].second)
            fail("updateParametersInContext cannot change the indices of screened pair ", i);
}

std::unique_ptr<Force> DrudeTerms::springs() const {
    auto force = std::make_unique<HarmonicBondForce>();
    for (const DrudeDipole &dipole : dipoles)
        force->addBond(dipole.particle, dipole.parent, 0, isotropicStiffness(dipole));
    return force->getNumBonds() > 0 ? std::move(force) : nullptr;
}

std::unique_ptr<Force> DrudeTerms::anisotropy() const {
    auto force = std::make_unique<CustomCompoundBondForce>(4, springAlongAxis);
    force->addPerBondParameter("stiffness");
    for (const DrudeDipole &dipole : dipoles)
        for (const DrudeDipole::Axis &axis : dipole.axes)
            if (isPresent(axis))
                force->addBond({dipole.particle, dipole.parent, axis.from, axis.to},
                               {stiffnessFor(dipole, axis.scale) - isotropicStiffness(dipole)});
    return force->getNumBonds() > 0 ? std::move(force) : nullptr;
}

// Only these take the nearest image, as on OpenMM's platforms.
std::unique_ptr<Force> DrudeTerms::screening() const {
    auto force = std::make_unique<CustomCompoundBondForce>(4, screenedCoulomb());
    force->addPerBondParameter("strength");
    force->addPerBondParameter("decay");
    force->setUsesPeriodicBoundaryConditions(isPeriodic);
    for (const ScreenedDipoles &pair : pairs) {
        const DrudeDipole &a = dipoles[pair.first], &b = dipoles[pair.second];
        const double length = std::cbrt(std::sqrt(a.polarizability * b.polarizability));
        force->addBond({a.particle, a.parent, b.particle, b.parent},
                       {ONE_4PI_EPS0 * a.charge * b.charge, pair.thole / length});
    }
    return force->getNumBonds() > 0 ? std::move(force) : nullptr;
}

std::vector<std::unique_ptr<Force>> DrudeTerms::asForces() const {
    std::vector<std::unique_ptr<Force>> forces;
    for (const auto make : {&DrudeTerms::springs, &DrudeTerms::anisotropy, &DrudeTerms::screening})
        if (std::unique_ptr<Force> force = (this->*make)())
            forces.emplace_back(std::move(force))->setForceGroup(group);
    return forces;
}

} // namespace clusterpair
