// Puts the plugin's kernels in the place of the OpenCL platform's.
#include "Backend.h"
#include "Directory.h"
#include "Drivers.h"
#include "Environment.h"
#include "Kernels.h"
#include "Sharing.h"
#include "Simulation.h"
#include "drude/DrudeKernels.h"
#include "ensemble/Batches.h"
#include "queries/Queries.h"
#include "queries/StateGlobals.h"

#include "openmm/opencl/OpenCLKernelFactory.h"

#include <map>

using namespace OpenMM;

namespace clusterpair {
namespace {

std::vector<cp_description> describeOnDevices(const PairForce &force) {
    Simulation &simulation = Simulation::of(force.getContext());
    const int number = simulation.pairForces.numberOf(force);
    std::vector<cp_description> descriptions(openCLDataOf(simulation.context).contexts.size());
    for (size_t i = 0; i < descriptions.size(); i++)
        cp_simulation_describe_pair_force(simulation.get(), number, static_cast<int>(i), &descriptions[i]);
    return descriptions;
}

const std::map<std::string, Wrap *> &wrappedKernels() {
    static const std::map<std::string, Wrap *> table = {
        {ApplyAndersenThermostatKernel::Name(), wrapAndersen},
        {ApplyConstraintsKernel::Name(), wrapConstraints},
        {CalcCMAPTorsionForceKernel::Name(), wrapBonded},
        {CalcCustomAngleForceKernel::Name(), wrapBonded},
        {CalcCustomBondForceKernel::Name(), wrapBonded},
        {CalcCustomCentroidBondForceKernel::Name(), wrapCollective},
        {CalcCustomCompoundBondForceKernel::Name(), wrapBonded},
        {CalcCustomCVForceKernel::Name(), wrapCollective},
        {CalcCustomExternalForceKernel::Name(), wrapBonded},
        {CalcCustomGBForceKernel::Name(), wrapCustomGB},
        {CalcCustomNonbondedForceKernel::Name(), wrapCustomNonbonded},
        {CalcCustomTorsionForceKernel::Name(), wrapBonded},
        {CalcForcesAndEnergyKernel::Name(), wrapForcesAndEnergy},
        {CalcGBSAOBCForceKernel::Name(), wrapObc},
        {CalcHarmonicAngleForceKernel::Name(), wrapBonded},
        {CalcHarmonicBondForceKernel::Name(), wrapBonded},
        {CalcNonbondedForceKernel::Name(), wrapNonbonded},
        {CalcPeriodicTorsionForceKernel::Name(), wrapBonded},
        {CalcRBTorsionForceKernel::Name(), wrapBonded},
        {CalcRMSDForceKernel::Name(), wrapCollective},
        {IntegrateBrownianStepKernel::Name(), wrapBrownian},
        {IntegrateCustomStepKernel::Name(), wrapCustomIntegrator},
        {IntegrateLangevinMiddleStepKernel::Name(), wrapLangevinMiddle},
        {IntegrateNoseHooverStepKernel::Name(), wrapNoseHoover},
        {IntegrateVerletStepKernel::Name(), wrapVerlet},
        {MinimizeKernel::Name(), chooseMinimizer},
        {RemoveCMMotionKernel::Name(), wrapMotionRemover},
        {UpdateStateDataKernel::Name(), wrapState},
        {VirtualSitesKernel::Name(), wrapSites},
    };
    return table;
}

// Under the preload library, OpenMM's factory has wrapped its kernel already.
thread_local unsigned kernelsWrapped = 0;

class Factory : public KernelFactory {
public:
    KernelImpl *createKernelImpl(std::string name, const Platform &platform,
                                 ContextImpl &context) const override {
        const unsigned before = kernelsWrapped;
        KernelImpl *kernel = OpenCLKernelFactory().createKernelImpl(name, platform, context);
        return kernelsWrapped != before ? kernel : clusterpair_backend()->wrapKernel(kernel, context);
    }
};

class OpenCLBackend : public Backend {
public:
    void registerWith(Platform &platform) const override {
        for (const auto &row : wrappedKernels())
            platform.registerKernelFactory(row.first, new Factory);
        wrapDrudeFactory(platform);
        shareDriverContexts(platform);
    }

    KernelImpl *wrapKernel(KernelImpl *stock, ContextImpl &context) const override {
        kernelsWrapped++;
        if (stock->getName() == CalcForcesAndEnergyKernel::Name()) // a Context's first
            wrapDrudeFactory(context.getPlatform());
        const auto row = wrappedKernels().find(stock->getName());
        return row == wrappedKernels().end() ? stock : row->second(stock, context);
    }

    std::vector<Driver> listDrivers() const override { return clusterpair::listDrivers(); }

    bool isAlive(const Context *context) const override { return Listing::exists(context); }

    bool runsOnEngine(ContextImpl &context, const Force &force) const override {
        return findOnEngine(context, force) != nullptr;
    }

    bool minimizesOnEngine(ContextImpl &context) const override {
        return clusterpair::minimizesOnEngine(context);
    }

    cp_result evaluateDetails(ContextImpl &context, const std::vector<const Force *> &forces) const override {
        return sumDetails(context, forces);
    }

    void evaluateGroups(ContextImpl &context, const std::vector<const Force *> &forces, cp_group_list first,
                        cp_group_list second, bool reciprocal, double *energies) const override {
        sumGroupEnergies(context, forces, first, second, reciprocal, energies);
    }

    std::array<Vec3, 3> evaluatePressure(ContextImpl &context, const std::vector<const Force *> &forces,
                                         bool aboutCentersOfMass) const override {
        return sumPressure(context, forces, aboutCentersOfMass);
    }

    std::optional<std::vector<double>> evaluateStates(ContextImpl &context, const States &states,
                                                      int groups) const override {
        Simulation *simulation = Simulation::find(context);
        return simulation != nullptr ? sumStateEnergies(*simulation, states, groups) : std::nullopt;
    }

    std::vector<KernelReport> report(ContextImpl &context) const override {
        std::vector<KernelReport> reports;
        for (const Listing *listing : Listing::findAll(context)) {
            KernelReport &report = reports.emplace_back();
            report.context = &listing->context;
            report.force = listing->force;
            report.integrator = listing->integrator;
            report.onEngine = listing->onEngine;
            report.reason = listing->reason;
            if (const auto *force = dynamic_cast<const PairForce *>(&listing->kernel)) {
                report.model = force->getModel().nonbonded;
                report.parts = describeOnDevices(*force);
            }
        }
        return reports;
    }

    std::string propertyOf(ContextImpl &context, const std::string &name) const override {
        return openCLDataOf(context).propertyValues.at(name);
    }

    const char *stageName(cp_stage stage) const override { return cp_stage_name(stage); }

    std::string whyNoReplica(ContextImpl &context, bool stepping) const override {
        Simulation *simulation = Simulation::find(context);
        return simulation != nullptr ? simulation->handover.whyNoReplica(stepping) : engineIsNotUsed;
    }

    bool areAlike(ContextImpl &first, ContextImpl &second) const override {
        return Simulation::of(first).handover.isLike(Simulation::of(second).handover);
    }

    std::unique_ptr<Replicas> createReplicas(ContextImpl &like, int count) const override {
        return std::make_unique<Batches>(like, count);
    }
};

} // namespace

} // namespace clusterpair

const clusterpair::Backend *clusterpair_backend() {
    static const auto *const instance = new clusterpair::OpenCLBackend; // a Context may be a global too
    return instance;
}
