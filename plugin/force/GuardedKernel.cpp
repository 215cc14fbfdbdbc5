#include "GuardedKernel.h"

#include "Conversion.h"
#include "Errors.h"
#include "ProtectedMembers.h"

#include "openmm/internal/ContextImpl.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

[[noreturn]] void failForIncompleteContext() {
    fail("this Context cannot be used, since its last reinitialize() was refused. Mend the System, then call "
         "reinitialize() without preserving the state, or create a new Context");
}

} // namespace

GuardedKernel::GuardedKernel() : CalcNonbondedForceKernel(Name(), Platform::getPlatform(0)) {}

GuardedKernel::GuardedKernel(const Kernel &kernel, const NonbondedForce &force)
    : CalcNonbondedForceKernel(Name(), Platform::getPlatform(0)), owner(kernel),
      guarded(&owner.getAs<CalcNonbondedForceKernel>()), revision(revisionOf(force)) {}

CalcNonbondedForceKernel &GuardedKernel::inner() const {
    if (guarded == nullptr)
        failForIncompleteContext();
    return *guarded;
}

void GuardedKernel::initialize(const System &system, const NonbondedForce &force) {
    inner().initialize(system, force);
}

double GuardedKernel::execute(ContextImpl &context, bool includeForces, bool includeEnergy,
                              bool includeDirect, bool includeReciprocal) {
    return inner().execute(context, includeForces, includeEnergy, includeDirect, includeReciprocal);
}

void GuardedKernel::copyParametersToContext(ContextImpl &context, const NonbondedForce &force,
                                            int firstParticle, int lastParticle, int firstException,
                                            int lastException) {
    checkComplete(context);
    if (revisionOf(force) != revision)
        failForEarlierContext(force);
    inner().copyParametersToContext(context, force, firstParticle, lastParticle, firstException,
                                    lastException);
}

void GuardedKernel::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    inner().getPMEParameters(alpha, nx, ny, nz);
}

void GuardedKernel::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    inner().getLJPMEParameters(alpha, nx, ny, nz);
}

void checkComplete(ContextImpl &context) {
    if (!isComplete(context))
        failForIncompleteContext();
}

void failForEarlierContext(const Force &force) {
    fail("this Context was created before accelerate or restore changed '", force.getName(),
         "', and still has the old forces. Call reinitialize() first");
}

} // namespace clusterpair
