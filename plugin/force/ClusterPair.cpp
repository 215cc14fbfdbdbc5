#include "ClusterPair.h"

#include "Activation.h"
#include "Analysis.h"
#include "ClusterPairForceImpl.h"
#include "Description.h"

#include <algorithm>

using namespace clusterpair;

namespace OpenMM::ClusterPair {
namespace {

cp_result evaluate(Context &context, const Force *wanted) {
    ContextImpl &impl = completeImplOf(context);
    const std::vector<const Force *> forces = chooseForces(impl, wanted);
    return backend().evaluateDetails(impl, forces);
}

} // namespace

void enable(bool redirect) {
    setEnabled(true, redirect);
}

void disable() {
    setEnabled(false, false);
}

std::string describe(Context &context, bool everything) {
    return describeAsJson(completeImplOf(context), everything);
}

std::array<Vec3, 3> getVirial(Context &context, const Force *force) {
    const cp_result result = evaluate(context, force);
    std::array<Vec3, 3> rows;
    for (int i = 0; i < 3; i++)
        rows[i] = Vec3(result.virial[i][0], result.virial[i][1], result.virial[i][2]);
    return rows;
}

std::array<double, NumEnergyTerms> getEnergyTerms(Context &context, const Force *force) {
    const cp_result result = evaluate(context, force);
    std::array<double, NumEnergyTerms> terms{};
    std::copy_n(result.terms, CP_TERM_COUNT, terms.begin());
    terms[CustomTerm] = result.custom_energy;
    return terms;
}

} // namespace OpenMM::ClusterPair
