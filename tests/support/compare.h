/* The engine against the oracle, against brute force and against itself. */
#ifndef TESTS_COMPARE_H
#define TESTS_COMPARE_H

#include "check.h"
#include "rig.h"

enum { EVERYTHING = CP_WANT_FORCES | CP_WANT_ENERGY | CP_WANT_DETAILS };

expectation expected_of(const rig *r, const sample *s, force_groups groups);

/* Compares the parts named by `want`. */
void check_outcome(const outcome *found, const expectation *expected, unsigned want);

/* Evaluates and compares. The details, if wanted, take an evaluation of their own. */
void check_groups(rig *r, const sample *s, unsigned want, force_groups groups);
void check_engine(rig *r, const sample *s, unsigned want);

/* Every kernel variant: forces alone, energy alone, both, and the details. */
void check_every_request(rig *r, const sample *s);

bool same_bits(const outcome *first, const outcome *second);

/* The engines together list each pair inside the cutoff once, and no other. Returns the number of pairs. */
size_t check_pairs_of_all(rig **rigs, int rig_count, const sample *s);
size_t check_pairs(rig *r, const sample *s);

/* The evaluation fails with this status, and its message has these words in any case. */
void check_refused(rig *r, const sample *s, cp_status status, const char *words);

#endif
