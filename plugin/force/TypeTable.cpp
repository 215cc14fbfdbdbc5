#include "TypeTable.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

void checkIndex(const char *what, int index, int count) {
    if (index < 0 || index >= count)
        fail(what, " index ", index, " is out of range: there are ", count);
}

void checkFinite(int type1, int type2, double coefficient) {
    if (!std::isfinite(coefficient))
        fail("the coefficients of types ", type1, " and ", type2, " must be finite");
}

void checkMatrix(const char *name, const double *matrix, int count) {
    for (int i = 0; i < count; i++)
        for (int j = i; j < count; j++) {
            checkFinite(i, j, matrix[i * count + j]);
            if (matrix[i * count + j] != matrix[j * count + i])
                fail(name, " is not symmetric for types ", i, " and ", j);
        }
}

size_t pairIndex(const Options &options, int row, int column) {
    checkIndex("type", row, options.numTypes);
    checkIndex("type", column, options.numTypes);
    return static_cast<size_t>(row) * options.numTypes + column;
}

} // namespace

void setTypeTable(Options &options, int count, const double *c12, const double *c6, const double *c4) {
    checkTypeCount(count);
    checkMatrix("c12", c12, count);
    checkMatrix("c6", c6, count);
    if (c4 != nullptr)
        checkMatrix("c4", c4, count);
    options.typePairs.resize(static_cast<size_t>(count) * count);
    for (int i = 0; i < count * count; i++)
        options.typePairs[i] = {c12[i], c6[i], c4 == nullptr ? 0 : c4[i]};
    options.numTypes = count;
}

void getTypePair(const Options &options, int type1, int type2, double &c12, double &c6, double &c4) {
    const TypePair &pair = options.typePairs[pairIndex(options, type1, type2)];
    c12 = pair.c12;
    c6 = pair.c6;
    c4 = pair.c4;
}

void setTypePair(Options &options, int type1, int type2, const TypePair &pair) {
    for (double coefficient : {pair.c12, pair.c6, pair.c4})
        checkFinite(type1, type2, coefficient);
    options.typePairs[pairIndex(options, type1, type2)] = pair;
    options.typePairs[pairIndex(options, type2, type1)] = pair;
}

int getParticleType(const NonbondedForce &force, int index) {
    checkIndex("particle", index, force.getNumParticles());
    return typeOf(*optionsOf(force), index);
}

void setParticleTypes(NonbondedForce &force, int first, int count, const int *types) {
    for (int i = 0; i < count; i++) {
        checkIndex("particle", first + i, force.getNumParticles());
        checkParticleType(first + i, types[i]);
    }
    std::vector<int> &stored = optionsOf(force)->particleTypes;
    stored.resize(force.getNumParticles());
    std::copy_n(types, count, stored.begin() + first);
}

} // namespace clusterpair
