#include "EquivalentForces.h"

#include "CustomParameters.h"
#include "DispersionMesh.h"
#include "Errors.h"
#include "Formulas.h"

#include "openmm/CustomVolumeForce.h"
#include "openmm/TabulatedFunction.h"

#include <algorithm>
#include <cmath>

using namespace OpenMM;
using std::string;

namespace clusterpair {
namespace {

static_assert(countOptions() == 8, "EquivalentForces must express a new option, or refuse it");

double dielectricOf(const cp_model &model) {
    switch (model.cutoff_electrostatics) {
    case CP_REACTION_FIELD:
        return model.reaction_field_dielectric;
    case CP_PLAIN_CUTOFF:
        return 1;
    }
    fail("unknown cutoff electrostatics ", model.cutoff_electrostatics);
}

// Inside the cutoff, the electrostatics add qq (k r^2 + shift) to 1/r or to erfc(alpha r)/r.
struct Electrostatics {
    explicit Electrostatics(const cp_model &model) {
        const bool shifted = cp_model_coulomb_modifier(&model) == CP_POTENTIAL_SHIFT;
        const double cutoff = model.cutoff;
        if (model.method >= CP_EWALD) {
            shift = shifted ? -std::erfc(model.coulomb_mesh.alpha * cutoff) / cutoff : 0;
        } else if (model.method != CP_NO_CUTOFF) {
            dielectric = dielectricOf(model);
            k = (dielectric - 1) / ((2 * dielectric + 1) * std::pow(cutoff, 3));
            stockShift = -1 / cutoff - k * cutoff * cutoff;
            shift = shifted ? stockShift : 0;
            reachesExcludedPairs = model.exclusions_use_reaction_field;
        }
    }

