// OpenMM's forces as the variables of a collective force in a Context's simulation.
#ifndef CLUSTERPAIR_VARIABLE_H
#define CLUSTERPAIR_VARIABLE_H

#include "Simulation.h"

#include <memory>

namespace clusterpair {

// It keeps no reference to its force. It tells OpenMM which molecules are identical.
class Variable {
public:
    static bool canBe(const OpenMM::Force &force);
    static std::unique_ptr<Variable> create(Simulation &simulation, const OpenMM::Force &force,
                                            bool hasDerivatives);
    virtual ~Variable() = default;

    // Valid until the next call.
    virtual cp_variable view() = 0;
    // Before each evaluation. It is variable number `index` of the collective force `owner`.
    virtual void refresh(int owner, int index) = 0;
    virtual void update(const OpenMM::Force &force) = 0;
};

} // namespace clusterpair

#endif
