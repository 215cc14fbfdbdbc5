#include "ClusterPairForce.h"

#include "Backend.h"
#include "ClusterPairForceImpl.h"
#include "Description.h"
#include "Errors.h"

#include <algorithm>
#include <cmath>

using clusterpair::fail;

namespace OpenMM {
namespace {

template <class Choice> Choice checkedChoice(const char *option, Choice value, Choice last) {
    if (value < 0 || value > last)
        fail("illegal value ", value, " for ", option, ", which takes 0 to ", last);
    return value;
}

void checkIndex(const char *what, int index, int count) {
    if (index < 0 || index >= count)
        fail(what, " index ", index, " is out of range: there are ", count);
}

void checkFinite(int type1, int type2, double coefficient) {
    if (!std::isfinite(coefficient))
        fail("the coefficients of types ", type1, " and ", type2, " must be finite");
}

void checkMatrix(const char *name, const std::vector<double> &matrix, int numTypes) {
    const size_t n = numTypes;
    if (matrix.size() != n * n)
        fail(name, " has ", matrix.size(), " values, but ", n, " types need ", n * n);
    for (int i = 0; i < numTypes; i++)
        for (int j = i; j < numTypes; j++) {
            checkFinite(i, j, matrix[i * n + j]);
            if (matrix[i * n + j] != matrix[j * n + i])
                fail(name, " is not symmetric for types ", i, " and ", j);
        }
}

cp_result evaluateDetails(const ClusterPairForce &force, const ForceImpl &impl, ContextImpl &context) {
    if (!clusterpair::isOpenCL(context.getPlatform()))
        fail("the virial and the energy terms of '", force.getName(),
             "' need the OpenCL platform, but this Context uses ", context.getPlatform().getName());
    return clusterpair::backend().evaluateDetails(context, impl.getOwner());
}

} // namespace

ClusterPairForce::ClusterPairForce(const NonbondedForce &source) : NonbondedForce(source) {
    setName(source.getName());
    if (const auto *extended = dynamic_cast<const ClusterPairForce *>(&source))
        options = extended->options;
}

void ClusterPairForce::setCutoffElectrostatics(CutoffElectrostatics form) {
    options.cutoffElectrostatics = checkedChoice("CutoffElectrostatics", form, PlainCutoff);
}

void ClusterPairForce::setEwaldEvaluation(EwaldEvaluation evaluation) {
    options.ewaldEvaluation = checkedChoice("EwaldEvaluation", evaluation, Tabulated);
}

void ClusterPairForce::setCoulombModifier(Modifier modifier) {
    options.coulombModifier = checkedChoice("CoulombModifier", modifier, PotentialShift);
}

void ClusterPairForce::setCombinationRule(CombinationRule rule) {
    options.combinationRule = checkedChoice("CombinationRule", rule, TypeTable);
}

void ClusterPairForce::setLJModifier(Modifier modifier) {
    options.ljModifier = checkedChoice("LJModifier", modifier, CharmmForceSwitch);
}

void ClusterPairForce::setLJCutoffDistance(double distance) {
    if (!std::isfinite(distance) || distance < 0)
        fail("the Lennard-Jones cutoff must be finite and not negative, but it is ", distance);
    options.ljCutoff = distance;
}

void ClusterPairForce::setLJPMEGridRule(GridRule rule) {
    options.gridRule = checkedChoice("LJPMEGridRule", rule, LorentzBerthelotGrid);
}

void ClusterPairForce::setTypeTable(int numTypes, const std::vector<double> &c12,
                                    const std::vector<double> &c6, const std::vector<double> &c4) {
    clusterpair::checkTypeCount(numTypes);
    checkMatrix("c12", c12, numTypes);
    checkMatrix("c6", c6, numTypes);
    if (!c4.empty())
        checkMatrix("c4", c4, numTypes);
    options.typePairs.resize(c12.size());
    for (size_t i = 0; i < c12.size(); i++)
        options.typePairs[i] = {c12[i], c6[i], c4.empty() ? 0 : c4[i]};
    options.numTypes = numTypes;
}

size_t ClusterPairForce::typePairIndex(int type1, int type2) const {
    checkIndex("type", type1, options.numTypes);
    checkIndex("type", type2, options.numTypes);
    return static_cast<size_t>(type1) * options.numTypes + type2;
}

void ClusterPairForce::getTypePairParameters(int type1, int type2, double &c12, double &c6,
                                             double &c4) const {
    const TypePair &pair = options.typePairs[typePairIndex(type1, type2)];
    c12 = pair.c12;
    c6 = pair.c6;
    c4 = pair.c4;
}

void ClusterPairForce::setTypePairParameters(int type1, int type2, double c12, double c6, double c4) {
    for (double coefficient : {c12, c6, c4})
        checkFinite(type1, type2, coefficient);
    options.typePairs[typePairIndex(type1, type2)] = {c12, c6, c4};
    options.typePairs[typePairIndex(type2, type1)] = {c12, c6, c4};
}

int ClusterPairForce::getParticleType(int index) const {
    checkIndex("particle", index, getNumParticles());
    return static_cast<size_t>(index) < options.particleTypes.size() ? options.particleTypes[index] : 0;
}

void ClusterPairForce::setParticleType(int index, int type) {
    checkIndex("particle", index, getNumParticles());
    clusterpair::checkParticleType(index, type);
    options.particleTypes.resize(getNumParticles());
    options.particleTypes[index] = type;
}

bool ClusterPairForce::usesExtensions() const {
    return options.cutoffElectrostatics != ReactionField || options.exclusionsUseReactionField ||
           options.ewaldEvaluation != Analytical || options.coulombModifier != DefaultModifier ||
           options.combinationRule != LorentzBerthelot || options.ljModifier != DefaultModifier ||
           options.ljCutoff != 0 || options.gridRule != GeometricGrid;
}

std::array<Vec3, 3> ClusterPairForce::getVirialInContext(Context &context) const {
    const cp_result result = evaluateDetails(*this, getImplInContext(context), getContextImpl(context));
    std::array<Vec3, 3> rows;
    for (int i = 0; i < 3; i++)
        rows[i] = Vec3(result.virial[i][0], result.virial[i][1], result.virial[i][2]);
    return rows;
}

std::array<double, ClusterPairForce::NumEnergyTerms>
ClusterPairForce::getEnergyTermsInContext(Context &context) const {
    static_assert(static_cast<int>(NumEnergyTerms) == CP_TERM_COUNT);
    const cp_result result = evaluateDetails(*this, getImplInContext(context), getContextImpl(context));
    std::array<double, NumEnergyTerms> terms{};
    std::copy_n(result.terms, terms.size(), terms.begin());
    return terms;
}

std::string ClusterPairForce::describe(Context &context) {
    return clusterpair::describeAsJson(ClusterPairForce().getContextImpl(context));
}

ForceImpl *ClusterPairForce::createImpl() const {
    delete NonbondedForce::createImpl(); // starts the base class's tracking of changed parameters
    return new clusterpair::ClusterPairForceImpl(*this);
}

} // namespace OpenMM
