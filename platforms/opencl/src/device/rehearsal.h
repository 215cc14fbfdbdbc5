/* Learns which programs some work needs. While a rehearsal is on, a launch does nothing, and a build that
 * would have to compile is only noted, and leaves its kernels unbuilt. */
#ifndef CLUSTERPAIR_DEVICE_REHEARSAL_H
#define CLUSTERPAIR_DEVICE_REHEARSAL_H

#include "device/program.h"

enum { MAX_NOTED_PROGRAMS = 32 };

/* The runtimes that are made from one cp_host share it. */
struct Rehearsal {
    bool is_on;
    Pool memory;
    ProgramText programs[MAX_NOTED_PROGRAMS]; /* the longest first */
    int count;
};

static inline bool is_rehearsing(const Runtime *runtime) {
    return runtime->rehearsal != NULL && runtime->rehearsal->is_on;
}

cp_status cp_rehearsal_note(const Runtime *runtime, ProgramText text);

/* Compiles what it has noted, as cp_compile_with_helpers does. */
cp_status cp_rehearsal_end(const Runtime *runtime, cp_helpers helpers);

#endif
