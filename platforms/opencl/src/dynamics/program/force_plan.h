/* Which evaluations serve the instructions at one position, so that no force is evaluated twice there. The
 * plan follows from the program, the groups and the globals. So no result depends on which forces are at
 * hand.
 */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_FORCE_PLAN_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_FORCE_PLAN_H

#include "dynamics/program/analysis.h"

/* A part is the groups of one evaluation: all the integrator's, a single one, or the rest of the integrator's
 * beside those that the program reads singly. */
enum { NO_PART = -1, WHOLE, FIRST_GROUP, REST = FIRST_GROUP + CP_FORCE_GROUPS, PART_COUNT };

typedef uint64_t PartMask; /* a bit for each */

/* The parts of which each is wanted. */
typedef struct {
    PartMask forces, energy, derivatives;
} Needs;

/* What holds at any position. */
typedef struct {
    const Program *program;
    unsigned groups;     /* the integrator's */
    PartMask kept;       /* whose forces may be read */
    Needs *reachable;    /* from each instruction on, until the forces are out of date */
    bool *is_unforeseen; /* for each global: it may follow from the forces, a sum or chance */
    double *globals;     /* as they will be */
} Foresight;

/* A zeroed one serves no instruction. */
typedef struct {
    Needs read;      /* as the instructions name them */
    Needs evaluated; /* with the whole as its parts */
    PartMask whole;
    unsigned rest; /* its groups */
} ForcePlan;

/* The pool owns it. The second comes before any plan, and whenever the integrator's groups change. */
cp_status cp_foresight_create(Pool *pool, const Program *program, Foresight *foresight, cp_error *error);
void cp_foresight_set_groups(Foresight *foresight, unsigned groups);

/* For the position at which this instruction comes next. `node_values` is room for any formula's. */
ForcePlan cp_plan_forces(const Foresight *foresight, const Instruction *first, const double *globals,
                         double *node_values);
/* It does not if the host has changed the globals under it. */
bool cp_plan_serves(const ForcePlan *plan, const Foresight *foresight, const Instruction *instruction);
/* Those whose sum an instruction reads. */
PartMask cp_plan_parts(const ForcePlan *plan, const Foresight *foresight, const Instruction *instruction);

static inline unsigned groups_of(const ForcePlan *plan, const Foresight *foresight, int part) {
    return part == WHOLE ? foresight->groups : part == REST ? plan->rest : 1U << (part - FIRST_GROUP);
}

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
