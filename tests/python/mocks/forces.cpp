// Forces that are built as other plugins build theirs. Python makes one by deserializing <Force
// type="NAME"/>.
#include "openmm/Force.h"
#include "openmm/KernelFactory.h"
#include "openmm/Platform.h"
#include "openmm/internal/ContextImpl.h"
#include "openmm/internal/CustomCPPForceImpl.h"
#include "openmm/serialization/SerializationProxy.h"

using namespace OpenMM;

namespace {

// Its kernel does nothing, and exists on the platforms that `add_torch_kernel` names.
class KernelForceImpl : public ForceImpl {
public:
    explicit KernelForceImpl(const Force &owner) : owner(owner) {}
    const Force &getOwner() const override { return owner; }
    std::vector<std::string> getKernelNames() override { return {"CalcTorchForce"}; }
    void initialize(ContextImpl &context) override {
        context.getPlatform().createKernel("CalcTorchForce", context);
    }
    void updateContextState(ContextImpl &, bool &) override {}
    double calcForcesAndEnergy(ContextImpl &, bool, bool, int) override { return 0; }
    std::map<std::string, double> getDefaultParameters() override { return {}; }

private:
    const Force &owner;
};

struct IdleFactory : KernelFactory {
    KernelImpl *createKernelImpl(std::string name, const Platform &platform, ContextImpl &) const override {
        return new KernelImpl(name, platform);
    }
};

// Pulls every particle towards the origin, with a constant of 10.
class SpringImpl : public CustomCPPForceImpl {
public:
    explicit SpringImpl(const Force &owner) : CustomCPPForceImpl(owner), owner(owner) {}
    const Force &getOwner() const override { return owner; }
    double computeForce(ContextImpl &, const std::vector<Vec3> &positions,
                        std::vector<Vec3> &forces) override {
        double energy = 0;
        for (size_t i = 0; i < positions.size(); i++) {
            forces[i] = positions[i] * -10;
            energy += 5 * positions[i].dot(positions[i]);
        }
        return energy;
    }

private:
    const Force &owner;
};

// Before each step, it also sets the velocities from the last step's forces.
struct SteeringImpl : SpringImpl {
    using SpringImpl::SpringImpl;
    void updateContextState(ContextImpl &context, bool &) override {
        if (context.getStepCount() == 0)
            return;
        std::vector<Vec3> values;
        context.getForces(values);
        for (Vec3 &value : values)
            value *= 0.01;
        context.setVelocities(values);
    }
};

template <class Impl> struct ForceWith : Force {
    ForceImpl *createImpl() const override { return new Impl(*this); }
    bool usesPeriodicBoundaryConditions() const override { return false; }
};

template <class Kind> struct Proxy : SerializationProxy {
    explicit Proxy(const char *name) : SerializationProxy(name) { registerProxy(typeid(Kind), this); }
    void serialize(const void *, SerializationNode &) const override {}
    void *deserialize(const SerializationNode &) const override { return new Kind; }
};

} // namespace

namespace TorchPlugin {
struct TorchForce : ForceWith<KernelForceImpl> {};
} // namespace TorchPlugin
namespace PlumedPlugin {
struct PlumedForce : ForceWith<SpringImpl> {};
} // namespace PlumedPlugin
struct SteeringForce : ForceWith<SteeringImpl> {};

extern "C" void add_forces() {
    static const Proxy<TorchPlugin::TorchForce> torch("TorchForce");
    static const Proxy<PlumedPlugin::PlumedForce> plumed("PlumedForce");
    static const Proxy<SteeringForce> steering("SteeringForce");
}

extern "C" void add_torch_kernel(const char *platform) {
    Platform::getPlatformByName(platform).registerKernelFactory("CalcTorchForce", new IdleFactory);
}
