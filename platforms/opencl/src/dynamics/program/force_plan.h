/* Which evaluations serve each instruction, so that no force is evaluated twice at one position. The plan
 * follows from the program and the groups alone. So no result depends on which forces are at hand. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_FORCE_PLAN_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_FORCE_PLAN_H

#include "dynamics/program/analysis.h"

/* A part is the groups of one evaluation: all the integrator's, a single one, or the rest of the integrator's
 * beside those that the program reads singly. */
enum { NO_PART = -1, WHOLE, FIRST_GROUP, REST = FIRST_GROUP + CP_FORCE_GROUPS, PART_COUNT };

typedef uint64_t PartMask; /* a bit for each */

/* An instruction reads the sum of its parts. If it has to evaluate one, it also asks for what other
 * instructions need of that part at the same position. */
typedef struct {
    PartMask parts, with_forces, with_energy;
} PlannedRead;

typedef struct {
    unsigned groups[PART_COUNT];
    PartMask read_forces, read_derivatives; /* by any instruction */
    PlannedRead *reads;                     /* for each instruction, and for the kinetic energy */
} ForcePlan;

/* Fills all of the plan, whose `reads` have room. A failure changes nothing. */
cp_status cp_plan_forces(const Program *program, unsigned groups, ForcePlan *plan, cp_error *error);

static inline PartMask only(int part) {
    return (PartMask)1 << part;
}

static inline int lowest_part(PartMask parts) {
    return __builtin_ctzll(parts);
}

static inline int count_parts(PartMask parts) {
    return __builtin_popcountll(parts);
}

#endif
