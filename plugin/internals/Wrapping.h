// When OpenMM reorders its atoms it moves molecules into the box, and notes by how many box vectors.
#ifndef CLUSTERPAIR_WRAPPING_H
#define CLUSTERPAIR_WRAPPING_H

#include "openmm/opencl/OpenCLContext.h"

#include <algorithm>
#include <cstring>

namespace clusterpair {

// Four integers for each of the device's atoms: the counts of a, b and c that were added, and a zero.
inline const int *wrappingCells(OpenMM::OpenCLContext &device) {
    static_assert(sizeof(OpenMM::mm_int4) == 4 * sizeof(int));
    return &device.getPosCellOffsets().data()->x;
}

inline bool isAnyAtomWrapped(OpenMM::OpenCLContext &device) {
    // All are zero if the first is, and each equals the next. The C library's comparison is the fastest loop.
    const int *cells = wrappingCells(device);
    return cells[0] != 0 || std::memcmp(cells, cells + 1, (4 * device.getNumAtoms() - 1) * sizeof(int)) != 0;
}

// `positions` is in the order of the particles.
inline void undoWrapping(OpenMM::OpenCLContext &device, std::vector<OpenMM::Vec3> &positions) {
    OpenMM::Vec3 a, b, c;
    device.getPeriodicBoxVectors(a, b, c);
    const std::vector<OpenMM::mm_int4> &cells = device.getPosCellOffsets();
    const std::vector<int> &particles = device.getAtomIndex();
    for (size_t i = 0; i < positions.size(); i++)
        if (const OpenMM::mm_int4 cell = cells[i]; cell.x != 0 || cell.y != 0 || cell.z != 0)
            positions[particles[i]] = positions[particles[i]] - a * cell.x - b * cell.y - c * cell.z;
}

inline void forgetWrapping(OpenMM::OpenCLContext &device) {
    std::vector<OpenMM::mm_int4> &cells = device.getPosCellOffsets();
    std::fill(cells.begin(), cells.end(), OpenMM::mm_int4(0, 0, 0, 0));
}

// Empty if no atom is wrapped.
inline std::vector<OpenMM::mm_int4> wrappingByParticle(OpenMM::OpenCLContext &device) {
    std::vector<OpenMM::mm_int4> cells(isAnyAtomWrapped(device) ? device.getNumAtoms() : 0);
    const std::vector<int> &particles = device.getAtomIndex();
    for (size_t place = 0; place < cells.size(); place++)
        cells[particles[place]] = device.getPosCellOffsets()[place];
    return cells;
}

inline void setWrappingByParticle(OpenMM::OpenCLContext &device, const std::vector<OpenMM::mm_int4> &cells) {
    if (isAnyAtomWrapped(device))
        forgetWrapping(device);
    const std::vector<int> &particles = device.getAtomIndex();
    for (size_t place = 0; place < cells.size(); place++)
        device.getPosCellOffsets()[place] = cells[particles[place]];
}

} // namespace clusterpair

#endif
