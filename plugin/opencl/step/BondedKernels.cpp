// HarmonicBondForce, HarmonicAngleForce and PeriodicTorsionForce on the engine, where that is faster.
#include "Directory.h"
#include "Kernels.h"
#include "OpenMMClasses.h"
#include "Simulation.h"
#include "StockKernels.h"

#include <algorithm>
#include <optional>
#include <type_traits>

using namespace OpenMM;

namespace clusterpair {
namespace {

// Where OpenMM launches its bonded kernel anyway, ours must save more than a launch costs.
constexpr int termsWorthALaunch = 50000;

// What differs between the three forces.
struct Bonds {
    using Force = HarmonicBondForce;
    using Stock = CommonCalcHarmonicBondForceKernel;
    static constexpr const char *noun = "bonds";
    static constexpr int atomCount = 2;
    static int count(const Force &force) { return force.getNumBonds(); }
    static void read(const Force &force, int index, cp_bonded_term &term) {
        force.getBondParameters(index, term.atoms[0], term.atoms[1], term.ideal, term.strength);
    }
};

struct Angles {
    using Force = HarmonicAngleForce;
    using Stock = CommonCalcHarmonicAngleForceKernel;
    static constexpr const char *noun = "angles";
    static constexpr int atomCount = 3;
    static int count(const Force &force) { return force.getNumAngles(); }
    static void read(const Force &force, int index, cp_bonded_term &term) {
        force.getAngleParameters(index, term.atoms[0], term.atoms[1], term.atoms[2], term.ideal,
                                 term.strength);
    }
};

struct Torsions {
    using Force = PeriodicTorsionForce;
    using Stock = CommonCalcPeriodicTorsionForceKernel;
    static constexpr const char *noun = "torsions";
    static constexpr int atomCount = 4;
    static int count(const Force &force) { return force.getNumTorsions(); }
    static void read(const Force &force, int index, cp_bonded_term &term) {
        force.getTorsionParameters(index, term.atoms[0], term.atoms[1], term.atoms[2], term.atoms[3],
                                   term.periodicity, term.ideal, term.strength);
    }
};

template <class Kind>
std::vector<cp_bonded_term> readTerms(const typename Kind::Force &force, int first, int end) {
    std::vector<cp_bonded_term> terms(std::max(end - first, 0));
    for (int i = first; i < end; i++) {
        cp_bonded_term &term = terms[i - first];
        term.atom_count = Kind::atomCount;
        term.group = force.getForceGroup();
        Kind::read(force, i, term);
        // OpenMM's kernels hold these as floats in every precision, and a trajectory is to follow theirs.
        term.ideal = static_cast<float>(term.ideal);
        term.strength = static_cast<float>(term.strength);
    }
    return terms;
}

template <class Kind> int countFit(const Force &force) {
    const auto *fit = dynamic_cast<const typename Kind::Force *>(&force);
    return fit != nullptr && !force.usesPeriodicBoundaryConditions() ? Kind::count(*fit) : 0;
}

// Empty if the force goes on the engine.
std::string whyTermsAreOpenMMs(const System &system, const Force &candidate) {
    if (candidate.usesPeriodicBoundaryConditions())
        return "it uses periodic boundary conditions";
    long long terms = 0;
    bool isLaunchedAnyway = false;
    for (int i = 0; i < system.getNumForces(); i++) {
        const Force &force = system.getForce(i);
        terms += countFit<Bonds>(force) + countFit<Angles>(force) + countFit<Torsions>(force);
        isLaunchedAnyway |= needsBondedLaunch(force);
    }
    return isLaunchedAnyway && terms < termsWorthALaunch
               ? "a few terms are faster in the launch that OpenMM makes for the other bonded forces"
               : "";
}

// Tells OpenMM which molecules are identical. It is deleted through a base class without a virtual
// destructor, so it must own nothing.
class TermsInfo : public ComputeForceInfo {
public:
    TermsInfo(const cp_simulation *simulation, int first, int count)
        : simulation(simulation), first(first), count(count) {}

    int getNumParticleGroups() override { return count; }

    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        const cp_bonded_term &term = termAt(index);
        particles.assign(term.atoms, term.atoms + term.atom_count);
    }

    bool areGroupsIdentical(int one, int other) override {
        const cp_bonded_term &a = termAt(one), &b = termAt(other);
        return a.strength == b.strength && a.ideal == b.ideal && a.periodicity == b.periodicity;
    }

    const cp_bonded_term &termAt(int index) const {
        return cp_simulation_bonded_terms(simulation)[first + index];
    }

    const cp_simulation *const simulation;
    const int first, count;
};
static_assert(std::is_trivially_destructible_v<TermsInfo>);

// It learns its force only in initialize(), so it is OpenMM's kernel too. Neither does anything in execute().
template <class Kind> class BondedKernel : public Kind::Stock {
public:
    explicit BondedKernel(ContextImpl &context)
        : Kind::Stock(Kind::Stock::Name(), context.getPlatform(), firstDeviceOf(context),
                      context.getSystem()),
          simulation(Simulation::of(context)) {}

    void initialize(const System &system, const typename Kind::Force &force) override {
        const std::string reason = whyTermsAreOpenMMs(system, force);
        if (reason.empty()) {
            const int count = Kind::count(force);
            int first = 0;
            simulation.call(cp_simulation_add_bonded_terms, readTerms<Kind>(force, 0, count).data(), count,
                            &first);
            simulation.hasBondedTerms |= count > 0;
            simulation.device.addForce(ours = new TermsInfo(simulation.get(), first, count));
        } else {
            Kind::Stock::initialize(system, force);
        }
        listing.emplace(*this, simulation.context, force, reason.empty(), reason);
    }

    void copyParametersToContext(ContextImpl &context, const typename Kind::Force &force, int first,
                                 int last) override {
        if (ours == nullptr)
            return Kind::Stock::copyParametersToContext(context, force, first, last);
        if (Kind::count(force) != ours->count)
            throw OpenMMException(std::string("updateParametersInContext: The number of ") + Kind::noun +
                                  " has changed");
        const auto updated = readTerms<Kind>(force, first, std::min(last + 1, ours->count));
        if (updated.empty())
            return;
        simulation.call(cp_simulation_update_bonded_terms, ours->first + first, updated.data(),
                        static_cast<int>(updated.size()));
        simulation.device.invalidateMolecules(ours, false, true);
    }

private:
    Simulation &simulation;
    TermsInfo *ours = nullptr; // null if the force is OpenMM's
    std::optional<Listing> listing;
};

template <class Kind> KernelImpl *wrapBonded(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (Simulation::findStepping(context) == nullptr || !isExactly<typename Kind::Stock>(*stock))
        return owned.release();
    return new BondedKernel<Kind>(context);
}

} // namespace

KernelImpl *wrapBonds(KernelImpl *stock, ContextImpl &context) {
    return wrapBonded<Bonds>(stock, context);
}

KernelImpl *wrapAngles(KernelImpl *stock, ContextImpl &context) {
    return wrapBonded<Angles>(stock, context);
}

KernelImpl *wrapTorsions(KernelImpl *stock, ContextImpl &context) {
    return wrapBonded<Torsions>(stock, context);
}

} // namespace clusterpair
