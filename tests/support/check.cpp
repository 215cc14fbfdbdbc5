// The shim between the C test bodies and Google Test.
#include "check.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

// Thrown through the C frames, which are compiled with -fexceptions.
struct EndOfTest {};

using Text = std::array<char, 4096>;

thread_local Text note;
std::mutex cleanUpLock;
std::vector<std::pair<void (*)(void *), void *>> cleanUps;

void runToItsEnd(const std::function<void()> &body) {
    note[0] = '\0';
    try {
        body();
    } catch (const EndOfTest &) {
        return;
    }
}

class CTest : public testing::Test {
public:
    CTest(void (*body)(int), int index) : body(body), index(index) {}

private:
    void TestBody() override {
        runToItsEnd([this] { body(index); });
    }

    void TearDown() override {
        while (!cleanUps.empty()) {
            auto last = cleanUps.back();
            cleanUps.pop_back();
            runToItsEnd([last] { last.first(last.second); });
        }
    }

    void (*body)(int);
    int index;
};

void markSkipped(const char *reason) {
    GTEST_SKIP() << reason;
}

} // namespace

// The analyser does not see that Google Test owns the factory.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
void test_register(const char *suite, const char *name, void (*body)(int), int count, test_namer *namer,
                   const char *file, int line) {
    for (int index = 0; index < count; index++) {
        std::string fullName = name;
        if (namer != nullptr) {
            Text caseName{};
            namer(index, caseName.data(), caseName.size());
            fullName += std::string("/") + caseName.data();
        } else if (count > 1) {
            fullName += "/" + std::to_string(index);
        }
        testing::RegisterTest(suite, fullName.c_str(), nullptr, nullptr, file, line,
                              [=]() -> CTest * { return new CTest(body, index); });
    }
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void test_fail(const char *file, int line, const char *format, ...) {
    Text message{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message.data(), message.size(), format, arguments);
    va_end(arguments);
    ADD_FAILURE_AT(file, line) << message.data() << (note[0] != '\0' ? "\nat: " : "") << note.data();
    throw EndOfTest();
}

void test_skip(const char *reason) {
    markSkipped(reason);
    throw EndOfTest();
}

void test_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(note.data(), note.size(), format, arguments);
    va_end(arguments);
}

void test_defer(void (*clean_up)(void *), void *argument) {
    const std::scoped_lock hold(cleanUpLock);
    cleanUps.emplace_back(clean_up, argument);
}

void *test_alloc(size_t count, size_t size) {
    void *memory = std::calloc(count + 1, size);
    if (memory == nullptr)
        test_fail(__FILE__, __LINE__, "no memory for %zu items of %zu bytes", count, size);
    test_defer(std::free, memory);
    return memory;
}

void test_run_threads(int count, void (*body)(int, void *), void *shared) {
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (int index = 0; index < count; index++)
        threads.emplace_back([=] { runToItsEnd([=] { body(index, shared); }); });
    for (auto &thread : threads)
        thread.join();
}

int main(int argc, char **argv) {
    // The work-group method that OpenMM needs on PoCL; other drivers ignore it.
    setenv("POCL_WORK_GROUP_METHOD", "cbs", 0);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
