// Turns failures into OpenMM's exception.
#ifndef CLUSTERPAIR_ERRORS_H
#define CLUSTERPAIR_ERRORS_H

#include "clusterpair/model.h"

#include "openmm/OpenMMException.h"

#include <sstream>

namespace clusterpair {

struct OutOfMemory : OpenMM::OpenMMException {
    using OpenMMException::OpenMMException;
};

template <class... Parts> std::string messageFrom(const Parts &...parts) {
    std::ostringstream message;
    (message << ... << parts);
    return message.str();
}

template <class... Parts> [[noreturn]] void fail(const Parts &...parts) {
    throw OpenMM::OpenMMException(messageFrom("ClusterPairForce: ", parts...));
}

// For a call that has nothing to do with that force.
template <class... Parts> [[noreturn]] void failCall(const Parts &...parts) {
    throw OpenMM::OpenMMException(messageFrom("ClusterPair: ", parts...));
}

// After a blow-up, scripts look for OpenMM's words at the start.
inline std::string messageOf(cp_status status, const cp_error &error) {
    return messageFrom(status == CP_BLOWN_UP ? "" : "ClusterPairForce: ", error.message);
}

inline void checkStatus(cp_status status, const cp_error &error) {
    if (status == CP_OUT_OF_MEMORY)
        throw OutOfMemory(messageOf(status, error));
    if (status != CP_OK)
        throw OpenMM::OpenMMException(messageOf(status, error));
}

// Calls a function of the engine, whose last parameter is the cp_error.
template <class Function, class... Arguments> void callEngine(Function function, Arguments... arguments) {
    cp_error error;
    checkStatus(function(arguments..., &error), error);
}

inline void checkStepCount(int count) {
    if (count < 0)
        failCall("the number of steps cannot be negative, but it is ", count);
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
