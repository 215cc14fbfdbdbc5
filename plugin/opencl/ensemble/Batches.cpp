#include "Batches.h"

#include "Simulation.h"
#include "queries/StateGlobals.h"

#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

int divideUp(int total, int parts) {
    return (total - 1) / parts + 1;
}

} // namespace

Batches::Batches(ContextImpl &like, int count) {
    if (count < 1)
        failCall("the number of replicas must be positive, but it is ", count);
    seats.resize(count);
    batchSize = divideUp(count, divideUp(count, cp_replicas_capacity(Simulation::of(like).get())));
    for (int first = 0; first < count; first += batchSize)
        sets.emplace_back(nullptr, cp_replicas_destroy);
}

void Batches::checkIndex(int replica) const {
    if (replica < 0 || replica >= static_cast<int>(seats.size()))
        failCall("there are ", seats.size(), " replicas, so there is no replica ", replica);
}

void Batches::load(int replica, ContextImpl &source, bool stepping, int stream) {
    checkIndex(replica);
    Simulation &simulation = Simulation::of(source);
    if (setOf(replica) == nullptr) {
        const int left = static_cast<int>(seats.size()) - batchOf(replica) * batchSize;
        cp_replicas *created = nullptr;
        simulation.call(cp_replicas_create, std::min(batchSize, left), &created);
        sets[batchOf(replica)].reset(created);
    }
    Seat &seat = seats[replica];
    seat.state = Seat::Empty;
    simulation.handover.load(setOf(replica), replica % batchSize, stepping, stream, seat.departure);
    seat.state = stepping ? Seat::Waiting : Seat::Resting;
}

int Batches::step(int count, const std::function<bool()> &shouldStop) {
    checkStepCount(count);
    std::vector<bool> hasWork(sets.size());
    for (int replica = 0; replica < static_cast<int>(seats.size()); replica++)
        if (seats[replica].state == Seat::Waiting) {
            seats[replica].state = Seat::Resting;
            hasWork[batchOf(replica)] = true;
        } else if (setOf(replica) != nullptr) {
            cp_replicas_empty(setOf(replica), replica % batchSize);
        }
    int taken = 0;
    while (taken < count && (taken == 0 || !shouldStop || !shouldStop())) {
        const int piece = std::min(count - taken, stepsInPiece);
        for (size_t batch = 0; batch < sets.size(); batch++)
            if (hasWork[batch])
                callEngine(cp_replicas_run, sets[batch].get(), piece);
        taken += piece;
    }
    for (int replica = 0; replica < static_cast<int>(seats.size()); replica++)
        if (const cp_replica_outcome *outcome = outcomeOf(replica);
            outcome && outcome->status == CP_OUT_OF_MEMORY)
            checkStatus(outcome->status, outcome->error);
    return taken;
}

const cp_replica_outcome *Batches::outcomeOf(int replica) const {
    checkIndex(replica);
    return seats[replica].state == Seat::Empty ? nullptr
                                               : cp_replicas_outcome(setOf(replica), replica % batchSize);
}

std::string Batches::failureOf(int replica) const {
    const cp_replica_outcome *outcome = outcomeOf(replica);
    return outcome == nullptr || outcome->status == CP_OK ? "" : messageOf(outcome->status, outcome->error);
}

void Batches::store(int replica, ContextImpl &target) {
    if (outcomeOf(replica) == nullptr)
        failCall("replica ", replica, " has not been loaded");
    Simulation::of(target).handover.store(setOf(replica), replica % batchSize, seats[replica].departure);
}

void Batches::evaluate(const States &states, int groups) {
    std::vector<StateGlobals> globals;
    globals.reserve(seats.size());
    inquiries.clear();
    for (Seat &seat : seats) {
        globals.emplace_back(seat.departure.globalNames, seat.departure.parameters, states);
        seat.energies.assign(states.size(), NAN);
        inquiries.push_back({globals.back().view(groups), seat.energies.data(), CP_OK, {}});
    }
    for (size_t batch = 0; batch < sets.size(); batch++)
        if (sets[batch])
            callEngine(cp_replicas_energies, sets[batch].get(), &inquiries[batch * batchSize]);
    for (const cp_inquiry &inquiry : inquiries)
        if (inquiry.status == CP_OUT_OF_MEMORY)
            checkStatus(inquiry.status, inquiry.error);
}

const std::vector<double> &Batches::energiesOf(int replica) const {
    checkStatus(inquiries.at(replica).status, inquiries[replica].error);
    return seats[replica].energies;
}

} // namespace clusterpair
