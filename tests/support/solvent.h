/* An engine of two forces: a sample's own, and a generalized Born model with the integral of Hawkins, Cramer
 * and Truhlar. Its pair energy leaves out the sample's exceptions. */
#ifndef TESTS_SOLVENT_H
#define TESTS_SOLVENT_H

#include "compare.h"
#include "nodes.h"

typedef struct {
    const sample *s;
    formula force;
} solvent;

solvent *solvent_of(const sample *s);
cp_status solvent_try_start(rig *r, const solvent *m);
/* Evaluates the solvent, and the sample's own force too if `with_solute`. */
cp_status solvent_try(rig *r, const solvent *m, unsigned want, bool with_solute, outcome *found);

/* Of the solvent alone, from a sum over all pairs and its numerical slopes. */
outcome solvent_expected(const solvent *m);
void check_solvent(const outcome *found, const outcome *expected);

#endif
