/* Test bodies in C, run by Google Test. A failed check ends its test; NaN fails every comparison. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TEST_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Writes the name of a test's case: letters, digits and underscores. */
typedef void test_namer(int index, char *name, size_t capacity);

void test_register(const char *suite, const char *name, void (*body)(int), int count, test_namer *namer,
                   const char *file, int line);
__attribute__((noreturn)) TEST_PRINTF(3) void test_fail(const char *file, int line, const char *format, ...);
__attribute__((noreturn)) void test_skip(const char *reason);

/* Says where a loop is; later failures on this thread quote it. */
TEST_PRINTF(1) void test_note(const char *format, ...);

/* However the test ends, its clean-ups run, last first, and its zeroed allocations are freed. */
void test_defer(void (*clean_up)(void *), void *argument);
void *test_alloc(size_t count, size_t size);

/* Runs body(0, shared) to body(count - 1, shared) at once, and waits. They may use checks. */
void test_run_threads(int count, void (*body)(int, void *), void *shared);

#ifdef __cplusplus
}
#else

#include <math.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* One test for each `index` below `count`. Without a namer the cases are numbered. */
#define TEST_CASES(suite, name, count, namer)                                                                \
    static void suite##_##name(int index);                                                                   \
    __attribute__((constructor)) static void register_##suite##_##name(void) {                               \
        test_register(#suite, #name, suite##_##name, count, namer, __FILE__, __LINE__);                      \
    }                                                                                                        \
    static void suite##_##name(__attribute__((unused)) int index)
#define TEST(suite, name) TEST_CASES(suite, name, 1, NULL)

#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s is false", #condition)

#define CHECK_NEAR(found, expected, tolerance)                                                               \
    check_near(found, expected, tolerance, #found, __FILE__, __LINE__)
#define CHECK_EQUAL(found, expected) CHECK_NEAR((double)(found), (double)(expected), 0)
#define CHECK_CONTAINS(text, part) CHECK_THAT(strcasestr(text, part), "\"%s\" lacks \"%s\"", text, part)

static inline void check_near(double found, double expected, double tolerance, const char *name,
                              const char *file, int line) {
    if (!(fabs(found - expected) <= tolerance) || !isfinite(tolerance))
        test_fail(file, line, "%s is %.15g, not %.15g: off by %.3g with %.3g allowed", name, found, expected,
                  found - expected, tolerance);
}

#endif
#endif
