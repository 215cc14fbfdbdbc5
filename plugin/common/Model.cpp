#include "Model.h"

#include "Errors.h"

#include "openmm/internal/NonbondedForceImpl.h"

#include <algorithm>
#include <map>

using namespace OpenMM;

namespace clusterpair {
namespace {

// The options are passed on by number.
static_assert(int{ClusterPairForce::PlainCutoff} == CP_PLAIN_CUTOFF);
static_assert(int{ClusterPairForce::Tabulated} == CP_EWALD_TABULATED);
static_assert(int{ClusterPairForce::CharmmForceSwitch} == CP_CHARMM_FORCE_SWITCH);
static_assert(int{ClusterPairForce::TypeTable} == CP_TYPE_TABLE);
static_assert(int{ClusterPairForce::LorentzBerthelotGrid} == CP_GRID_LORENTZ_BERTHELOT);

// OpenMM's formulas for a mesh overflow or search for a very long time outside these ranges.
void checkAutomaticMesh(const System &system, const NonbondedForce &force) {
    const double tolerance = force.getEwaldErrorTolerance();
    if (!(tolerance >= 1e-20 && tolerance < 0.5))
        fail("the Ewald error tolerance must be at least 1e-20 and under 0.5, but it is ", tolerance);
    const double cutoff = force.getCutoffDistance();
    if (!(cutoff > 0))
        fail("the cutoff must be positive, but it is ", cutoff);
    Vec3 a, b, c;
    system.getDefaultPeriodicBoxVectors(a, b, c);
    const double cutoffsPerEdge = std::max({a[0], b[1], c[2]}) / cutoff;
    if (!(cutoffsPerEdge <= CP_MAX_GRID_SIZE))
        fail("the box is ", cutoffsPerEdge, " cutoffs long, which needs a grid beyond the limit of ",
             CP_MAX_GRID_SIZE, " points per edge");
}

cp_mesh openmmMesh(const System &system, const NonbondedForce &force, bool dispersion) {
    const bool ewald = force.getNonbondedMethod() == NonbondedForce::Ewald;
    if (ewald || !isMeshExplicit(force, dispersion))
        checkAutomaticMesh(system, force);
    cp_mesh mesh{};
    int *size = mesh.size;
    if (ewald)
        NonbondedForceImpl::calcEwaldParameters(system, force, mesh.alpha, size[0], size[1], size[2]);
    else
        NonbondedForceImpl::calcPMEParameters(system, force, mesh.alpha, size[0], size[1], size[2],
                                              dispersion);
    return mesh;
}

} // namespace

bool isMeshExplicit(const NonbondedForce &force, bool dispersion) {
    cp_mesh mesh{};
    const auto get = dispersion ? &NonbondedForce::getLJPMEParameters : &NonbondedForce::getPMEParameters;
    (force.*get)(mesh.alpha, mesh.size[0], mesh.size[1], mesh.size[2]);
    return mesh.alpha != 0;
}

Model::Model(const NonbondedForce &force) : cp_model{} {
    readSettings(force);
    readParameters(force);
    readOffsets(force);
    if (const auto *extended = dynamic_cast<const ClusterPairForce *>(&force))
        readExtensions(*extended);
}

Model::Model(const System &system, const NonbondedForce &force) : Model(force) {
    if (method >= CP_EWALD)
        coulomb_mesh = openmmMesh(system, force, false);
    if (method == CP_LJPME)
        dispersion_mesh = openmmMesh(system, force, true);
}

void Model::readSettings(const NonbondedForce &force) {
    method = static_cast<cp_method>(force.getNonbondedMethod());
    cutoff = force.getCutoffDistance();
    periodic_exceptions = force.getExceptionsUsePeriodicBoundaryConditions();
    dispersion_correction = force.getUseDispersionCorrection();
    reaction_field_dielectric = force.getReactionFieldDielectric();
    use_switch = force.getUseSwitchingFunction();
    switch_distance = force.getSwitchingDistance();
}

void Model::readParameters(const NonbondedForce &force) {
    particle_count = force.getNumParticles();
    particleStore.resize(particle_count);
    for (int i = 0; i < particle_count; i++) {
        cp_particle &particle = particleStore[i];
        force.getParticleParameters(i, particle.charge, particle.sigma, particle.epsilon);
    }
    particles = particleStore.data();

    exception_count = force.getNumExceptions();
    exceptionStore.resize(exception_count);
    for (int i = 0; i < exception_count; i++) {
        cp_exception &pair = exceptionStore[i];
        force.getExceptionParameters(i, pair.first, pair.second, pair.charge_product, pair.sigma,
                                     pair.epsilon);
    }
    exceptions = exceptionStore.data();
}

void Model::readOffsets(const NonbondedForce &force) {
    std::map<std::string, int> indexOfGlobal;
    global_count = force.getNumGlobalParameters();
    for (int i = 0; i < global_count; i++) {
        globalNames.push_back(force.getGlobalParameterName(i));
        globalDefaultStore.push_back(force.getGlobalParameterDefaultValue(i));
        indexOfGlobal[globalNames.back()] = i; // a repeated name takes its last default, as in a Context
    }
    global_defaults = globalDefaultStore.data();

    const auto read = [&](int count, auto getOffset) {
        std::vector<cp_offset> offsets(count);
        std::string name;
        for (int i = 0; i < count; i++) {
            cp_offset &offset = offsets[i];
            (force.*getOffset)(i, name, offset.target, offset.charge, offset.sigma, offset.epsilon);
            offset.global = indexOfGlobal.at(name);
        }
        return offsets;
    };
    particle_offset_count = force.getNumParticleParameterOffsets();
    particleOffsetStore = read(particle_offset_count, &NonbondedForce::getParticleParameterOffset);
    particle_offsets = particleOffsetStore.data();
    exception_offset_count = force.getNumExceptionParameterOffsets();
    exceptionOffsetStore = read(exception_offset_count, &NonbondedForce::getExceptionParameterOffset);
    exception_offsets = exceptionOffsetStore.data();
}

void Model::readExtensions(const ClusterPairForce &force) {
    cutoff_electrostatics = static_cast<cp_cutoff_electrostatics>(force.getCutoffElectrostatics());
    exclusions_use_reaction_field = force.getExclusionsUseReactionField();
    ewald_evaluation = static_cast<cp_ewald_evaluation>(force.getEwaldEvaluation());
    coulomb_modifier = static_cast<cp_modifier>(force.getCoulombModifier());
    combination_rule = static_cast<cp_combination_rule>(force.getCombinationRule());
    lj_modifier = static_cast<cp_modifier>(force.getLJModifier());
    lj_cutoff = force.getLJCutoffDistance();
    grid_rule = static_cast<cp_grid_rule>(force.getLJPMEGridRule());

    for (int i = 0; i < particle_count; i++)
        particleStore[i].type = force.getParticleType(i);
    type_count = force.getNumTypes();
    for (int i = 0; i < type_count; i++)
        for (int j = 0; j < type_count; j++) {
            cp_type_pair &pair = typePairStore.emplace_back();
            force.getTypePairParameters(i, j, pair.c12, pair.c6, pair.c4);
        }
    type_pairs = typePairStore.data();
}

} // namespace clusterpair
