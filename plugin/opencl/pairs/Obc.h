// A GBSAOBCForce as the formulas that docs/theory.md gives for it.
#ifndef CLUSTERPAIR_OBC_H
#define CLUSTERPAIR_OBC_H

#include "openmm/CustomGBForce.h"
#include "openmm/GBSAOBCForce.h"

#include <memory>

namespace clusterpair {

std::unique_ptr<OpenMM::CustomGBForce> asCustomForce(const OpenMM::GBSAOBCForce &force);

} // namespace clusterpair

#endif
