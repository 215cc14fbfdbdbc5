/* The pairs that an engine's own kernel finds. */
#ifndef TESTS_LISTING_H
#define TESTS_LISTING_H

#include "clusterpair/engine.h"

/* Runs the first force's own traversal for the request's positions and box, and returns the atom pairs that
 * it finds inside the cutoff, in any order. `count` is their number, even if `capacity` holds fewer. */
cp_status list_engine_pairs(cp_engine *engine, const cp_request *request, int (*pairs)[2], size_t capacity,
                            size_t *count, cp_error *error);

#endif
