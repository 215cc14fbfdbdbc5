// The reciprocal part of LJPME, apart from any direct-space term.
#ifndef CLUSTERPAIR_DISPERSIONMESH_H
#define CLUSTERPAIR_DISPERSIONMESH_H

#include "Model.h"

#include "openmm/CustomCVForce.h"

#include <memory>

namespace clusterpair {

// A weighted sum of NonbondedForces, each of which has only its dispersion mesh.
std::unique_ptr<OpenMM::CustomCVForce> makeDispersionMesh(const Model &model);

} // namespace clusterpair

#endif
