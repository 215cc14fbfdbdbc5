#include "Variable.h"

#include "bonded/BondedSet.h"

#include "openmm/RMSDForce.h"
#include "openmm/internal/CustomCentroidBondForceImpl.h"

#include <numeric>

using namespace OpenMM;

namespace clusterpair {
namespace {

class SumOfTerms : public Variable {
public:
    SumOfTerms(Simulation &simulation, const Force &force, bool hasAtomsForPoints, bool hasDerivatives)
        : set(simulation, force, {false, hasAtomsForPoints, hasDerivatives}), number(set.getNumber()) {
        const cp_bonded_set nothing = {CP_HARMONIC_BONDS, CP_NO_GROUP, false, 0,       2, 2,
                                       nullptr,           nullptr,     0,     nullptr, {}};
        if (number < 0)
            simulation.call(cp_simulation_add_bonded_set, &nothing, &number);
    }

    cp_variable view() override { return {number, {}, {}}; }
    void refresh(int, int) override { set.refreshGlobals(); }
    void update(const Force &force) override { set.update(force); }

private:
    BondedSet set;
    int number;
};

// OpenMM's kernel joins all of a force's bonds into one molecule, which it wraps as a whole. OpenMM deletes
// an info through a base class without a virtual destructor, so that must own nothing.
class OneMolecule : public ComputeForceInfo {
public:
    explicit OneMolecule(const std::vector<int> &atoms) : atoms(atoms) {}
    int getNumParticleGroups() override { return 1; }
    void getParticlesInGroup(int, std::vector<int> &particles) override { particles = atoms; }

private:
    const std::vector<int> &atoms;
};

class Centroids : public SumOfTerms {
public:
    Centroids(Simulation &simulation, const CustomCentroidBondForce &force, bool hasDerivatives)
        : SumOfTerms(simulation, force, false, hasDerivatives) {
        if (force.getNumBonds() == 0)
            return;
        std::vector<std::vector<double>> shares;
        CustomCentroidBondForceImpl::computeNormalizedWeights(force, simulation.context.getSystem(), shares);
        std::vector<bool> isBonded(shares.size());
        std::vector<int> indices;
        std::vector<double> unused;
        for (int i = 0; i < force.getNumBonds(); i++) {
            force.getBondParameters(i, indices, unused);
            for (const int group : indices)
                isBonded.at(group) = true;
        }
        for (int group = 0; group < force.getNumGroups(); group++) {
            force.getGroupParameters(group, indices, unused);
            atoms.insert(atoms.end(), indices.begin(), indices.end());
            weights.insert(weights.end(), shares[group].begin(), shares[group].end());
            starts.push_back(static_cast<int>(atoms.size()));
            if (isBonded[group])
                bondedAtoms.insert(bondedAtoms.end(), indices.begin(), indices.end());
        }
        simulation.device.addForce(new OneMolecule(bondedAtoms));
    }

    cp_variable view() override {
        const cp_centroids centroids = {static_cast<int>(starts.size()) - 1, starts.data(), atoms.data(),
                                        weights.data()};
        return {SumOfTerms::view().set, centroids, {}};
    }

private:
    std::vector<int> starts{0}, atoms, bondedAtoms;
    std::vector<double> weights;
};

class Membership : public ComputeForceInfo {
public:
    explicit Membership(const std::vector<bool> &isMember) : isMember(isMember) {}
    bool areParticlesIdentical(int one, int other) override { return isMember[one] == isMember[other]; }

private:
    const std::vector<bool> &isMember;
};

// OpenMM may swap molecules within the selection, so the reference follows them. Its checkpoints hold such
// orders.
class Rmsd : public Variable {
public:
    Rmsd(Simulation &simulation, const RMSDForce &force) : simulation(simulation) {
        read(force);
        simulation.device.addForce(info = new Membership(isMember));
    }

    // A new Context has its atoms in order, though it does not yet say so.
    cp_variable view() override {
        return {CP_NO_SET, {}, arrange([](int place) { return place; })};
    }

    void refresh(int owner, int index) override {
        if (arrangedAt == simulation.reorderings)
            return;
        const Promises::Part part(simulation.promises);
        const std::vector<int> &order = simulation.device.getAtomIndex();
        const cp_rmsd rmsd = arrange([&](int place) { return order[place]; });
        simulation.call(cp_simulation_update_rmsd, owner, index, &rmsd);
        arrangedAt = simulation.reorderings;
    }

    void update(const Force &force) override {
        const std::vector<bool> wasMember = isMember;
        read(dynamic_cast<const RMSDForce &>(force));
        arrangedAt = -1;
        if (isMember != wasMember)
            simulation.invalidateMolecules(info, true, false);
    }

private:
    void read(const RMSDForce &force) {
        const int count = simulation.device.getNumAtoms();
        if (force.getReferencePositions().size() != static_cast<size_t>(count))
            throw OpenMMException("updateParametersInContext: The number of reference positions has changed");
        std::vector<int> chosen = force.getParticles();
        if (chosen.empty()) {
            chosen.resize(count);
            std::iota(chosen.begin(), chosen.end(), 0);
        }
        std::vector<bool> isChosen(count);
        for (const int atom : chosen) {
            if (atom < 0 || atom >= count || isChosen[atom])
                fail("an RMSDForce names particle ", atom, " of ", count, ", or names it twice");
            const Vec3 &position = force.getReferencePositions()[atom];
            if (!std::isfinite(position.dot(position)))
                fail("an RMSDForce's reference position for particle ", atom, " is not finite");
            isChosen[atom] = true;
        }
        atoms = std::move(chosen);
        isMember = std::move(isChosen);
        reference = force.getReferencePositions();
    }

    template <class AtomAt> cp_rmsd arrange(AtomAt atomAt) {
        arranged.clear();
        for (const int place : atoms)
            arranged.push_back(reference[atomAt(place)]);
        return {static_cast<int>(atoms.size()), atoms.data(), &arranged[0][0]};
    }

    Simulation &simulation;
    std::vector<int> atoms;
    std::vector<bool> isMember;
    std::vector<Vec3> reference, arranged; // of each particle, and for the places `atoms`
    long long arrangedAt = 0;              // by the simulation's count of reorderings
    ComputeForceInfo *info = nullptr;      // the device owns it
};

} // namespace

bool Variable::canBe(const Force &force) {
    return dynamic_cast<const RMSDForce *>(&force) != nullptr || termsOf(force).has_value();
}

std::unique_ptr<Variable> Variable::create(Simulation &simulation, const Force &force, bool hasDerivatives) {
    if (const auto *rmsd = dynamic_cast<const RMSDForce *>(&force))
        return std::make_unique<Rmsd>(simulation, *rmsd);
    if (const auto *centroids = dynamic_cast<const CustomCentroidBondForce *>(&force))
        return std::make_unique<Centroids>(simulation, *centroids, hasDerivatives);
    return std::make_unique<SumOfTerms>(simulation, force, true, hasDerivatives);
}

} // namespace clusterpair
