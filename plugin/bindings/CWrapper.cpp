#include "ClusterPairCWrapper.h"

#include "CBoundary.h"
#include "ClusterPairForceImpl.h"
#include "TypeTable.h"

#include <algorithm>

using namespace OpenMM;
using namespace clusterpair;
using Status = OpenMM_ClusterPair_Status;

namespace {

OpenMM_Boolean toBoolean(bool value) {
    return value ? OpenMM_True : OpenMM_False;
}

void checkParticleArray(const NonbondedForce &force, int count, const int *types) {
    if (count != force.getNumParticles())
        fail("there are ", force.getNumParticles(), " particles, but ", count, " types");
    require(count == 0 || types != nullptr);
}

template <class Value> void toC(Value value, int &result) {
    result = value;
}

void toC(bool value, OpenMM_Boolean &result) {
    result = toBoolean(value);
}

void toC(double value, double &result) {
    result = value;
}

// The type that the header's getter of an option writes. One that it does not declare fails to compile.
template <class Value> Value resultOf(Status (*)(const OpenMM_ClusterPairForce *, Value *));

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
    return toBoolean(force != nullptr && isClusterPairForce(*reinterpret_cast<const Force *>(force)));
}

#define DEFINE_ACCESSORS(Name, member, argument, ...)                                                        \
    using C##Name = decltype(resultOf(OpenMM_ClusterPairForce_get##Name));                                   \
    static_assert(std::is_same_v<decltype(OpenMM_ClusterPairForce_set##Name),                                \
                                 Status(OpenMM_ClusterPairForce *, C##Name)>);                               \
    Status OpenMM_ClusterPairForce_get##Name(const OpenMM_ClusterPairForce *target, C##Name *(argument)) {   \
        return guarded([&] { toC(optionsOf(unwrap(target))->member, output(argument)); });                   \
    }                                                                                                        \
    Status OpenMM_ClusterPairForce_set##Name(OpenMM_ClusterPairForce *target, C##Name argument) {            \
        return guarded([&] { option::Name.set(*optionsOf(unwrap(target)), argument); });                     \
    }
CLUSTERPAIR_OPTIONS(DEFINE_ACCESSORS)

Status OpenMM_ClusterPairForce_usesExtensions(const OpenMM_ClusterPairForce *target, OpenMM_Boolean *result) {
    return guarded([&] { output(result) = toBoolean(usesExtensions(*optionsOf(unwrap(target)))); });
}

Status OpenMM_ClusterPairForce_getNumTypes(const OpenMM_ClusterPairForce *target, int *count) {
    return guarded([&] { output(count) = optionsOf(unwrap(target))->numTypes; });
}

Status OpenMM_ClusterPairForce_getTypeTable(const OpenMM_ClusterPairForce *target, double *c12, double *c6,
                                            double *c4) {
    return guarded([&] {
        const std::vector<TypePair> &pairs = optionsOf(unwrap(target))->typePairs;
        require(pairs.empty() || (c12 != nullptr && c6 != nullptr && c4 != nullptr));
        for (size_t i = 0; i < pairs.size(); i++) {
            c12[i] = pairs[i].c12;
            c6[i] = pairs[i].c6;
            c4[i] = pairs[i].c4;
        }
    });
}

Status OpenMM_ClusterPairForce_setTypeTable(OpenMM_ClusterPairForce *target, int numTypes, const double *c12,
                                            const double *c6, const double *c4) {
    return guarded([&] {
        checkTypeCount(numTypes);
        require(numTypes == 0 || (c12 != nullptr && c6 != nullptr));
        setTypeTable(*optionsOf(unwrap(target)), numTypes, c12, c6, c4);
    });
}

Status OpenMM_ClusterPairForce_getTypePairParameters(const OpenMM_ClusterPairForce *target, int type1,
                                                     int type2, double *c12, double *c6, double *c4) {
    return guarded(
        [&] { getTypePair(*optionsOf(unwrap(target)), type1, type2, output(c12), output(c6), output(c4)); });
}

Status OpenMM_ClusterPairForce_setTypePairParameters(OpenMM_ClusterPairForce *target, int type1, int type2,
                                                     double c12, double c6, double c4) {
    return guarded([&] { setTypePair(*optionsOf(unwrap(target)), type1, type2, {c12, c6, c4}); });
}

Status OpenMM_ClusterPairForce_getParticleType(const OpenMM_ClusterPairForce *target, int index, int *type) {
    return guarded([&] { output(type) = getParticleType(unwrap(target), index); });
}

Status OpenMM_ClusterPairForce_setParticleType(OpenMM_ClusterPairForce *target, int index, int type) {
    return guarded([&] { setParticleTypes(unwrap(target), index, 1, &type); });
}

Status OpenMM_ClusterPairForce_getParticleTypes(const OpenMM_ClusterPairForce *target, int count,
                                                int *types) {
    return guarded([&] {
        checkParticleArray(unwrap(target), count, types);
        const Options &options = *optionsOf(unwrap(target));
        for (int i = 0; i < count; i++)
            types[i] = typeOf(options, i);
    });
}

Status OpenMM_ClusterPairForce_setParticleTypes(OpenMM_ClusterPairForce *target, int count,
                                                const int *types) {
    return guarded([&] {
        checkParticleArray(unwrap(target), count, types);
        setParticleTypes(unwrap(target), 0, count, types);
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
        const cp_result result = evaluateDetails(unwrap(target), unwrap(context));
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                virial[i][j] = result.virial[i][j];
    });
}

Status OpenMM_ClusterPairForce_getEnergyTermsInContext(const OpenMM_ClusterPairForce *target,
                                                       OpenMM_Context *context,
                                                       double terms[OpenMM_ClusterPairForce_NumEnergyTerms]) {
    return guarded([&] {
        require(terms != nullptr);
        const cp_result result = evaluateDetails(unwrap(target), unwrap(context));
        std::copy_n(result.terms, OpenMM_ClusterPairForce_NumEnergyTerms, terms);
    });
}
