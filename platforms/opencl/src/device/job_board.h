/* The file that a process shares with its helpers. Each of them takes the next program until none is left. */
#ifndef CLUSTERPAIR_DEVICE_JOB_BOARD_H
#define CLUSTERPAIR_DEVICE_JOB_BOARD_H

#include <CL/cl_ext.h>
#include <stdatomic.h>

typedef struct {
    atomic_int next;
    int count;
    cl_uchar device[CL_UUID_SIZE_KHR]; /* a number might name another one by now */
    char texts[];                      /* each program's options and then its source, with their zeros */
} JobBoard;

/* Returns a program's number, or -1. */
static inline int take_job(JobBoard *board) {
    const int job = atomic_fetch_add(&board->next, 1);
    return job < board->count ? job : -1;
}

#endif
