/* Stands between the engine and the OpenCL driver, to count what the engine holds, to fail one of its calls,
 * and to make the device look like another. The linker sends the calls here (--wrap). */
#ifndef TESTS_DRIVER_H
#define TESTS_DRIVER_H

#include "cards.h"

typedef enum {
    HELD_HOST_MEMORY,
    HELD_BUFFERS,
    HELD_MAPPINGS,
    HELD_QUEUES,
    HELD_PROGRAMS,
    HELD_KERNELS,
    HELD_EVENTS,
    HELD_KINDS
} held_kind;

typedef struct {
    int held[HELD_KINDS];

    int calls, failing_call;              /* of the calls that can fail; the first is 1 */
    const char *failed_call, *error_name; /* set by the failure; host memory has no error name */

    /* A dry run compiles and launches nothing. Unless `folder` is NULL, it writes each distinct program
     * there, under two lines of comment: `label`, and the options. */
    bool is_dry;
    const char *folder, *label;

    int builds, launches, flushes, waits, pair_teams; /* the last is of a dry run's latest pair kernel */

    int loads; /* programs that were made from a binary, which count among the builds too */

    void (*before_first_build)(void); /* or NULL */

    /* Goes before each program's source, to play another compiler. With a card, the language is then OpenCL
     * C 3.0. */
    const char *preamble;

    /* Zero leaves each of these as the device has it. */
    const card *card;
    const char *hidden_extension, *driver_version;
    cl_device_type device_type;
    cl_uint compute_units;
    size_t max_group_size, max_kernel_group_size;
    cl_ulong local_bytes, kernel_local_bytes, max_buffer_bytes;
} driver;

/* This thread's calls go through `watcher` from now on, or straight on if it is NULL. Returns the one before.
 */
driver *driver_watch(driver *watcher);

void check_nothing_held(const driver *watcher);

/* Starts a trial afresh, in which this call fails. */
void driver_fail_call(driver *watcher, int call);

/* Ends a trial, whose status and message must report its fault. False if it never reached the call. */
bool check_fault_report(driver *watcher, cp_status status, const cp_error *error);

/* Each distinct program is built once for all tests, unless this is called; it lasts until the test ends. */
void driver_build_afresh(void);

#endif
