/* A reading keeps all that turns the device's numbers into derivatives, so the engine may change or go. */
#ifndef CLUSTERPAIR_QUERIES_READING_H
#define CLUSTERPAIR_QUERIES_READING_H

#include "queries/potentials.h"

/* An offset of a particle adds the constant, and its slopes and potentials times these rates. */
typedef struct {
    int global, particle;
    double slopes[GRADIENT_SIZE], potentials[MAX_PLANES], constant;
} ParticleRates;

/* An offset of an exception adds these multiples of 1 / r, 1 / r^6 and 1 / r^12. */
typedef struct {
    int global, exception;
    double coulomb, dispersion, repulsion;
} ExceptionRates;

/* The numbers come in this order. */
typedef struct {
    int particle_count, share_count; /* a gradient for each share of a particle */
    int exception_count;             /* a squared length for each */
    int plane_count;                 /* a potential for each particle in each plane */
    int column_count, part_count;    /* parts of each column's sum */
} Contents;

struct cp_reading {
    Runtime runtime;
    Kernel fold;
    Buffer results;
    Pinned numbers;
    cl_event ready;
    Contents contents;             /* zero unless the numbers are on their way */
    Storage particles, exceptions; /* their rates */
};

static inline size_t first_length(Contents contents) {
    return (size_t)contents.particle_count * (size_t)contents.share_count * GRADIENT_SIZE;
}

static inline size_t first_potential(Contents contents) {
    return first_length(contents) + (size_t)contents.exception_count;
}

static inline size_t first_part(Contents contents) {
    return first_potential(contents) + (size_t)contents.particle_count * (size_t)contents.plane_count;
}

static inline size_t number_count(Contents contents) {
    return first_part(contents) + (size_t)contents.column_count * (size_t)contents.part_count;
}

/* Forgets the last question. */
cp_status cp_reading_start(cp_reading *reading, cp_error *error);
cp_status cp_reading_reserve(cp_reading *reading, Contents contents);

/* Starts to fetch what the `worker` has been told to write. A `courier` of its own delays no kernel. */
cp_status cp_reading_send(cp_reading *reading, Contents contents, Queue *worker, const Queue *courier);

#endif
