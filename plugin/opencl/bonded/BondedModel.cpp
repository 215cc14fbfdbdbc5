#include "BondedModel.h"

#include "Errors.h"

#include "openmm/internal/CMAPTorsionForceImpl.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

Terms knownTermsOf(const Force &force) {
    if (const auto *holder = dynamic_cast<const CustomCVForce *>(&force))
        return functionOf(*holder);
    std::optional<Terms> terms = termsOf(force);
    if (!terms)
        fail("'", force.getName(), "' is not a bonded force");
    return *terms;
}

[[noreturn]] void refuseUpdate(const std::string &what) {
    throw OpenMMException("updateParametersInContext: The " + what + " has changed");
}

// OpenMM's kernels hold most numbers as floats in every precision, and a trajectory is to follow theirs.
double asFloat(double value) {
    return static_cast<float>(value);
}

} // namespace

BondedModel::BondedModel(const Force &force, const DerivativeOutputs &outputOf) {
    const Terms terms = knownTermsOf(force);
    model.kind = terms.kind;
    model.group = force.getForceGroup();
    model.is_periodic = force.usesPeriodicBoundaryConditions();
    model.term_count = terms.count;
    model.point_count = terms.pointCount;
    model.parameter_count = terms.parameterCount;
    if (terms.count == 0)
        return;
    read(force, 0, terms.count, &points, parameters);
    maps = readMaps(force);
    fitMaps();
    if (terms.readFormula)
        formula.emplace(terms.readFormula(), outputOf);
}

const cp_bonded_set &BondedModel::view() const {
    mapViews.resize(maps.size());
    for (size_t i = 0; i < maps.size(); i++)
        mapViews[i] = {maps[i].size, maps[i].coefficients.data()};
    model.points = points.data();
    model.parameters = parameters.data();
    model.map_count = static_cast<int>(maps.size());
    model.maps = mapViews.data();
    if (formula)
        model.formula = formula->view();
    return model;
}

std::vector<std::string> BondedModel::getGlobalNames() const {
    return formula ? formula->getGlobalNames() : std::vector<std::string>();
}

void BondedModel::dropTerms() {
    points = std::vector<int>();
    parameters = std::vector<double>();
}

void BondedModel::read(const Force &force, int first, int end, std::vector<int> *allPoints,
                       std::vector<double> &allParameters) const {
    const Terms terms = knownTermsOf(force);
    if (terms.count != model.term_count)
        refuseUpdate(std::string("number of ") + terms.noun);
    std::vector<int> own;
    std::vector<double> values;
    for (int i = first; i < end; i++) {
        terms.read(i, own, values);
        if (own.size() != static_cast<size_t>(model.point_count) ||
            values.size() != static_cast<size_t>(model.parameter_count))
            fail("term ", i, " of '", force.getName(), "' has ", own.size(), " particles and ", values.size(),
                 " parameters, not ", model.point_count, " and ", model.parameter_count);
        if (allPoints != nullptr)
            allPoints->insert(allPoints->end(), own.begin(), own.end());
        for (const double value : values)
            allParameters.push_back(terms.holdsFloats ? asFloat(value) : value);
    }
}

std::vector<double> BondedModel::readParameters(const Force &force, int first, int end) const {
    std::vector<double> values;
    read(force, first, end, nullptr, values);
    return values;
}

std::vector<BondedModel::Map> BondedModel::readMaps(const Force &force) {
    const auto *mapped = dynamic_cast<const CMAPTorsionForce *>(&force);
    std::vector<Map> found(mapped != nullptr ? mapped->getNumMaps() : 0);
    for (size_t i = 0; mapped != nullptr && i < found.size(); i++)
        mapped->getMapParameters(static_cast<int>(i), found[i].size, found[i].energies);
    return found;
}

void BondedModel::fitMaps() {
    for (Map &map : maps) {
        if (!map.coefficients.empty())
            continue;
        std::vector<std::vector<double>> cells;
        CMAPTorsionForceImpl::calcMapDerivatives(map.size, map.energies, cells);
        for (const std::vector<double> &cell : cells)
            for (const double coefficient : cell)
                map.coefficients.push_back(asFloat(coefficient));
    }
}

std::optional<BondedModel> BondedModel::withNewFunctions(const Force &force) const {
    std::optional<BondedModel> updated;
    if (formula) {
        const NamedTables tables = knownTermsOf(force).readFormula().tables;
        if (!formula->hasTables(tables)) {
            TermFormula own = *formula;
            own.takeTables(tables);
            updated.emplace(*this).formula = std::move(own);
        }
    }
    const std::vector<Map> present = model.term_count > 0 ? readMaps(force) : maps;
    if (present.size() != maps.size())
        refuseUpdate("number of maps");
    for (size_t i = 0; i < maps.size(); i++) {
        if (present[i].size != maps[i].size)
            refuseUpdate("size of a map");
        if (present[i].energies != maps[i].energies)
            (updated ? *updated : updated.emplace(*this)).maps[i] = present[i];
    }
    if (updated)
        updated->fitMaps();
    return updated;
}

} // namespace clusterpair
