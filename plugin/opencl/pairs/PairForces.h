// The pair forces of a Context that are on the engine, numbered as its simulation numbers them.
#ifndef CLUSTERPAIR_PAIRFORCES_H
#define CLUSTERPAIR_PAIRFORCES_H

#include "PairForce.h"

namespace clusterpair {

class MoleculeSurvey;

class PairForces {
public:
    explicit PairForces(Simulation &simulation) : simulation(simulation) {}

    // The simulation gets them when the last of the System's joins, so that a refusal reaches whoever creates
    // the Context.
    void join(PairForce &member);
    // The member's number in the simulation, which then has them all.
    int numberOf(const PairForce &member);
    const std::vector<PairForce *> &getMembers() const { return members; }
    // Before an evaluation or a query: follows the Context's parameters and its order of the atoms.
    void refresh();

    // A refused update changes nothing.
    void update(const PairForce &member, cp_force model, const cp_changes *changes);
    // For a change that the simulation cannot take as an update.
    void replace(const PairForce &member, cp_force model);

    std::shared_ptr<cp_grouping> grouping;     // of the last query
    std::shared_ptr<MoleculeSurvey> molecules; // null without a periodic box

private:
    std::vector<cp_pair_force> list() const;
    void submit(const std::vector<cp_pair_force> &forces, int changed);

    Simulation &simulation;
    std::vector<PairForce *> members;
    size_t submittedCount = 0;
};

} // namespace clusterpair

#endif
