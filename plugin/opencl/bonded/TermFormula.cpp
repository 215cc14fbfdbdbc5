#include "TermFormula.h"

#include "Errors.h"

#include <utility>

using namespace OpenMM;

namespace clusterpair {
namespace {

std::vector<int> revisionsOf(const NamedTables &tables) {
    std::vector<int> revisions(tables.size());
    for (size_t i = 0; i < tables.size(); i++)
        revisions[i] = tables[i].second->getUpdateCount();
    return revisions;
}

} // namespace

TermFormula::TermFormula(FormulaText given, const DerivativeOutputs &outputOf) : text(std::move(given)) {
    addTables(std::exchange(text.tables, {}));
    parsed = expression.parse(std::exchange(text.parse, nullptr));
    for (const std::string &name : text.derivatives)
        outputs[name] = outputOf(name);
    translate();
}

cp_term_formula TermFormula::view() const {
    return {expression.view(),
            energy,
            static_cast<int>(measures.size()),
            static_cast<int>(derivatives.size()),
            static_cast<int>(text.globalDefaults.size()),
            measures.data(),
            derivatives.data(),
            text.globalDefaults.data()};
}

bool TermFormula::hasTables(const NamedTables &tables) const {
    if (tables.size() != tableRevisions.size())
        throw OpenMMException("updateParametersInContext: The number of tabulated functions has changed");
    return revisionsOf(tables) == tableRevisions;
}

void TermFormula::takeTables(const NamedTables &tables) {
    expression = Expression();
    addTables(tables);
    translate();
}

void TermFormula::addTables(const NamedTables &tables) {
    for (const auto &[name, function] : tables)
        expression.addFunction(name, *function);
    tableRevisions = revisionsOf(tables);
}

void TermFormula::translate() {
    measures.clear();
    measureNodes.clear();
    derivatives.clear();
    energy = expression.translate(
        parsed, [&](const std::string &name) { return findVariable(name); },
        [&](const std::string &name, const std::vector<int> &arguments) {
            return findMeasure(arguments, text.isPeriodic || name == "periodicdistance");
        });
    for (const auto &[name, output] : outputs)
        if (const int global = lastIndexOf(text.globals, name); global >= 0 && output >= 0)
            derivatives.push_back({expression.leaf(CP_OP_GLOBAL, global), output});
}

// Where names clash, this is the order of OpenMM's kernels.
int TermFormula::findVariable(const std::string &name) {
    if (const int global = lastIndexOf(text.globals, name); global >= 0)
        return expression.leaf(CP_OP_GLOBAL, global);
    if (const int parameter = lastIndexOf(text.parameters, name); parameter >= 0)
        return expression.leaf(CP_OP_TERM_PARAMETER, parameter);
    if (const int coordinate = lastIndexOf(text.coordinates, name); coordinate >= 0)
        return expression.leaf(CP_OP_GEOMETRY, coordinate);
    if (name != text.measure)
        throw OpenMMException("Unknown variable in expression: " + name);
    std::vector<int> coordinates(3 * text.pointCount);
    for (size_t k = 0; k < coordinates.size(); k++)
        coordinates[k] = expression.leaf(CP_OP_GEOMETRY, static_cast<int>(k));
    return findMeasure(coordinates, text.isPeriodic);
}

int TermFormula::findMeasure(const std::vector<int> &coordinates, bool isPeriodic) {
    const auto [entry, isNew] = measureNodes.try_emplace({coordinates, isPeriodic});
    if (isNew) {
        entry->second =
            expression.leaf(CP_OP_GEOMETRY, 3 * text.pointCount + static_cast<int>(measures.size()));
        cp_measure &measure = measures.emplace_back(
            cp_measure{static_cast<cp_measure_kind>(coordinates.size() / 3), isPeriodic, {}});
        for (size_t k = 0; k < coordinates.size(); k++)
            measure.places[k / 3][k % 3] = coordinates[k];
    }
    return entry->second;
}

} // namespace clusterpair
