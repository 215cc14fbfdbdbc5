#include "TermAtoms.h"

#include "OpenMMClasses.h"

#include "openmm/CMAPTorsionForce.h"
#include "openmm/CustomAngleForce.h"
#include "openmm/CustomBondForce.h"
#include "openmm/CustomCentroidBondForce.h"
#include "openmm/CustomCompoundBondForce.h"
#include "openmm/CustomExternalForce.h"
#include "openmm/CustomTorsionForce.h"
#include "openmm/HarmonicAngleForce.h"
#include "openmm/HarmonicBondForce.h"
#include "openmm/PeriodicTorsionForce.h"
#include "openmm/RBTorsionForce.h"

#include <cctype>

using namespace OpenMM;

namespace clusterpair {
namespace {

template <class Class, class Read>
bool visitAs(const Force &force, int (Class::*count)() const, size_t size, const TermVisitor &visit,
             Read read) {
    const auto *own = dynamic_cast<const Class *>(&force);
    std::vector<int> atoms(size);
    for (int i = 0; own != nullptr && i < (own->*count)(); i++) {
        read(*own, i, atoms.data());
        visit(atoms);
    }
    return own != nullptr;
}

bool visitChains(const Force &force, const TermVisitor &visit) {
    double x = 0;
    int n = 0;
    std::vector<double> v;
    return visitAs(force, &HarmonicBondForce::getNumBonds, 2, visit,
                   [&](auto &f, int i, int *a) { f.getBondParameters(i, a[0], a[1], x, x); }) ||
           visitAs(force, &CustomBondForce::getNumBonds, 2, visit,
                   [&](auto &f, int i, int *a) { f.getBondParameters(i, a[0], a[1], v); }) ||
           visitAs(force, &HarmonicAngleForce::getNumAngles, 3, visit,
                   [&](auto &f, int i, int *a) { f.getAngleParameters(i, a[0], a[1], a[2], x, x); }) ||
           visitAs(force, &CustomAngleForce::getNumAngles, 3, visit,
                   [&](auto &f, int i, int *a) { f.getAngleParameters(i, a[0], a[1], a[2], v); }) ||
           visitAs(
               force, &PeriodicTorsionForce::getNumTorsions, 4, visit,
               [&](auto &f, int i, int *a) { f.getTorsionParameters(i, a[0], a[1], a[2], a[3], n, x, x); }) ||
           visitAs(force, &RBTorsionForce::getNumTorsions, 4, visit,
                   [&](auto &f, int i, int *a) {
                       f.getTorsionParameters(i, a[0], a[1], a[2], a[3], x, x, x, x, x, x);
                   }) ||
           visitAs(force, &CustomTorsionForce::getNumTorsions, 4, visit,
                   [&](auto &f, int i, int *a) { f.getTorsionParameters(i, a[0], a[1], a[2], a[3], v); }) ||
           visitAs(force, &CMAPTorsionForce::getNumTorsions, 8, visit, [&](auto &f, int i, int *a) {
               f.getTorsionParameters(i, n, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
           });
}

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

void visitCompound(const CustomCompoundBondForce &force, const TermVisitor &visit) {
    std::vector<int> atoms;
    std::vector<double> parameters;
    for (int i = 0; i < force.getNumBonds(); i++) {
        force.getBondParameters(i, atoms, parameters);
        visitAllPairs(atoms, visit);
    }
}

void visitCentroids(const CustomCentroidBondForce &force, const TermVisitor &visit) {
    std::vector<int> groups, atoms, own;
    std::vector<double> numbers;
    for (int i = 0; i < force.getNumBonds(); i++) {
        force.getBondParameters(i, groups, numbers);
        atoms.clear();
        for (const int group : groups) {
            force.getGroupParameters(group, own, numbers);
            atoms.insert(atoms.end(), own.begin(), own.end());
        }
        visit(atoms);
    }
}

} // namespace

std::string visitTerms(const Force &force, const TermVisitor &visit) {
    constexpr const char *isAbsolute = "it depends on where the molecules are in the box";
    if (factsOf(force).kind == ClassFacts::NoEnergy || visitChains(force, visit))
        return "";
    if (const auto *compound = dynamic_cast<const CustomCompoundBondForce *>(&force)) {
        visitCompound(*compound, visit);
        return usesCoordinates(compound->getEnergyFunction()) && compound->getNumBonds() > 0 ? isAbsolute
                                                                                             : "";
    }
    if (const auto *centroid = dynamic_cast<const CustomCentroidBondForce *>(&force)) {
        visitCentroids(*centroid, visit);
        if (centroid->getNumBonds() > 0 && centroid->usesPeriodicBoundaryConditions())
            return "it may tie two centroids across the periodic box";
        return usesCoordinates(centroid->getEnergyFunction()) && centroid->getNumBonds() > 0 ? isAbsolute
                                                                                             : "";
    }
    if (const auto *external = dynamic_cast<const CustomExternalForce *>(&force))
        return external->getNumParticles() > 0 ? isAbsolute : "";
    return "a " + className(typeid(force)) + " may act between molecules";
}

} // namespace clusterpair
