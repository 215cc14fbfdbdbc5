// Stands in for the OpenCL platform's nonbonded kernel, and picks OpenMM's or the engine once it sees the
// force.
#include "Directory.h"
#include "Environment.h"
#include "Kernels.h"
#include "NonbondedKernel.h"

#include <optional>

using namespace OpenMM;

namespace clusterpair {
namespace {

class DispatchingKernel : public CalcNonbondedForceKernel {
public:
    DispatchingKernel(CalcNonbondedForceKernel *stock, ContextImpl &context)
        : CalcNonbondedForceKernel(Name(), context.getPlatform()), context(context), chosen(stock) {}

    void initialize(const System &system, const NonbondedForce &owner) override {
        const bool onEngine = belongsOnEngine(context, owner);
        if (onEngine)
            chosen = std::make_unique<NonbondedKernel>(context);
        chosen->initialize(system, owner);
        listing.emplace(*chosen, context, owner, onEngine, "");
    }
    double execute(ContextImpl &caller, bool includeForces, bool includeEnergy, bool includeDirect,
                   bool includeReciprocal) override {
        return chosen->execute(caller, includeForces, includeEnergy, includeDirect, includeReciprocal);
    }
    void copyParametersToContext(ContextImpl &caller, const NonbondedForce &owner, int firstParticle,
                                 int lastParticle, int firstException, int lastException) override {
        chosen->copyParametersToContext(caller, owner, firstParticle, lastParticle, firstException,
                                        lastException);
    }
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        chosen->getPMEParameters(alpha, nx, ny, nz);
    }
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        chosen->getLJPMEParameters(alpha, nx, ny, nz);
    }

private:
    ContextImpl &context;
    std::unique_ptr<CalcNonbondedForceKernel> chosen;
    std::optional<Listing> listing;
};

} // namespace

KernelImpl *wrapNonbonded(KernelImpl *stock, ContextImpl &context) {
    return new DispatchingKernel(static_cast<CalcNonbondedForceKernel *>(stock), context);
}

} // namespace clusterpair
