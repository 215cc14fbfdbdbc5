/* How the engine reports failure: a status from every call, and a message that names the cause. */
#ifndef CLUSTERPAIR_STATUS_H
#define CLUSTERPAIR_STATUS_H

typedef enum {
    CP_OK = 0,
    CP_BAD_INPUT,     /* the model, the box or the positions */
    CP_UNSUPPORTED,   /* the device cannot run the kernels */
    CP_OUT_OF_MEMORY, /* on the CPU, or more than the device can hold */
    CP_OPENCL_FAILED, /* the message has the call and the OpenCL error's name */
    CP_WRONG_ANSWER,  /* the driver failed the self-check */
    CP_BLOWN_UP,      /* a position is NaN, or too large to compute with */
    CP_HOST_FAILED    /* in a function of its own, so it knows why */
} cp_status;

/* Owned by the caller, and written only when a call fails. */
typedef struct {
    char message[2048];
} cp_error;

#endif
