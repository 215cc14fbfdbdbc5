#include "Warnings.h"

#include "Errors.h"

#include <atomic>
#include <iostream>

namespace clusterpair {
namespace {

bool print(const char *text) {
    std::cerr << text << '\n';
    return true;
}

std::atomic<WarningHandler> currentHandler = print;

} // namespace

void setWarningHandler(WarningHandler handler) {
    currentHandler = handler;
}

void warn(const std::string &text) {
    if (!text.empty() && !currentHandler.load()(("ClusterPair: " + text).c_str()))
        fail(text);
}

void warnWithoutFailing(const std::string &text) {
    const std::string line = "ClusterPair: " + text;
    if (!currentHandler.load()(line.c_str()))
        print(line.c_str());
}

} // namespace clusterpair
