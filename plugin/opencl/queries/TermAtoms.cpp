#include "TermAtoms.h"

#include "OpenMMClasses.h"
#include "bonded/Terms.h"

#include "openmm/CustomCentroidBondForce.h"
#include "openmm/CustomCompoundBondForce.h"

#include <cctype>

using namespace OpenMM;

namespace clusterpair {
namespace {

// Whether the expression has a variable such as x1 or z12.
bool usesCoordinates(const std::string &expression) {
    std::string word;
    for (const char next : expression + " ") {
        if (std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_') {
            word += next;
            continue;
        }
        if (word.size() > 1 && word[0] >= 'x' && word[0] <= 'z' &&
            word.find_first_not_of("0123456789", 1) == std::string::npos)
            return true;
        word.clear();
    }
    return false;
}

// An expression may take the separation of any two.
void visitAllPairs(const std::vector<int> &atoms, const TermVisitor &visit) {
    for (size_t i = 0; i < atoms.size(); i++)
        for (size_t j = 0; j < i; j++)
            visit({atoms[j], atoms[i]});
}

std::vector<int> atomsOfGroups(const CustomCentroidBondForce &force, const std::vector<int> &groups) {
    std::vector<int> atoms, own;
    std::vector<double> weights;
    for (const int group : groups) {
        force.getGroupParameters(group, own, weights);
        atoms.insert(atoms.end(), own.begin(), own.end());
    }
    return atoms;
}

} // namespace

std::string visitTerms(const Force &force, const TermVisitor &visit) {
    const std::optional<Terms> terms = termsOf(force);
    if (!terms)
        return factsOf(force).kind == ClassFacts::NoEnergy
                   ? ""
                   : "a " + className(typeid(force)) + " may act between molecules";
    const auto *compound = dynamic_cast<const CustomCompoundBondForce *>(&force);
    const auto *centroid = dynamic_cast<const CustomCentroidBondForce *>(&force);
    std::vector<int> points;
    std::vector<double> parameters;
    for (int i = 0; i < terms->count; i++) {
        terms->read(i, points, parameters);
        if (compound != nullptr)
            visitAllPairs(points, visit);
        else
            visit(centroid != nullptr ? atomsOfGroups(*centroid, points) : points);
    }
    if (terms->count == 0)
        return "";
    if (centroid != nullptr && centroid->usesPeriodicBoundaryConditions())
        return "it may tie two centroids across the periodic box";
    const bool isAbsolute = compound != nullptr   ? usesCoordinates(compound->getEnergyFunction())
                            : centroid != nullptr ? usesCoordinates(centroid->getEnergyFunction())
                                                  : terms->pointCount == 1;
    return isAbsolute ? "it depends on where the molecules are in the box" : "";
}

} // namespace clusterpair
