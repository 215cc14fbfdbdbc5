#include "ClusterPairEnsemble.h"

#include "Errors.h"
#include "Members.h"
#include "ReorderSteps.h"
#include "StateEnergies.h"

#include "openmm/Integrator.h"

#include <algorithm>

using namespace clusterpair;

namespace OpenMM::ClusterPair {
namespace {

// Scripts look for OpenMM's words at the start, so the members come last.
void tellOf(const std::vector<std::string> &failures) {
    std::string message, others;
    for (size_t member = 0; member < failures.size(); member++) {
        if (failures[member].empty())
            continue;
        if (message.empty())
            message = failures[member] + " (in member " + std::to_string(member) + " of the Ensemble";
        else
            others += (others.empty() ? "; others that failed: " : ", ") + std::to_string(member);
    }
    if (!message.empty())
        throw OpenMMException(message + others + ")");
}

// Each round costs a batch a load and a store. But only a Context wraps its molecules, and a stop must wait
// for the round's end unless one batch has all the members.
int longestRound(const std::vector<Ensemble::Place> &places) {
    const auto allAreIn = [&](int batch) {
        return std::all_of(places.begin(), places.end(),
                           [&](const auto &place) { return place.batch == batch; });
    };
    return allAreIn(0) ? idleReorderSteps : allAreIn(-1) ? stepsInPiece : 4 * stepsInPiece;
}

} // namespace

Ensemble::Ensemble(const std::vector<Context *> &members)
    : members(std::make_unique<Members>(members)), failures(members.size()) {}

Ensemble::~Ensemble() = default;

int Ensemble::getNumMembers() const {
    return members->size();
}

void Ensemble::step(int steps, const std::vector<bool> &resting, const std::function<bool()> &shouldStop) {
    failures.assign(failures.size(), "");
    stepsTaken = 0;
    checkStepCount(steps);
    if (!resting.empty() && resting.size() != failures.size())
        failCall("the Ensemble has ", failures.size(), " members, but `resting` has ", resting.size(),
                 " values");
    members->regroup();

    // Only the first to take a round may cut it short, since the others must get as far.
    int round = 0;
    bool isFirst = true, isStopped = false;
    const std::function<bool()> stops = [&] { return isFirst && shouldStop && (isStopped |= shouldStop()); };
    const auto settleRound = [&](int taken) {
        round = taken;
        isFirst = false;
    };
    Members::Task task;
    task.stepping = true;
    task.takesPart = [&](int member) {
        return failures[member].empty() && (resting.empty() || !resting[member]);
    };
    task.serveAlone = [&](int member) {
        (*members)[member].getIntegrator().step(round);
        settleRound(round);
    };
    task.serveTogether = [&](Replicas &replicas) { settleRound(replicas.step(round, stops)); };
    task.finish = [&](int member, Replicas &replicas, int replica) {
        failures[member] = replicas.failureOf(replica);
        replicas.store(replica, (*members)[member]);
    };
    task.noteFailure = [&](int member, const char *message) { failures[member] = message; };

    while (stepsTaken < steps && (stepsTaken == 0 || !(isStopped || stops()))) {
        round = std::min(steps - stepsTaken, longestRound(members->describe()));
        members->serve(task);
        stepsTaken += round;
        isFirst = true;
    }
    tellOf(failures);
}

const std::string &Ensemble::getFailure(int member) const {
    if (member < 0 || member >= getNumMembers())
        failCall("the Ensemble has ", getNumMembers(), " members, so there is no member ", member);
    return failures[member];
}

std::vector<std::vector<double>> Ensemble::getEnergies(const States &states, int groups) {
    members->regroup();
    for (int member = 0; member < getNumMembers(); member++)
        checkStates(states, (*members)[member], "member " + std::to_string(member) + " of the Ensemble");
    std::vector<std::vector<double>> energies(getNumMembers());
    std::vector<std::string> refusals(getNumMembers());
    Members::Task task;
    task.takesPart = [&](int) { return !states.empty(); };
    task.serveAlone = [&](int member) {
        energies[member] = energiesAlone((*members)[member], states, groups);
    };
    task.serveTogether = [&](Replicas &replicas) { replicas.evaluate(states, groups); };
    task.finish = [&](int member, Replicas &replicas, int replica) {
        energies[member] = replicas.energiesOf(replica);
    };
    task.noteFailure = [&](int member, const char *message) { refusals[member] = message; };
    members->serve(task);
    tellOf(refusals);
    return energies;
}

std::vector<Ensemble::Place> Ensemble::describe() {
    members->regroup();
    return members->describe();
}

} // namespace OpenMM::ClusterPair
