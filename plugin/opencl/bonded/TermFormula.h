// Translates the expression of a custom bonded force into the engine's formula.
#ifndef CLUSTERPAIR_TERMFORMULA_H
#define CLUSTERPAIR_TERMFORMULA_H

#include "Expression.h"
#include "clusterpair/bonded.h"

#include <vector>

namespace clusterpair {

using NamedTables = std::vector<std::pair<std::string, const OpenMM::TabulatedFunction *>>;

// Beside the tables, the expression may call pointdistance, pointangle, pointdihedral and periodicdistance.
struct FormulaText {
    Expression::Parser parse;
    int pointCount = 0;
    bool isPeriodic = false;
    std::string measure; // the name of the distance, angle or dihedral of all the points, if any
    std::vector<std::string> coordinates; // the names of three for each point, or none
    std::vector<std::string> parameters, globals, derivatives;
    std::vector<double> globalDefaults;
    NamedTables tables;
};

// Gives a derivative's place among those of a request, or -1 to leave it out.
using DerivativeOutputs = std::function<int(const std::string &name)>;

// A snapshot: the force may change or go away.
class TermFormula {
public:
    TermFormula(FormulaText given, const DerivativeOutputs &outputOf);

    // Valid until the formula changes or moves.
    cp_term_formula view() const;
    const std::vector<std::string> &getGlobalNames() const { return text.globals; }

    // Throws if their number has changed.
    bool hasTables(const NamedTables &tables) const;
    // Translates its own expression again, with these.
    void takeTables(const NamedTables &tables);

private:
    void addTables(const NamedTables &tables);
    void translate();
    int findVariable(const std::string &name);
    int findMeasure(const std::vector<int> &coordinates, bool isPeriodic);

    FormulaText text; // without its parser and its tables
    Lepton::ParsedExpression parsed;
    std::vector<int> tableRevisions;
    std::map<std::string, int> outputs;

    Expression expression;
    int energy = 0;
    std::vector<cp_measure> measures;
    std::map<std::pair<std::vector<int>, bool>, int> measureNodes;
    std::vector<cp_derivative> derivatives;
};

} // namespace clusterpair

#endif
