#include "Obc.h"

#include "Errors.h"

#include "openmm/reference/SimTKOpenMMRealType.h"

#include <cmath>
#include <sstream>

using namespace OpenMM;

namespace clusterpair {
namespace {

// In nm: what a radius loses before it descreens, and the radius of the probe that traces the surface.
constexpr double dielectricOffset = 0.009, probeRadius = 0.14;

std::string define(const GBSAOBCForce &force, const char *name, double value) {
    if (!std::isfinite(value))
        fail("a dielectric constant, the surface area energy or the cutoff of '", force.getName(),
             "' is not usable");
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(17);
    text << ';' << name << '=' << value;
    return text.str();
}

} // namespace

std::unique_ptr<CustomGBForce> asCustomForce(const GBSAOBCForce &force) {
    auto custom = std::make_unique<CustomGBForce>();
    custom->setName(force.getName());
    custom->setNonbondedMethod(static_cast<CustomGBForce::NonbondedMethod>(force.getNonbondedMethod()));
    custom->setCutoffDistance(force.getCutoffDistance());
    for (const char *name : {"charge", "radius", "scalingFactor"})
        custom->addPerParticleParameter(name);
    for (int i = 0; i < force.getNumParticles(); i++) {
        std::vector<double> own(3);
        force.getParticleParameters(i, own[0], own[1], own[2]);
        custom->addParticle(own);
    }

    // For OpenMM, a dielectric constant of zero turns the polar term off.
    const double solute = force.getSoluteDielectric(), solvent = force.getSolventDielectric();
    const double screening = solute != 0 && solvent != 0 ? ONE_4PI_EPS0 * (1 / solvent - 1 / solute) : 0;
    const bool hasCutoff = force.getNonbondedMethod() != GBSAOBCForce::NoCutoff;
    const std::string constants = define(force, "screening", screening) +
                                  define(force, "tension", 4 * M_PI * force.getSurfaceAreaEnergy()) +
                                  define(force, "shift", hasCutoff ? 1 / force.getCutoffDistance() : 0) +
                                  define(force, "offset", dielectricOffset) +
                                  define(force, "probe", probeRadius);
    // Twice the integral of r^-4 / (4 pi) over the second's sphere, outside the first's. Its shells from
    // `low` to `high` are partly filled, and any inside them wholly.
    custom->addComputedValue("twice",
                             "select(step(inner - high), 0, (l - h)*(1 - 0.25*(r - reach^2/r)*(l + h))"
                             "+ 0.5*log(low*h)/r + select(step(r + inner - reach), 0, 2*(1/inner - l)));"
                             "l = 1/low; h = 1/high; low = max(inner, abs(r - reach)); high = r + reach;"
                             "inner = radius1 - offset; reach = scalingFactor2*(radius2 - offset)" +
                                 constants,
                             CustomGBForce::ParticlePairNoExclusions);
    custom->addComputedValue("born",
                             "1/(1/inner - tanh(psi*(1 - psi*(0.8 - 4.85*psi)))/radius);"
                             "psi = 0.5*twice*inner; inner = radius - offset" +
                                 constants,
                             CustomGBForce::SingleParticle);
    custom->addEnergyTerm(
        "0.5*screening*charge^2/born + step(born)*tension*(radius + probe)^2*(radius/born)^6" + constants,
        CustomGBForce::SingleParticle);
    custom->addEnergyTerm("screening*charge1*charge2*(1/sqrt(r^2 + both*exp(-0.25*r^2/both)) - shift);"
                          "both = born1*born2" +
                              constants,
                          CustomGBForce::ParticlePairNoExclusions);
    return custom;
}

} // namespace clusterpair
