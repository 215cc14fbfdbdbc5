#include "MoleculeInfo.h"

#include <algorithm>

namespace clusterpair {
namespace {

bool byTarget(const cp_offset &a, const cp_offset &b) {
    return a.target < b.target;
}

std::vector<cp_offset> sortedByTarget(const cp_offset *offsets, int count) {
    std::vector<cp_offset> sorted(offsets, offsets + count);
    std::stable_sort(sorted.begin(), sorted.end(), byTarget);
    return sorted;
}

bool haveSameOffsets(const std::vector<cp_offset> &offsets, int target1, int target2) {
    const auto offsetsOf = [&](int target) {
        return std::equal_range(offsets.begin(), offsets.end(), cp_offset{0, target, 0, 0, 0}, byTarget);
    };
    const auto first = offsetsOf(target1);
    const auto second = offsetsOf(target2);
    return std::equal(first.first, first.second, second.first, second.second,
                      [](const cp_offset &a, const cp_offset &b) {
                          return a.global == b.global && a.charge == b.charge && a.sigma == b.sigma &&
                                 a.epsilon == b.epsilon;
                      });
}

} // namespace

void MoleculeParameters::setModel(std::shared_ptr<const Model> accepted) {
    model = std::move(accepted);
    particleOffsets = sortedByTarget(model->particle_offsets, model->particle_offset_count);
    exceptionOffsets = sortedByTarget(model->exception_offsets, model->exception_offset_count);
}

bool MoleculeInfo::areParticlesIdentical(int particle1, int particle2) {
    const cp_particle &a = parameters.model->particles[particle1];
    const cp_particle &b = parameters.model->particles[particle2];
    return a.charge == b.charge && a.sigma == b.sigma && a.epsilon == b.epsilon && a.type == b.type &&
           haveSameOffsets(parameters.particleOffsets, particle1, particle2);
}

void MoleculeInfo::getParticlesInGroup(int index, std::vector<int> &particles) {
    particles = {parameters.model->exceptions[index].first, parameters.model->exceptions[index].second};
}

bool MoleculeInfo::areGroupsIdentical(int group1, int group2) {
    const cp_exception &a = parameters.model->exceptions[group1];
    const cp_exception &b = parameters.model->exceptions[group2];
    return a.charge_product == b.charge_product && a.sigma == b.sigma && a.epsilon == b.epsilon &&
           haveSameOffsets(parameters.exceptionOffsets, group1, group2);
}

} // namespace clusterpair
