#include "DispersionMesh.h"

#include "CustomParameters.h"
#include "Errors.h"
#include "Formulas.h"

#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

constexpr int smallestGrid = 6;      // for the Coulomb mesh, which holds no charge
constexpr double typicalSigma = 0.3; // nm; keeps weights that are added and subtracted of one size

std::unique_ptr<NonbondedForce> makeEmptyMesh(const Model &model) {
    auto mesh = std::make_unique<NonbondedForce>();
    const cp_mesh &grid = model.dispersion_mesh;
    mesh->setNonbondedMethod(NonbondedForce::LJPME);
    mesh->setCutoffDistance(model.cutoff);
    mesh->setIncludeDirectSpace(false);
    mesh->setPMEParameters(grid.alpha, smallestGrid, smallestGrid, smallestGrid);
    mesh->setLJPMEParameters(grid.alpha, grid.size[0], grid.size[1], grid.size[2]);
    return mesh;
}

std::unique_ptr<NonbondedForce> makeGeometricMesh(const Model &model) {
    auto mesh = makeEmptyMesh(model);
    for (int i = 0; i < model.particle_count; i++) {
        const cp_particle particle = effectiveParticle(model, i);
        mesh->addParticle(0, particle.sigma, particle.epsilon);
    }
    const std::vector<std::string> &globals = model.getGlobalNames();
    for (int i = 0; i < model.global_count; i++)
        mesh->addGlobalParameter(globals[i], model.global_defaults[i]);
    for (int i = 0; i < model.particle_offset_count; i++) {
        const cp_offset &offset = model.particle_offsets[i];
        mesh->addParticleParameterOffset(globals[offset.global], offset.target, 0, offset.sigma,
                                         offset.epsilon);
    }
    return mesh;
}

// A pair's C6 is w_i w_j, where w is the sum of sqrt(epsilon) s^3 (sigma/s)^k over these k.
std::unique_ptr<NonbondedForce> makePowerMesh(const Model &model, std::initializer_list<int> powers) {
    auto mesh = makeEmptyMesh(model);
    for (int i = 0; i < model.particle_count; i++) {
        const cp_particle particle = effectiveParticle(model, i);
        double sum = 0;
        for (int power : powers)
            sum += std::pow(particle.sigma / typicalSigma, power);
        mesh->addParticle(0, typicalSigma, particle.epsilon * sum * sum / 4);
    }
    return mesh;
}

} // namespace

std::unique_ptr<CustomCVForce> makeDispersionMesh(const Model &model) {
    auto sum = std::make_unique<CustomCVForce>("0");
    const auto add = [&](double weight, std::unique_ptr<NonbondedForce> mesh) {
        const std::string name = "mesh" + std::to_string(sum->getNumCollectiveVariables());
        sum->addCollectiveVariable(name, mesh.release());
        sum->setEnergyFunction(sum->getEnergyFunction() + "+(" + formulas::number(weight) + ")*" + name);
    };
    if (model.grid_rule == CP_GRID_GEOMETRIC) {
        add(1, makeGeometricMesh(model));
        return sum;
    }
    if (hasLennardJonesOffsets(model))
        fail("OpenMM's own forces cannot give a Lorentz-Berthelot LJPME grid with offsets of sigma or "
             "epsilon, so this force needs the plugin");
    // Expand (sigma_i + sigma_j)^6. OpenMM's mesh has only squares, and 2ab = (a + b)^2 - a^2 - b^2.
    constexpr double binomial[] = {1, 6, 15, 20};
    add(binomial[3] / 16, makePowerMesh(model, {3}));
    for (int k = 0; k < 3; k++) {
        add(binomial[k] / 16, makePowerMesh(model, {k, 6 - k}));
        add(-binomial[k] / 16, makePowerMesh(model, {k}));
        add(-binomial[k] / 16, makePowerMesh(model, {6 - k}));
    }
    return sum;
}

} // namespace clusterpair
