#include "ClusterPairCWrapper.h"

#include "Backend.h"
#include "CBoundary.h"

#include <algorithm>

using namespace OpenMM;
using namespace clusterpair;
using Status = OpenMM_ClusterPair_Status;

namespace {

OpenMM_Boolean toBoolean(bool value) {
    return value ? OpenMM_True : OpenMM_False;
}

void checkParticleArray(const ClusterPairForce &force, int count, const int *types) {
    if (count != force.getNumParticles())
        fail("there are ", force.getNumParticles(), " particles, but ", count, " types");
    require(count == 0 || types != nullptr);
}

} // namespace

std::string &clusterpair::lastError() {
    thread_local std::string message;
    return message;
}

const char *OpenMM_ClusterPair_getLastError(void) {
    return lastError().c_str();
}

const char *OpenMM_ClusterPair_getVersion(void) {
    return CLUSTERPAIR_VERSION;
}

Status OpenMM_ClusterPair_register(void) {
    return guarded([] {
        for (int i = 0; i < Platform::getNumPlatforms(); i++)
            if (isOpenCL(Platform::getPlatform(i)))
                backend().registerWith(Platform::getPlatform(i));
    });
}

Status OpenMM_ClusterPair_describe(OpenMM_Context *context, const char **json) {
    return guarded([&] {
        thread_local std::string text;
        text = ClusterPairForce::describe(unwrap(context));
        output(json) = text.c_str();
    });
}

Status OpenMM_ClusterPairForce_create(OpenMM_ClusterPairForce **result) {
    return guarded([&] {
        require(result != nullptr);
        *result = reinterpret_cast<OpenMM_ClusterPairForce *>(new ClusterPairForce);
    });
}

Status OpenMM_ClusterPairForce_createCopy(const OpenMM_NonbondedForce *source,
                                          OpenMM_ClusterPairForce **result) {
    return guarded([&] {
        require(result != nullptr);
        *result = reinterpret_cast<OpenMM_ClusterPairForce *>(new ClusterPairForce(unwrap(source)));
    });
}

void OpenMM_ClusterPairForce_destroy(OpenMM_ClusterPairForce *target) {
    delete reinterpret_cast<Force *>(target);
}

OpenMM_Boolean OpenMM_ClusterPairForce_isinstance(const OpenMM_Force *force) {
    return toBoolean(dynamic_cast<const ClusterPairForce *>(reinterpret_cast<const Force *>(force)) !=
                     nullptr);
}

Status OpenMM_ClusterPairForce_getCutoffElectrostatics(const OpenMM_ClusterPairForce *target, int *form) {
    return guarded([&] { output(form) = unwrap(target).getCutoffElectrostatics(); });
}

Status OpenMM_ClusterPairForce_setCutoffElectrostatics(OpenMM_ClusterPairForce *target, int form) {
    return guarded(
        [&] { unwrap(target).setCutoffElectrostatics(ClusterPairForce::CutoffElectrostatics{form}); });
}

Status OpenMM_ClusterPairForce_getExclusionsUseReactionField(const OpenMM_ClusterPairForce *target,
                                                             OpenMM_Boolean *use) {
    return guarded([&] { output(use) = toBoolean(unwrap(target).getExclusionsUseReactionField()); });
}

Status OpenMM_ClusterPairForce_setExclusionsUseReactionField(OpenMM_ClusterPairForce *target,
                                                             OpenMM_Boolean use) {
    return guarded([&] { unwrap(target).setExclusionsUseReactionField(use != OpenMM_False); });
}

Status OpenMM_ClusterPairForce_getEwaldEvaluation(const OpenMM_ClusterPairForce *target, int *evaluation) {
    return guarded([&] { output(evaluation) = unwrap(target).getEwaldEvaluation(); });
}

Status OpenMM_ClusterPairForce_setEwaldEvaluation(OpenMM_ClusterPairForce *target, int evaluation) {
    return guarded([&] { unwrap(target).setEwaldEvaluation(ClusterPairForce::EwaldEvaluation{evaluation}); });
}

Status OpenMM_ClusterPairForce_getCoulombModifier(const OpenMM_ClusterPairForce *target, int *modifier) {
    return guarded([&] { output(modifier) = unwrap(target).getCoulombModifier(); });
}

Status OpenMM_ClusterPairForce_setCoulombModifier(OpenMM_ClusterPairForce *target, int modifier) {
    return guarded([&] { unwrap(target).setCoulombModifier(ClusterPairForce::Modifier{modifier}); });
}

Status OpenMM_ClusterPairForce_getCombinationRule(const OpenMM_ClusterPairForce *target, int *rule) {
    return guarded([&] { output(rule) = unwrap(target).getCombinationRule(); });
}

Status OpenMM_ClusterPairForce_setCombinationRule(OpenMM_ClusterPairForce *target, int rule) {
    return guarded([&] { unwrap(target).setCombinationRule(ClusterPairForce::CombinationRule{rule}); });
}

Status OpenMM_ClusterPairForce_getLJModifier(const OpenMM_ClusterPairForce *target, int *modifier) {
    return guarded([&] { output(modifier) = unwrap(target).getLJModifier(); });
}

Status OpenMM_ClusterPairForce_setLJModifier(OpenMM_ClusterPairForce *target, int modifier) {
    return guarded([&] { unwrap(target).setLJModifier(ClusterPairForce::Modifier{modifier}); });
}

