/* A replica's random numbers. Each follows from the key, the member, its kind and its place in the stream. */
#ifndef CLUSTERPAIR_REPLICAS_STREAMS_H
#define CLUSTERPAIR_REPLICAS_STREAMS_H

#include "dynamics/run.h"

typedef enum { STREAM_GAUSSIANS, STREAM_BAROSTATS, STREAM_PROGRAM, STREAM_KINDS } StreamKind;

/* A zeroed one can be seeded. Its simulation's runtime owns the buffer and the kernel. */
typedef struct {
    Offset key, member;
    Offset spent[STREAM_KINDS];
    Buffer gaussians;
    int next, end; /* of those in the buffer that are not spent */
    Kernel draw;
} Streams;

/* Draws the key from those of the source's streams that its steps would use. This may wait for its device. */
cp_status cp_streams_seed(Streams *streams, Run *source, const cp_integrator *integrator, long long member,
                          cp_error *error);

/* As the callbacks of a simulation and of a program. */
cp_status cp_streams_reserve_gaussians(Streams *streams, Run *run, int count, cl_mem *random, int *first,
                                       cp_error *error);
double cp_streams_peek_uniform(const Streams *streams);
double cp_streams_draw_uniform(Streams *streams);
void cp_streams_draw_globals(Streams *streams, double *uniform, double *gaussian);

#endif
