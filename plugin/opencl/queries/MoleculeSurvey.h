// A Context's molecules, and the proof that its other forces add nothing to the molecular pressure: each of
// their terms lies inside one molecule, and does not change when that moves as a whole. It is taken when the
// Context is created, since later edits of the System do not reach the Context.
#ifndef CLUSTERPAIR_MOLECULESURVEY_H
#define CLUSTERPAIR_MOLECULESURVEY_H

#include "clusterpair/queries.h"

#include "openmm/internal/ContextImpl.h"

#include <array>
#include <string>
#include <vector>

namespace clusterpair {

class MoleculeSurvey {
public:
    // `others` are the Context's forces that are not among the engine's pair forces.
    MoleculeSurvey(OpenMM::ContextImpl &context, const std::vector<const OpenMM::Force *> &others);

    // Throws the reason if one of the others in these force groups may add something. OpenMM swaps only
    // molecules that are alike, so the result holds in its order of the atoms too.
    cp_molecules select(int groups);
    // For a tie of the last selection.
    [[noreturn]] void failForTie(int tie, const std::vector<int> &atomAtPlace) const;

private:
    using Tie = std::array<int, 2>;
    struct OtherForce {
        std::string name;
        int group;
        std::string objection; // or nothing
        // A periodic force's terms follow the box as soon as one of these pairs lies across it.
        std::vector<Tie> ties;
    };

    OtherForce examine(const OpenMM::Force &force) const;

    int count = 0;
    std::vector<int> moleculeOfAtom;
    std::vector<double> masses;
    std::vector<OtherForce> forces;

    long long version = 0; // of the selection, or 0 without one
    int selectedGroups = 0;
    std::vector<Tie> ties;
    std::vector<std::pair<size_t, std::string>> tieOwners; // each force, after the end of its ties
};

} // namespace clusterpair

#endif
