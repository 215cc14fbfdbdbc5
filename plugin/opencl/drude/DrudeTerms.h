// A DrudeForce, as ordinary bonded forces.
#ifndef CLUSTERPAIR_DRUDETERMS_H
#define CLUSTERPAIR_DRUDETERMS_H

#include "DrudeMembers.h"

#include "openmm/Force.h"

#include <memory>

namespace clusterpair {

class DrudeTerms {
public:
    explicit DrudeTerms(const OpenMM::DrudeForce &force);

    // Throws unless both are on the same particles.
    void checkUpdateOf(const DrudeTerms &earlier) const;
    // The springs, their anisotropy and the screened pairs, without any that has no terms.
    std::vector<std::unique_ptr<OpenMM::Force>> asForces() const;

private:
    std::unique_ptr<OpenMM::Force> springs() const;
    std::unique_ptr<OpenMM::Force> anisotropy() const;
    std::unique_ptr<OpenMM::Force> screening() const;

    std::vector<DrudeDipole> dipoles;
    std::vector<ScreenedDipoles> pairs;
    int group;
    bool isPeriodic;
};

} // namespace clusterpair

#endif
