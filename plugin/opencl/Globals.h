// The present values of some of a Context's global parameters.
#ifndef CLUSTERPAIR_GLOBALS_H
#define CLUSTERPAIR_GLOBALS_H

#include "openmm/internal/ContextImpl.h"

#include <string>
#include <vector>

namespace clusterpair {

// Where the Context keeps them, which it does only once its forces are initialized.
std::vector<const double *> findGlobals(const OpenMM::ContextImpl &context,
                                        const std::vector<std::string> &names);

class Globals {
public:
    explicit Globals(std::vector<std::string> names) : names(std::move(names)), values(this->names.size()) {}

    // Returns whether a value has changed.
    bool refresh(const OpenMM::ContextImpl &context);
    const double *data() const { return values.data(); }

private:
    std::vector<std::string> names;
    std::vector<const double *> sources;
    std::vector<double> values;
};

} // namespace clusterpair

#endif
