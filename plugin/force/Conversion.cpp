#include "Conversion.h"

#include "ClusterPairForceImpl.h"
#include "EquivalentForces.h"
#include "InPlace.h"
#include "Options.h"

#include <map>
#include <mutex>

using namespace OpenMM;

namespace clusterpair {
namespace {

struct Attachment {
    Options options; // of an AcceleratedForce
    int revision = 0;
};

// The lock covers the map alone. An attachment is as safe for threads as its force.
class Attachments {
public:
    Attachment *find(const Force &force) {
        const std::lock_guard<std::mutex> guard(lock);
        const auto entry = byForce.find(&force);
        return entry == byForce.end() ? nullptr : &entry->second;
    }
    void attach(const Force &force, int revision) {
        const std::lock_guard<std::mutex> guard(lock);
        byForce[&force].revision = revision;
    }
    void erase(const Force &force) {
        const std::lock_guard<std::mutex> guard(lock);
        byForce.erase(&force);
    }

private:
    std::mutex lock;
    std::map<const Force *, Attachment> byForce;
};

Attachments &attachments() {
    static auto *const instance = new Attachments; // never destroyed, since a System may be a global too
    return *instance;
}

// A NonbondedForce that restore has made.
class ConvertedForce : public NonbondedForce, public FreedWithoutSize {
public:
    explicit ConvertedForce(NonbondedForce &&content) : NonbondedForce(std::move(content)) {}
    ~ConvertedForce() override { attachments().erase(*this); }
};

// A ClusterPairForce in the memory of a NonbondedForce.
class AcceleratedForce : public ConvertedForce {
public:
    using ConvertedForce::ConvertedForce;

protected:
    ForceImpl *createImpl() const override {
        delete NonbondedForce::createImpl(); // starts the base class's tracking of changed parameters
        return new ClusterPairForceImpl(*this);
    }
};

static_assert(sizeof(AcceleratedForce) == sizeof(NonbondedForce));

} // namespace

const Options *optionsOf(const Force &force) {
    if (typeid(force) == typeid(AcceleratedForce))
        return &attachments().find(force)->options;
    const auto *whole = dynamic_cast<const ClusterPairForce *>(&force);
    return whole == nullptr ? nullptr : &(whole->*ClusterPairForce::Access::options);
}

void accelerate(System &system) {
    for (int i = 0; i < system.getNumForces(); i++) {
        Force &force = system.getForce(i);
        if (typeid(force) != typeid(NonbondedForce) && typeid(force) != typeid(ConvertedForce))
            continue;
        auto &plain = static_cast<NonbondedForce &>(force);
        const int revision = revisionOf(plain);
        plain.getName(); // settles a name that would otherwise follow the class
        NonbondedForce content(std::move(plain));
        attachments().attach(rebuild<AcceleratedForce>(force, content), revision);
    }
}

void restore(System &system, int *appendedCounts) {
    std::map<int, EquivalentForces> results; // all that can be refused comes before the first change
    for (int i = 0; i < system.getNumForces(); i++)
        if (const Force &force = system.getForce(i);
            typeid(force) == typeid(ClusterPairForce) || typeid(force) == typeid(AcceleratedForce))
            results.try_emplace(i, system, static_cast<const NonbondedForce &>(force));
    for (auto &[index, equivalent] : results) {
        auto &force = static_cast<NonbondedForce &>(system.getForce(index));
        const int revision = revisionOf(force) + 1;
        const Force &restored = rebuild<ConvertedForce>(force, *equivalent.nonbonded);
        attachments().attach(restored, revision);
        appendedCounts[index] = std::move(equivalent).appendOthersTo(system, restored);
    }
}

int revisionOf(const NonbondedForce &force) {
    const Attachment *attachment = attachments().find(force);
    return attachment == nullptr ? 0 : attachment->revision;
}

void registerProxies(const SerializationProxy *clusterPairProxy) {
    SerializationProxy::registerProxy(typeid(ClusterPairForce), clusterPairProxy);
    SerializationProxy::registerProxy(typeid(AcceleratedForce), clusterPairProxy);
    SerializationProxy::registerProxy(typeid(ConvertedForce),
                                      &SerializationProxy::getProxy(typeid(NonbondedForce)));
}

} // namespace clusterpair
