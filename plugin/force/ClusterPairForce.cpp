#include "ClusterPairForce.h"

#include "ClusterPairForceImpl.h"
#include "Derivatives.h"
#include "Description.h"
#include "TypeTable.h"

#include <algorithm>

namespace OpenMM {
namespace {

void checkSize(const char *name, const std::vector<double> &matrix, size_t numTypes) {
    if (matrix.size() != numTypes * numTypes)
        clusterpair::fail(name, " has ", matrix.size(), " values, but ", numTypes, " types need ",
                          numTypes * numTypes);
}

} // namespace

ClusterPairForce::ClusterPairForce(const NonbondedForce &source) : NonbondedForce(source) {
    setName(source.getName());
    if (const Options *theirs = clusterpair::optionsOf(source))
        options = *theirs;
}

void ClusterPairForce::addEnergyParameterDerivative(const std::string &name) {
    clusterpair::addDerivative(*this, name);
}

int ClusterPairForce::getNumEnergyParameterDerivatives() const {
    return static_cast<int>(options.derivatives.size());
}

const std::string &ClusterPairForce::getEnergyParameterDerivativeName(int index) const {
    return clusterpair::derivativeName(*this, index);
}

#define DEFINE_SETTER(Name, member, argument, ...)                                                           \
    void ClusterPairForce::set##Name(decltype(Options::member) argument) {                                   \
        clusterpair::option::Name.set(options, argument);                                                    \
    }
CLUSTERPAIR_OPTIONS(DEFINE_SETTER)

void ClusterPairForce::setTypeTable(int numTypes, const std::vector<double> &c12,
                                    const std::vector<double> &c6, const std::vector<double> &c4) {
    clusterpair::checkTypeCount(numTypes);
    checkSize("c12", c12, numTypes);
    checkSize("c6", c6, numTypes);
    if (!c4.empty())
        checkSize("c4", c4, numTypes);
    clusterpair::setTypeTable(options, numTypes, c12.data(), c6.data(), c4.empty() ? nullptr : c4.data());
}

void ClusterPairForce::getTypePairParameters(int type1, int type2, double &c12, double &c6,
                                             double &c4) const {
    clusterpair::getTypePair(options, type1, type2, c12, c6, c4);
}

void ClusterPairForce::setTypePairParameters(int type1, int type2, double c12, double c6, double c4) {
    clusterpair::setTypePair(options, type1, type2, {c12, c6, c4});
}

int ClusterPairForce::getParticleType(int index) const {
    return clusterpair::getParticleType(*this, index);
}

void ClusterPairForce::setParticleType(int index, int type) {
    clusterpair::setParticleTypes(*this, index, 1, &type);
}

bool ClusterPairForce::usesExtensions() const {
    return clusterpair::usesExtensions(options);
}

std::array<Vec3, 3> ClusterPairForce::getVirialInContext(Context &context) const {
    const cp_result result = clusterpair::evaluateDetails(*this, context);
    std::array<Vec3, 3> rows;
    for (int i = 0; i < 3; i++)
        rows[i] = Vec3(result.virial[i][0], result.virial[i][1], result.virial[i][2]);
    return rows;
}

std::array<double, ClusterPairForce::NumEnergyTerms>
ClusterPairForce::getEnergyTermsInContext(Context &context) const {
    static_assert(static_cast<int>(NumEnergyTerms) == CP_TERM_COUNT);
    const cp_result result = clusterpair::evaluateDetails(*this, context);
    std::array<double, NumEnergyTerms> terms{};
    std::copy_n(result.terms, terms.size(), terms.begin());
    return terms;
}

std::string ClusterPairForce::describe(Context &context) {
    return clusterpair::describeAsJson(clusterpair::completeImplOf(context));
}

ForceImpl *ClusterPairForce::createImpl() const {
    delete NonbondedForce::createImpl(); // starts the base class's tracking of changed parameters
    return new clusterpair::ClusterPairForceImpl(*this);
}

} // namespace OpenMM
