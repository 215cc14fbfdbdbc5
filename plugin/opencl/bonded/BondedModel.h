// Translates one of OpenMM's bonded forces into the engine's plain data.
#ifndef CLUSTERPAIR_BONDEDMODEL_H
#define CLUSTERPAIR_BONDEDMODEL_H

#include "Terms.h"

namespace clusterpair {

// A snapshot: the force may change or go away. A copy is a model of its own.
class BondedModel {
public:
    // Takes any force that termsOf() or functionOf() knows. Like OpenMM, it does not read the expression of
    // an empty one.
    BondedModel(const OpenMM::Force &force, const DerivativeOutputs &outputOf);

    // Valid until the model changes or moves. The engine refuses that of an empty custom force.
    const cp_bonded_set &view() const;
    int getTermCount() const { return model.term_count; }
    std::vector<std::string> getGlobalNames() const;
    // Frees the points and the parameters, once the engine has its copy.
    void dropTerms();

    // These two throw OpenMM's error if a count has changed. The second gives the model with the force's
    // present maps or tables, unless it has those.
    std::vector<double> readParameters(const OpenMM::Force &force, int first, int end) const;
    std::optional<BondedModel> withNewFunctions(const OpenMM::Force &force) const;

private:
    struct Map {
        int size = 0;
        std::vector<double> energies, coefficients;
    };

    void read(const OpenMM::Force &force, int first, int end, std::vector<int> *allPoints,
              std::vector<double> &allParameters) const;
    static std::vector<Map> readMaps(const OpenMM::Force &force);
    void fitMaps();

    std::vector<int> points;
    std::vector<double> parameters;
    std::vector<Map> maps;
    std::optional<TermFormula> formula;
    mutable std::vector<cp_torsion_map> mapViews;
    mutable cp_bonded_set model{};
};

} // namespace clusterpair

#endif