Status OpenMM_ClusterPairForce_getLJCutoffDistance(const OpenMM_ClusterPairForce *target, double *distance) {
    return guarded([&] { output(distance) = unwrap(target).getLJCutoffDistance(); });
}

Status OpenMM_ClusterPairForce_setLJCutoffDistance(OpenMM_ClusterPairForce *target, double distance) {
    return guarded([&] { unwrap(target).setLJCutoffDistance(distance); });
}

Status OpenMM_ClusterPairForce_getLJPMEGridRule(const OpenMM_ClusterPairForce *target, int *rule) {
    return guarded([&] { output(rule) = unwrap(target).getLJPMEGridRule(); });
}

Status OpenMM_ClusterPairForce_setLJPMEGridRule(OpenMM_ClusterPairForce *target, int rule) {
    return guarded([&] { unwrap(target).setLJPMEGridRule(ClusterPairForce::GridRule{rule}); });
}

Status OpenMM_ClusterPairForce_usesExtensions(const OpenMM_ClusterPairForce *target, OpenMM_Boolean *result) {
    return guarded([&] { output(result) = toBoolean(unwrap(target).usesExtensions()); });
}

Status OpenMM_ClusterPairForce_getNumTypes(const OpenMM_ClusterPairForce *target, int *count) {
    return guarded([&] { output(count) = unwrap(target).getNumTypes(); });
}

Status OpenMM_ClusterPairForce_getTypeTable(const OpenMM_ClusterPairForce *target, double *c12, double *c6,
                                            double *c4) {
    return guarded([&] {
        const ClusterPairForce &force = unwrap(target);
        const int n = force.getNumTypes();
        require(n == 0 || (c12 != nullptr && c6 != nullptr && c4 != nullptr));
        for (int i = 0; i < n * n; i++)
            force.getTypePairParameters(i / n, i % n, c12[i], c6[i], c4[i]);
    });
}

Status OpenMM_ClusterPairForce_setTypeTable(OpenMM_ClusterPairForce *target, int numTypes, const double *c12,
                                            const double *c6, const double *c4) {
    return guarded([&] {
        checkTypeCount(numTypes);
        const size_t size = static_cast<size_t>(numTypes) * numTypes;
        require(size == 0 || (c12 != nullptr && c6 != nullptr));
        unwrap(target).setTypeTable(numTypes, {c12, c12 + size}, {c6, c6 + size},
                                    {c4, c4 == nullptr ? c4 : c4 + size});
    });
}

Status OpenMM_ClusterPairForce_getTypePairParameters(const OpenMM_ClusterPairForce *target, int type1,
                                                     int type2, double *c12, double *c6, double *c4) {
    return guarded(
        [&] { unwrap(target).getTypePairParameters(type1, type2, output(c12), output(c6), output(c4)); });
}

Status OpenMM_ClusterPairForce_setTypePairParameters(OpenMM_ClusterPairForce *target, int type1, int type2,
                                                     double c12, double c6, double c4) {
    return guarded([&] { unwrap(target).setTypePairParameters(type1, type2, c12, c6, c4); });
}

Status OpenMM_ClusterPairForce_getParticleType(const OpenMM_ClusterPairForce *target, int index, int *type) {
    return guarded([&] { output(type) = unwrap(target).getParticleType(index); });
}

Status OpenMM_ClusterPairForce_setParticleType(OpenMM_ClusterPairForce *target, int index, int type) {
    return guarded([&] { unwrap(target).setParticleType(index, type); });
}

Status OpenMM_ClusterPairForce_getParticleTypes(const OpenMM_ClusterPairForce *target, int count,
                                                int *types) {
    return guarded([&] {
        const ClusterPairForce &force = unwrap(target);
        checkParticleArray(force, count, types);
        for (int i = 0; i < count; i++)
            types[i] = force.getParticleType(i);
    });
}

Status OpenMM_ClusterPairForce_setParticleTypes(OpenMM_ClusterPairForce *target, int count,
                                                const int *types) {
    return guarded([&] {
        ClusterPairForce &force = unwrap(target);
        checkParticleArray(force, count, types);
        for (int i = 0; i < count; i++)
            checkParticleType(i, types[i]);
        for (int i = 0; i < count; i++)
            force.setParticleType(i, types[i]);
    });
}

Status OpenMM_ClusterPairForce_updateParametersInContext(OpenMM_ClusterPairForce *target,
                                                         OpenMM_Context *context) {
    return guarded([&] { unwrap(target).updateParametersInContext(unwrap(context)); });
}

Status OpenMM_ClusterPairForce_getVirialInContext(const OpenMM_ClusterPairForce *target,
                                                  OpenMM_Context *context, double virial[3][3]) {
    return guarded([&] {
        require(virial != nullptr);
        const auto rows = unwrap(target).getVirialInContext(unwrap(context));
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                virial[i][j] = rows[i][j];
    });
}

Status OpenMM_ClusterPairForce_getEnergyTermsInContext(const OpenMM_ClusterPairForce *target,
                                                       OpenMM_Context *context,
                                                       double terms[OpenMM_ClusterPairForce_NumEnergyTerms]) {
    return guarded([&] {
        require(terms != nullptr);
        const auto values = unwrap(target).getEnergyTermsInContext(unwrap(context));
        std::copy(values.begin(), values.end(), terms);
    });
}
