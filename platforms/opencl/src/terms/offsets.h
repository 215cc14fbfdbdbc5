/* Parameter offsets on the device; see offsets.cl. */
#ifndef CLUSTERPAIR_TERMS_OFFSETS_H
#define CLUSTERPAIR_TERMS_OFFSETS_H

#include "terms/flavour.h"
#include "terms/term.h"

typedef struct {
    Kernel kernel;
    Buffer buffer;
    OffsetScalars scalars;
} Offsets;

cp_status cp_offsets_upload(const Queue *queue, Offsets *offsets, const cp_model *model);

/* Rewrites the targets in the term's columns and links. It does not wait. */
cp_status cp_offsets_apply(Site site, Offsets *offsets, const Term *term, const Flavour *flavour,
                           const double *globals, int global_count);

#endif
