// OpenMM's kernel interfaces for the bonded forces, served by the Context's simulation.
#include "BondedSet.h"
#include "Directory.h"
#include "Kernels.h"
#include "StockKernels.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

// `Range` is the first and the last term, for the interfaces whose updates name them.
template <class Interface, class Class, class... Range> class BondedKernel final : public Interface {
public:
    explicit BondedKernel(ContextImpl &context)
        : Interface(Interface::Name(), context.getPlatform()), simulation(Simulation::of(context)) {}

    void initialize(const System &, const Class &force) override {
        set = std::make_unique<BondedSet>(simulation, force);
        listing.emplace(*this, simulation.context, force, true, "");
    }

    // The simulation makes one launch for all the sets, when the evaluation ends.
    double execute(ContextImpl &, bool, bool) override {
        set->refreshGlobals();
        return 0;
    }

    void copyParametersToContext(ContextImpl &, const Class &force, Range... range) override {
        set->update(force, range...);
        simulation.holder.noteUpdate(force);
    }

private:
    Simulation &simulation;
    std::unique_ptr<BondedSet> set;
    std::optional<Listing> listing;
};

template <class Stock, class Interface, class Class, class... Range>
KernelImpl *replace(const KernelImpl &stock, ContextImpl &context) {
    return isExactly<Stock>(stock) ? new BondedKernel<Interface, Class, Range...>(context) : nullptr;
}

#define CLASSES_OF(name) CommonCalc##name##Kernel, Calc##name##Kernel, name

constexpr KernelImpl *(*replacements[])(const KernelImpl &,
                                        ContextImpl &) = {replace<CLASSES_OF(HarmonicBondForce), int, int>,
                                                          replace<CLASSES_OF(HarmonicAngleForce), int, int>,
                                                          replace<CLASSES_OF(PeriodicTorsionForce), int, int>,
                                                          replace<CLASSES_OF(RBTorsionForce)>,
                                                          replace<CLASSES_OF(CMAPTorsionForce)>,
                                                          replace<CLASSES_OF(CustomBondForce), int, int>,
                                                          replace<CLASSES_OF(CustomAngleForce), int, int>,
                                                          replace<CLASSES_OF(CustomTorsionForce), int, int>,
                                                          replace<CLASSES_OF(CustomExternalForce), int, int>,
                                                          replace<CLASSES_OF(CustomCompoundBondForce)>};

} // namespace

KernelImpl *wrapBonded(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    if (Simulation::findStepping(context) != nullptr)
        for (const auto replacement : replacements)
            if (KernelImpl *ours = replacement(*stock, context))
                return ours;
    return owned.release();
}

} // namespace clusterpair
