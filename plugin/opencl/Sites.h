// A System's virtual sites, as the engine takes them.
#ifndef CLUSTERPAIR_PLUGIN_SITES_H
#define CLUSTERPAIR_PLUGIN_SITES_H

#include "clusterpair/coordinates.h"

#include "openmm/System.h"

#include <vector>

namespace clusterpair {

struct Sites {
    explicit Sites(const OpenMM::System &system);

    std::vector<cp_site> sites;
    std::vector<cp_site_parent> parents;
};

} // namespace clusterpair

#endif
