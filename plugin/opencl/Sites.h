// A System's virtual sites, as the engine takes them.
#ifndef CLUSTERPAIR_PLUGIN_SITES_H
#define CLUSTERPAIR_PLUGIN_SITES_H

#include "clusterpair/coordinates.h"

#include "openmm/System.h"
#include "openmm/common/ComputeForceInfo.h"

#include <vector>

namespace clusterpair {

// To OpenMM, each site and its parents are a group. Its own takes any two local frames for alike.
struct Sites : OpenMM::ComputeForceInfo {
    explicit Sites(const OpenMM::System &system);

    int getNumParticleGroups() override { return static_cast<int>(sites.size()); }
    void getParticlesInGroup(int index, std::vector<int> &particles) override;
    bool areGroupsIdentical(int group1, int group2) override;

    std::vector<cp_site> sites;
    std::vector<cp_site_parent> parents;
};

} // namespace clusterpair

#endif
