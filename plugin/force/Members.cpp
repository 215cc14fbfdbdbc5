#include "Members.h"

#include "Backend.h"
#include "ClusterPairForceImpl.h"
#include "Errors.h"
#include "PrivateMembers.h"
#include "ProtectedMembers.h"

#include <algorithm>
#include <map>

using namespace OpenMM;

namespace clusterpair {
namespace {

// Returns whether the action succeeded.
template <class Action> bool attempt(const Members::Task &task, int member, Action action) {
    try {
        action();
        return true;
    } catch (const std::exception &failure) {
        task.noteFailure(member, failure.what());
        return false;
    }
}

void serveAlone(const Members::Task &task, int member) {
    if (task.takesPart(member))
        attempt(task, member, [&] { task.serveAlone(member); });
}

// The same for several members, whose work is tried again after a lack of memory.
template <class Action>
bool attemptUnlessFull(const Members::Task &task, const std::vector<int> &members, Action action) {
    try {
        action();
        return true;
    } catch (const OutOfMemory &) {
        throw;
    } catch (const std::exception &failure) {
        for (const int member : members)
            task.noteFailure(member, failure.what());
        return false;
    }
}

} // namespace

std::string whyNoReplica(ContextImpl &context, bool stepping) {
    const Platform &platform = context.getPlatform();
    return isOpenCL(platform) ? backend().whyNoReplica(context, stepping) : whyNotOn(platform);
}

Members::Members(const std::vector<Context *> &contexts) {
    if (contexts.empty())
        failCall("an Ensemble needs at least one member");
    std::map<const Context *, int> indices;
    for (Context *context : contexts) {
        if (context == nullptr)
            failCall("member ", size(), " of the Ensemble is NULL");
        if (const auto [known, isNew] = indices.emplace(context, size()); !isNew)
            failCall("members ", known->second, " and ", size(), " of the Ensemble are the same Context");
        members.push_back({context, &context->getSystem(), &context->getIntegrator(),
                           isOpenCL(context->getPlatform()) && backend().isAlive(context), ""});
    }
}

ContextImpl &Members::operator[](int member) const {
    const Member &known = members[member];
    if ((known.isTracked && !backend().isAlive(known.context)) ||
        &known.context->getSystem() != known.system || &known.context->getIntegrator() != known.integrator)
        failCall("the Context of member ", member, " of the Ensemble has been deleted");
    if (!hasIntegrator(implOf(*known.context)))
        failCall("the integrator of member ", member, " of the Ensemble has been deleted");
    return completeImplOf(*known.context);
}

void Members::regroup() {
    std::vector<ContextImpl *> contexts(size());
    for (int i = 0; i < size(); i++)
        contexts[i] = &(*this)[i];
    std::vector<std::vector<int>> alike;
    for (int i = 0; i < size(); i++) {
        members[i].whyAlone = whyNoReplica(*contexts[i], true);
        if (!members[i].whyAlone.empty())
            continue;
        const auto own = std::find_if(alike.begin(), alike.end(), [&](const std::vector<int> &others) {
            return backend().areAlike(*contexts[others[0]], *contexts[i]);
        });
        (own != alike.end() ? *own : alike.emplace_back()).push_back(i);
    }
    std::vector<Group> old = std::exchange(groups, {});
    for (std::vector<int> &indices : alike) {
        const int count = static_cast<int>(indices.size());
        const auto same = std::find_if(old.begin(), old.end(),
                                       [&](const Group &group) { return group.members == indices; });
        if (count == 1)
            members[indices[0]].whyAlone =
                "no other member has its System, its kind of integrator, its device and its precision";
        else
            groups.push_back(same != old.end() ? std::move(*same)
                                               : Group{std::move(indices), count, nullptr});
    }
    old.clear(); // before the new replicas need the memory
    for (Group &group : groups)
        prepare(group);
}

// Replicas take their memory only when they are loaded.
void Members::prepare(Group &group) const {
    if (group.replicas || group.waveSize == 1)
        return;
    std::unique_ptr<Replicas> replicas = backend().createReplicas((*this)[group.members[0]], group.waveSize);
    if (replicas->batchOf(1) == 0)
        group.replicas = std::move(replicas);
    else
        group.waveSize = 1;
}

std::vector<ClusterPair::Ensemble::Place> Members::describe() const {
    std::vector<ClusterPair::Ensemble::Place> places;
    places.reserve(members.size());
    for (const Member &member : members)
        places.push_back({-1, member.whyAlone});
    int batch = -1;
    for (const Group &group : groups)
        for (size_t i = 0; i < group.members.size(); i++) {
            const int replica = static_cast<int>(i) % group.waveSize;
            if (!group.replicas) {
                places[group.members[i]].reason = "the device has no room for a batch of such members";
                continue;
            }
            batch += replica == 0 || group.replicas->batchOf(replica) != group.replicas->batchOf(replica - 1);
            places[group.members[i]] = {batch, "it shares its launches with the members that are like it"};
        }
    return places;
}

void Members::serveWave(Group &group, int first, const Task &task) const {
    Replicas &replicas = *group.replicas;
    const int count = std::min(group.waveSize, static_cast<int>(group.members.size()) - first);
    std::vector<int> loaded, seats;
    for (int replica = 0; replica < count; replica++) {
        const int member = group.members[first + replica];
        const auto load = [&] { replicas.load(replica, (*this)[member], task.stepping, member); };
        if (task.takesPart(member) && attemptUnlessFull(task, {member}, load)) {
            loaded.push_back(member);
            seats.push_back(replica);
        }
    }
    if (!loaded.empty() && !attemptUnlessFull(task, loaded, [&] { task.serveTogether(replicas); })) {
        group.replicas.reset(); // so that the failure does not last
        return prepare(group);
    }
    for (size_t i = 0; i < loaded.size(); i++)
        attempt(task, loaded[i], [&] { task.finish(loaded[i], replicas, seats[i]); });
}

void Members::serveGroup(Group &group, const Task &task) const {
    for (int first = 0; first < static_cast<int>(group.members.size());) {
        try {
            if (group.replicas)
                serveWave(group, first, task);
            else
                serveAlone(task, group.members[first]);
            first += group.waveSize;
        } catch (const OutOfMemory &) { // no member of the wave has changed
            group.replicas.reset();
            group.waveSize = (group.waveSize + 1) / 2;
            prepare(group);
        }
    }
}

void Members::serve(const Task &task) {
    for (Group &group : groups)
        serveGroup(group, task);
    for (int member = 0; member < size(); member++)
        if (!members[member].whyAlone.empty())
            serveAlone(task, member);
}

} // namespace clusterpair
