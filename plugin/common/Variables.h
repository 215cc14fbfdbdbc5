// Reads environment variables. A bad value is an error.
#ifndef CLUSTERPAIR_VARIABLES_H
#define CLUSTERPAIR_VARIABLES_H

#include "Errors.h"

#include <cstdlib>
#include <string>

namespace clusterpair {

// A reason that describe() gives.
constexpr const char *stepIsSwitchedOff = "CLUSTERPAIR_STEP is 0";

inline std::string readVariable(const char *name) {
    const char *value = std::getenv(name);
    return value == nullptr ? "" : value;
}

inline bool readSwitch(const char *name) {
    const std::string value = readVariable(name);
    if (!value.empty() && value != "0" && value != "1")
        fail(name, " must be 0 or 1, but it is '", value, "'");
    return value == "1";
}

} // namespace clusterpair

#endif
