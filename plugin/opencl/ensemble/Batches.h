// Replicas, in as many of the engine's sets as they need.
#ifndef CLUSTERPAIR_BATCHES_H
#define CLUSTERPAIR_BATCHES_H

#include "Handover.h"
#include "HostBuffers.h"
#include "Replicas.h"

namespace clusterpair {

class Batches : public Replicas {
public:
    Batches(OpenMM::ContextImpl &like, int count);

    int batchOf(int replica) const override { return replica / batchSize; }
    void load(int replica, OpenMM::ContextImpl &source, bool stepping, int stream) override;
    int step(int count, const std::function<bool()> &shouldStop) override;
    std::string failureOf(int replica) const override;
    void store(int replica, OpenMM::ContextImpl &target) override;
    void evaluate(const States &states, int groups) override;
    const std::vector<double> &energiesOf(int replica) const override;

private:
    struct Seat {
        enum { Empty, Waiting, Resting } state = Empty; // waiting for its steps
        Departure departure;
        std::vector<double> energies;
    };

    void checkIndex(int replica) const;
    cp_replicas *setOf(int replica) const { return sets[batchOf(replica)].get(); }
    const cp_replica_outcome *outcomeOf(int replica) const;

    std::vector<Seat> seats;
    std::vector<cp_inquiry> inquiries; // the last, of each seat
    int batchSize;
    std::vector<Owned<cp_replicas>> sets; // each is made at its first load
};

} // namespace clusterpair

#endif
