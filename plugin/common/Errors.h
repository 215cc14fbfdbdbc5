// Turns failures into OpenMM's exception.
#ifndef CLUSTERPAIR_ERRORS_H
#define CLUSTERPAIR_ERRORS_H

#include "clusterpair/model.h"

#include "openmm/OpenMMException.h"

#include <sstream>

namespace clusterpair {

template <class... Parts> [[noreturn]] void fail(const Parts &...parts) {
    std::ostringstream message;
    ((message << "ClusterPairForce: ") << ... << parts);
    throw OpenMM::OpenMMException(message.str());
}

inline void checkStatus(cp_status status, const cp_error &error) {
    if (status == CP_BLOWN_UP) // scripts look for OpenMM's words at the start
        throw OpenMM::OpenMMException(error.message);
    if (status != CP_OK)
        fail(error.message);
}

// Calls a function of the engine, whose last parameter is the cp_error.
template <class Function, class... Arguments> void callEngine(Function function, Arguments... arguments) {
    cp_error error;
    checkStatus(function(arguments..., &error), error);
}

inline void checkTypeCount(int count) {
    if (count < 0 || count > CP_MAX_TYPES)
        fail("the number of types must be from 0 to ", CP_MAX_TYPES, ", but it is ", count);
}

// The table may come later, so its actual size is checked when a Context reads the force.
inline void checkParticleType(int particle, int type) {
    if (type < 0 || type >= CP_MAX_TYPES)
        fail("the type of particle ", particle, " must be from 0 to ", CP_MAX_TYPES - 1, ", but it is ",
             type);
}

} // namespace clusterpair

#endif
