#include "HostCharges.h"

#include <algorithm>
#include <utility>

namespace clusterpair {

void HostCharges::claim(OpenMM::ComputeContext &device, const cp_model &model) {
    const auto isCharged = [](const auto &each) { return each.charge != 0; };
    const bool hasCharges =
        std::any_of(model.particles, model.particles + model.particle_count, isCharged) ||
        std::any_of(model.particle_offsets, model.particle_offsets + model.particle_offset_count, isCharged);
    if (hasCharges && device.requestPosqCharges())
        charges.resize(model.particle_count);
    update(model);
}

// Offsets do not matter: with any, OpenMM's kernel writes the charges anew in every evaluation.
void HostCharges::update(const cp_model &model) {
    for (size_t i = 0; i < charges.size(); i++)
        if (std::exchange(charges[i], model.particles[i].charge) != model.particles[i].charge)
            isStale = true;
}

void HostCharges::flush(OpenMM::ComputeContext &device) {
    if (isStale)
        device.setCharges(charges);
    isStale = false;
}

} // namespace clusterpair
