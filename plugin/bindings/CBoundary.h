// What every function with C linkage needs: checked handles in, and a status out in place of an exception.
#ifndef CLUSTERPAIR_CBOUNDARY_H
#define CLUSTERPAIR_CBOUNDARY_H

#include "ClusterPairCWrapper.h"
#include "Errors.h"
#include "Options.h"

#include <string>

namespace clusterpair {

std::string &lastError(); // of this thread

template <class Action> OpenMM_ClusterPair_Status guarded(Action action) noexcept {
    try {
        action();
        return OpenMM_ClusterPair_Success;
    } catch (const std::exception &failure) {
        lastError() = failure.what();
        return OpenMM_ClusterPair_Failure;
    }
}

inline void require(bool pointersAreSet) {
    if (!pointersAreSet)
        fail("a required argument is NULL");
}

template <class Value> Value &output(Value *pointer) {
    require(pointer != nullptr);
    return *pointer;
}

// The text lasts until this thread's next.
inline void outputText(const char **pointer, std::string value) {
    thread_local std::string text;
    text = std::move(value);
    output(pointer) = text.c_str();
}

// C callers cast between handles freely, so the object's class is checked.
template <class Wanted, class Base> Wanted &downcast(Base *force, const char *className) {
    auto *wanted = dynamic_cast<Wanted *>(&output(force));
    if (wanted == nullptr)
        fail("the force '", force->getName(), "' is not a ", className);
    return *wanted;
}

// Not as that class, which a force that accelerate converted does not have.
inline OpenMM::NonbondedForce &unwrap(OpenMM_ClusterPairForce *handle) {
    OpenMM::Force &force = output(reinterpret_cast<OpenMM::Force *>(handle));
    if (!isClusterPairForce(force))
        fail("the force '", force.getName(), "' is not a ClusterPairForce");
    return static_cast<OpenMM::NonbondedForce &>(force);
}

inline const OpenMM::NonbondedForce &unwrap(const OpenMM_ClusterPairForce *handle) {
    return unwrap(const_cast<OpenMM_ClusterPairForce *>(handle));
}

inline const OpenMM::NonbondedForce &unwrap(const OpenMM_NonbondedForce *handle) {
    return downcast<const OpenMM::NonbondedForce>(reinterpret_cast<const OpenMM::Force *>(handle),
                                                  "NonbondedForce");
}

inline OpenMM::Context &unwrap(OpenMM_Context *handle) {
    return output(reinterpret_cast<OpenMM::Context *>(handle));
}

} // namespace clusterpair

#endif
