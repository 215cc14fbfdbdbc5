#include "Sites.h"

#include "Kernels.h"
#include "OpenMMClasses.h"
#include "Simulation.h"

#include "openmm/VirtualSite.h"

#include <algorithm>

using namespace OpenMM;

namespace clusterpair {
namespace {

void copy(const Vec3 &vector, double target[3]) {
    for (int axis = 0; axis < 3; axis++)
        target[axis] = vector[axis];
}

// Each of these fills a site, and its parents' weights.
template <class Average> void read(const Average &given, cp_site &site, cp_site_parent *parents) {
    site.kind = CP_SITE_AVERAGE;
    for (int k = 0; k < site.parent_count; k++)
        parents[k].weights[0] = given.getWeight(k);
}

void read(const OutOfPlaneSite &given, cp_site &site, cp_site_parent *parents) {
    site.kind = CP_SITE_OUT_OF_PLANE;
    site.offset[2] = given.getWeightCross();
    copy({1 - given.getWeight12() - given.getWeight13(), -1, -1}, parents[0].weights);
    copy({given.getWeight12(), 1, 0}, parents[1].weights);
    copy({given.getWeight13(), 0, 1}, parents[2].weights);
}

void read(const LocalCoordinatesSite &given, cp_site &site, cp_site_parent *parents) {
    site.kind = CP_SITE_LOCAL_FRAME;
    copy(given.getLocalPosition(), site.offset);
    std::vector<double> origin, x, y;
    given.getOriginWeights(origin);
    given.getXWeights(x);
    given.getYWeights(y);
    for (int k = 0; k < site.parent_count; k++)
        copy({origin[k], x[k], y[k]}, parents[k].weights);
}

void read(const SymmetrySite &given, cp_site &site, cp_site_parent *parents) {
    site.kind = given.getUseBoxVectors() ? CP_SITE_BOX_SYMMETRY : CP_SITE_SYMMETRY;
    copy(given.getOffsetVector(), site.offset);
    Vec3 rows[3];
    given.getRotationMatrix(rows[0], rows[1], rows[2]);
    for (int row = 0; row < 3; row++)
        copy(rows[row], site.rotation[row]);
    parents[0].weights[1] = 1;
}

template <class... Classes> bool readAs(const VirtualSite &given, cp_site &site, cp_site_parent *parents) {
    const auto attempt = [&](const auto *known) {
        if (known != nullptr)
            read(*known, site, parents);
        return known != nullptr;
    };
    return (attempt(dynamic_cast<const Classes *>(&given)) || ...);
}

class SitesKernel : public VirtualSitesKernel {
public:
    explicit SitesKernel(Simulation &simulation)
        : VirtualSitesKernel(Name(), simulation.context.getPlatform()), simulation(simulation) {}

    void initialize(const System &) override {}
    void computePositions(ContextImpl &) override { simulation.call(cp_simulation_place_sites); }

private:
    Simulation &simulation;
};

} // namespace

Sites::Sites(const System &system) {
    for (int atom = 0; atom < system.getNumParticles(); atom++) {
        if (!system.isVirtualSite(atom))
            continue;
        const VirtualSite &given = system.getVirtualSite(atom);
        cp_site &site = sites.emplace_back();
        site.atom = atom;
        site.first_parent = static_cast<int>(parents.size());
        site.parent_count = given.getNumParticles();
        for (int k = 0; k < site.parent_count; k++)
            parents.push_back({given.getParticle(k), {}});
        if (!readAs<TwoParticleAverageSite, ThreeParticleAverageSite, OutOfPlaneSite, LocalCoordinatesSite,
                    SymmetrySite>(given, site, parents.data() + site.first_parent))
            fail("particle ", atom, " is a virtual site of a class that the plugin does not know, ",
                 className(typeid(given)));
    }
}

void Sites::getParticlesInGroup(int index, std::vector<int> &particles) {
    const cp_site &site = sites[index];
    particles = {site.atom};
    for (int k = 0; k < site.parent_count; k++)
        particles.push_back(parents[site.first_parent + k].atom);
}

bool Sites::areGroupsIdentical(int group1, int group2) {
    const cp_site &a = sites[group1], &b = sites[group2];
    const auto isSame = [](const double *x, const double *y) { return std::equal(x, x + 3, y); };
    bool same = a.kind == b.kind && a.parent_count == b.parent_count && isSame(a.offset, b.offset) &&
                std::equal(a.rotation, a.rotation + 3, b.rotation, isSame);
    for (int k = 0; same && k < a.parent_count; k++)
        same = isSame(parents[a.first_parent + k].weights, parents[b.first_parent + k].weights);
    return same;
}

KernelImpl *wrapSites(KernelImpl *stock, ContextImpl &context) {
    std::unique_ptr<KernelImpl> owned(stock);
    Simulation *simulation = Simulation::findStepping(context);
    return simulation != nullptr ? new SitesKernel(*simulation) : owned.release();
}

} // namespace clusterpair
