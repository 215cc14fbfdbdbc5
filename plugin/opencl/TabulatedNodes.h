// One of OpenMM's tabulated functions as look-ups and arithmetic. A continuous one is a cubic in each cell,
// with OpenMM's own fit. Outside its range any function is zero, as on OpenMM's OpenCL platform.
#ifndef CLUSTERPAIR_TABULATEDNODES_H
#define CLUSTERPAIR_TABULATEDNODES_H

#include "Nodes.h"

#include "openmm/TabulatedFunction.h"

namespace clusterpair {

class TabulatedNodes {
public:
    struct Axis {
        int size = 0; // points
        double min = 0, max = 0;
        int powerStep = 0; // between a cell's coefficients of successive powers
    };

    TabulatedNodes(const OpenMM::TabulatedFunction &function, Nodes &nodes);

    int getNumArguments() const { return static_cast<int>(axes.size()); }
    bool hasNaN() const { return holdsNaN; }
    int call(Nodes &nodes, const std::vector<int> &arguments) const;

private:
    int lookUpDiscrete(Nodes &nodes, const std::vector<int> &arguments) const;
    int interpolate(Nodes &nodes, const std::vector<int> &arguments) const;
    int polynomial(Nodes &nodes, size_t axis, int first, int place, const std::vector<int> &fractions) const;

    std::vector<Axis> axes; // the first varies fastest
    bool isDiscrete = false, isPeriodic = false, holdsNaN = false;
    int start = 0; // in the table
};

} // namespace clusterpair

#endif