    double dielectric = 0, k = 0, shift = 0;
    double stockShift = 0; // NonbondedForce's
    bool reachesExcludedPairs = false;
};

bool isPeriodic(const cp_model &model) {
    return model.method >= CP_CUTOFF_PERIODIC;
}

bool hasShorterCutoff(const cp_model &model) {
    return model.method != CP_NO_CUTOFF && cp_model_lj_cutoff(&model) < model.cutoff;
}

// Whether the Lennard-Jones term ends as OpenMM's forces let it without help from an expression.
bool hasStockModifier(const cp_model &model) {
    const cp_modifier modifier = cp_model_lj_modifier(&model);
    return !hasShorterCutoff(model) && model.method != CP_LJPME &&
           (modifier == CP_MODIFIER_NONE || modifier == CP_POTENTIAL_SWITCH);
}

bool hasStockLennardJones(const cp_model &model) {
    const bool stockMesh = model.method == CP_LJPME && model.grid_rule == CP_GRID_GEOMETRIC &&
                           cp_model_lj_modifier(&model) == CP_POTENTIAL_SHIFT && !hasShorterCutoff(model);
    return model.combination_rule == CP_LORENTZ_BERTHELOT && (stockMesh || hasStockModifier(model));
}

// The exceptions keep theirs.
void removeLennardJones(const Model &model, NonbondedForce &force) {
    for (int i = 0; i < model.particle_count; i++)
        force.setParticleParameters(i, model.particles[i].charge, 1, 0);
    for (int i = 0; i < model.particle_offset_count; i++) {
        const cp_offset &offset = model.particle_offsets[i];
        const string &global = model.getGlobalNames()[offset.global];
        force.setParticleParameterOffset(i, global, offset.target, offset.charge, 0, 0);
    }
    force.setUseDispersionCorrection(false);
    if (model.method == CP_LJPME)
        force.setNonbondedMethod(NonbondedForce::PME);
}

// An exception of a particle with itself is ignored. It stays, so that the others keep their indices.
void emptySelfExceptions(const Model &model, NonbondedForce &force) {
    for (int i = 0; i < model.exception_count; i++)
        if (const int particle = model.exceptions[i].first; particle == model.exceptions[i].second)
            force.setExceptionParameters(i, particle, particle, 0, 1, 0);
}

std::vector<double> tableOf(const cp_model &model, double cp_type_pair::*coefficient) {
    std::vector<double> table(static_cast<size_t>(model.type_count) * model.type_count);
    for (size_t i = 0; i < table.size(); i++)
        table[i] = model.type_pairs[i].*coefficient;
    return table;
}

// Returns whether there is an r^-4 term.
bool addTables(const cp_model &model, CustomNonbondedForce &force) {
    const auto add = [&](const char *name, const std::vector<double> &table) {
        force.addTabulatedFunction(name, new Discrete2DFunction(model.type_count, model.type_count, table));
    };
    add("c12Table", tableOf(model, &cp_type_pair::c12));
    add("c6Table", tableOf(model, &cp_type_pair::c6));
    const std::vector<double> c4 = tableOf(model, &cp_type_pair::c4);
    const bool withC4 = std::any_of(c4.begin(), c4.end(), [](double value) { return value != 0; });
    if (withC4)
        add("c4Table", c4);
    return withC4;
}

// Returns the expression with its definitions.
string addLennardJones(const Model &model, bool switchedByOpenMM, CustomNonbondedForce &force,
                       CustomParameters &parameters) {
    const bool table = model.combination_rule == CP_TYPE_TABLE, mesh = model.method == CP_LJPME;
    if (table)
        parameters.addType();
    if (!table || mesh)
        parameters.addSigmaAndEpsilon();
    const bool withC4 = table && addTables(model, force);
    const cp_modifier modifier = switchedByOpenMM ? CP_MODIFIER_NONE : cp_model_lj_modifier(&model);
    string energy = formulas::lennardJones(modifier, model.switch_distance, withC4);
    if (mesh)
        energy += "+" + formulas::meshCancellation(modifier == CP_POTENTIAL_SHIFT);
    // OpenMM's GPU platforms allow one cutoff for each force group.
    if (hasShorterCutoff(model))
        energy = "step(rv-r)*(" + energy + ")";
    return energy + formulas::lennardJonesDefinitions(model, withC4) +
           (mesh ? formulas::meshDefinitions(model) : "");
}

std::unique_ptr<CustomNonbondedForce> makePairs(const Model &model, bool withLennardJones,
                                                double coulombShift) {
    auto force = std::make_unique<CustomNonbondedForce>("");
    CustomParameters parameters(model);
    const bool switched = withLennardJones && coulombShift == 0 && hasStockModifier(model) &&
                          cp_model_lj_modifier(&model) == CP_POTENTIAL_SWITCH;
    string energy = withLennardJones ? addLennardJones(model, switched, *force, parameters) : "0";
    if (coulombShift != 0) {
        parameters.addCharge();
        energy = "shift*qq+" + energy + formulas::define("shift", coulombShift) +
                 formulas::chargeProductDefinition();
    }
    force->setEnergyFunction(energy + parameters.definitions({"1", "2"}));
    force->setNonbondedMethod(static_cast<CustomNonbondedForce::NonbondedMethod>(
        std::min(model.method, CP_CUTOFF_PERIODIC))); // the first three methods are numbered alike
    force->setCutoffDistance(model.cutoff);
    force->setUseSwitchingFunction(switched);
    force->setSwitchingDistance(model.switch_distance);
    parameters.addGlobalsTo(*force);
    for (const string &name : parameters.names({""}))
        force->addPerParticleParameter(name);
    for (int i = 0; i < model.particle_count; i++)
        force->addParticle(parameters.values({i}));
    for (int i = 0; i < model.exception_count; i++)
        force->addExclusion(model.exceptions[i].first, model.exceptions[i].second);
    return force;
}

std::unique_ptr<CustomBondForce> makeExcludedPairs(const Model &model, const string &energy,
                                                   const CustomParameters &parameters, bool periodic) {
    auto force = std::make_unique<CustomBondForce>(energy + parameters.definitions({"1", "2"}));
    force->setUsesPeriodicBoundaryConditions(periodic);
    parameters.addGlobalsTo(*force);
    for (const string &name : parameters.names({"1", "2"}))
        force->addPerBondParameter(name);
    for (int i = 0; i < model.exception_count; i++) {
        const cp_exception &pair = model.exceptions[i];
        if (pair.first != pair.second)
            force->addBond(pair.first, pair.second, parameters.values({pair.first, pair.second}));
    }
    return force;
}

std::unique_ptr<CustomBondForce> makeExcludedField(const Model &model, const Electrostatics &field) {
    const string energy = "step(rc-r)*qq*(k*r^2+shift)" + formulas::define("rc", model.cutoff) +
                          formulas::define("k", field.k) + formulas::define("shift", field.shift) +
                          formulas::chargeProductDefinition();
    return makeExcludedPairs(model, energy, CustomParameters(model).addCharge(), isPeriodic(model));
}

std::unique_ptr<CustomBondForce> makeExcludedMesh(const Model &model) {
    const string energy = formulas::meshCancellation(false) + formulas::meshDefinitions(model);
    return makeExcludedPairs(model, energy, CustomParameters(model).addSigmaAndEpsilon(),
                             model.periodic_exceptions);
}

std::unique_ptr<CustomExternalForce> makeSelfEnergy(const Model &model, double shift) {
    CustomParameters parameters(model);
    parameters.addCharge();
    auto force = std::make_unique<CustomExternalForce>(
        "shift*qq/2" + formulas::define("shift", shift) + formulas::chargeProductDefinition() +
        "; charge1=charge; charge2=charge" + parameters.definitions({""}));
    parameters.addGlobalsTo(*force);
    for (const string &name : parameters.names({""}))
        force->addPerParticleParameter(name);
    for (int i = 0; i < model.particle_count; i++)
        force->addParticle(i, parameters.values({i}));
    return force;
}

void label(Force *part, const Force &whole, const char *role, int group) {
    if (part == nullptr)
        return;
    part->setName(whole.getName() + " " + role);
    part->setForceGroup(group);
}

} // namespace

EquivalentForces::EquivalentForces(const System &system, const NonbondedForce &force)
    : nonbonded(std::make_unique<NonbondedForce>(force)) {
    if (force.getName() == ClusterPairForce().getName())
        nonbonded->setName(NonbondedForce().getName());
    if (!usesExtensions(*optionsOf(force)))
        return;
    const Model model(system, force);
    callEngine(cp_model_check, &model);
    const Electrostatics field(model);
    const bool movesLennardJones = !hasStockLennardJones(model);
    const bool movesMesh = movesLennardJones && model.method == CP_LJPME;

    emptySelfExceptions(model, *nonbonded);
    if (field.stockShift != 0)
        nonbonded->setReactionFieldDielectric(field.dielectric);
    nonbonded->setUseSwitchingFunction(!movesLennardJones &&
                                       cp_model_lj_modifier(&model) == CP_POTENTIAL_SWITCH);
    if (movesLennardJones)
        removeLennardJones(model, *nonbonded);
    if (movesMesh)
        dispersionMesh = makeDispersionMesh(model);
    const int group = force.getForceGroup(), reciprocalGroup = force.getReciprocalSpaceForceGroup();
    label(dispersionMesh.get(), *nonbonded, "dispersion mesh", reciprocalGroup < 0 ? group : reciprocalGroup);
    if (!force.getIncludeDirectSpace())
        return;

    const double missingShift = field.shift - field.stockShift;
    if (movesLennardJones || missingShift != 0)
        pairs = makePairs(model, movesLennardJones, missingShift);
    if (movesLennardJones)
        callEngine(cp_model_dispersion_correction, &model, &correctionTimesVolume);
    pairsCanCorrect = hasStockModifier(model) && missingShift == 0 && !hasLennardJonesOffsets(model);
    if (movesMesh)
        excludedPairs = makeExcludedMesh(model);
    if (field.reachesExcludedPairs) {
        excludedPairs = makeExcludedField(model, field);
        selfEnergy = makeSelfEnergy(model, field.shift);
    }
    label(pairs.get(), *nonbonded, "pairs", group);
    label(excludedPairs.get(), *nonbonded, "excluded pairs", group);
    label(selfEnergy.get(), *nonbonded, "self energy", group);
}

std::vector<const Force *> EquivalentForces::list() const {
    std::vector<const Force *> forces = {nonbonded.get(), pairs.get(), excludedPairs.get(), selfEnergy.get(),
                                         dispersionMesh.get()};
    forces.erase(std::remove(forces.begin(), forces.end(), nullptr), forces.end());
    return forces;
}

int EquivalentForces::appendOthersTo(System &system, const Force &main) && {
    const int first = system.getNumForces();
    std::unique_ptr<CustomVolumeForce> correction;
    if (correctionTimesVolume != 0 && pairsCanCorrect)
        pairs->setUseLongRangeCorrection(true);
    else if (correctionTimesVolume != 0)
        correction = std::make_unique<CustomVolumeForce>(formulas::number(correctionTimesVolume) + "/v");
    label(correction.get(), main, "dispersion correction", main.getForceGroup());
    for (Force *force :
         std::initializer_list<Force *>{pairs.release(), excludedPairs.release(), selfEnergy.release(),
                                        dispersionMesh.release(), correction.release()})
        if (force != nullptr)
            system.addForce(force);
    return system.getNumForces() - first;
}

} // namespace clusterpair
