// Warnings go to the standard error stream, or to Python's warnings once the package is imported.
#ifndef CLUSTERPAIR_WARNINGS_H
#define CLUSTERPAIR_WARNINGS_H

#include <string>

namespace clusterpair {

// Returns false if the program treats the warning as an error.
using WarningHandler = bool (*)(const char *text);
void setWarningHandler(WarningHandler handler);

// Does nothing with an empty text. Throws if the program treats the warning as an error.
__attribute__((visibility("default"))) void warn(const std::string &text);

// For a call that OpenMM would complete. Prints the text if the program treats the warning as an error.
__attribute__((visibility("default"))) void warnWithoutFailing(const std::string &text);

} // namespace clusterpair

#endif
