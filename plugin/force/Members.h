// The Contexts of an Ensemble, in groups of those that can share their launches.
#ifndef CLUSTERPAIR_MEMBERS_H
#define CLUSTERPAIR_MEMBERS_H

#include "ClusterPairEnsemble.h"
#include "Replicas.h"

#include <functional>

namespace clusterpair {

// Why no replica can stand for the Context, in a user's words; or "".
std::string whyNoReplica(OpenMM::ContextImpl &context, bool stepping);

class Members {
public:
    explicit Members(const std::vector<OpenMM::Context *> &contexts);

    int size() const { return static_cast<int>(members.size()); }
    // Throws if the member is gone.
    OpenMM::ContextImpl &operator[](int member) const;

    // Follows whatever has become of the members. The next two rely on it.
    void regroup();
    std::vector<OpenMM::ClusterPair::Ensemble::Place> describe() const;

    struct Task {
        bool stepping = false;
        std::function<bool(int member)> takesPart;
        std::function<void(int member)> serveAlone;
        // For replicas that have just been loaded, and then for each of them.
        std::function<void(Replicas &)> serveTogether;
        std::function<void(int member, Replicas &, int replica)> finish;
        // Hears of an exception in any of those, after which the other members are still served.
        std::function<void(int member, const char *message)> noteFailure;
    };
    void serve(const Task &task);

private:
    struct Member {
        OpenMM::Context *context;
        const OpenMM::System *system; // with the integrator, this tells it from a new Context at its address
        const OpenMM::Integrator *integrator;
        bool isTracked;
        std::string whyAlone; // empty in a group
    };

    // It takes turns on the replicas, in waves, if the memory does not hold one for each member.
    struct Group {
        std::vector<int> members;
        int waveSize = 0; // 1 if they must run in turn
        std::unique_ptr<Replicas> replicas;
    };

    void prepare(Group &group) const;
    void serveWave(Group &group, int first, const Task &task) const;
    void serveGroup(Group &group, const Task &task) const;

    std::vector<Member> members;
    std::vector<Group> groups;
};

} // namespace clusterpair

#endif
