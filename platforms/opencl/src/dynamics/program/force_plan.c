#include "dynamics/program/force_plan.h"

#include "formula/literal.h"

#include <string.h>

/* A loop is followed for about so many turns through the program. */
enum { TURNS_FORESEEN = 4 };

/* The integrator's that may have forces. */
static unsigned live_groups(const Foresight *foresight) {
    return foresight->groups & ~foresight->program->empty_groups;
}

/* Where the other groups are empty, a single one is the whole. */
static PartMask part_of(const Foresight *foresight, int group) {
    const bool is_whole =
        group < 0 || (1U << group & ~foresight->program->empty_groups) == live_groups(foresight);
    return only(is_whole ? WHOLE : FIRST_GROUP + group);
}

/* The kinetic energy takes the forces that the host's buffer has. */
static Needs needs_of(const Foresight *foresight, const Instruction *own) {
    if (own == foresight->program->instructions + foresight->program->count)
        return (Needs){0};
    const PartMask part = part_of(foresight, own->group);
    return (Needs){own->needs_forces ? part : 0, own->needs_energy ? part : 0,
                   own->needs_derivatives ? part : 0};
}

static Needs joined(Needs a, Needs b) {
    return (Needs){a.forces | b.forces, a.energy | b.energy, a.derivatives | b.derivatives};
}

static bool includes(Needs all, Needs some) {
    return ((some.forces & ~all.forces) | (some.energy & ~all.energy) |
            (some.derivatives & ~all.derivatives)) == 0;
}

static void find_unforeseen(Foresight *foresight) {
    const Program *program = foresight->program;
    bool *is_unforeseen = foresight->is_unforeseen;
    is_unforeseen[CP_ENERGY] = is_unforeseen[CP_UNIFORM] = is_unforeseen[CP_GAUSSIAN] = true;
    for (int global = 0; global < program->global_count; global++)
        is_unforeseen[global] |= derived_parameter(program, global) >= 0;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 0; i < program->count; i++) {
            const Instruction *own = &program->instructions[i];
            if (own->result >= 0 && !is_unforeseen[own->result] &&
                (own->action == CP_SUM || reads_any(own, is_unforeseen)))
                has_grown = is_unforeseen[own->result] = true;
        }
    }
}

cp_status cp_foresight_create(Pool *pool, const Program *program, Foresight *foresight, cp_error *error) {
    *foresight = (Foresight){.program = program};
    TRY(ALLOCATE_IN(pool, error, foresight->reachable, program->count));
    TRY(ALLOCATE_IN(pool, error, foresight->is_unforeseen, program->global_count));
    TRY(ALLOCATE_IN(pool, error, foresight->globals, program->global_count));
    find_unforeseen(foresight);
    return CP_OK;
}

/* A false condition leads to its jump instead. The last instruction leads into the next step. */
static int successor(const Program *program, int index, bool takes_jump) {
    const Instruction *own = &program->instructions[index];
    return (own->action == CP_END || (takes_jump && opens_block(own->action)) ? own->jump : index + 1) %
           program->count;
}

void cp_foresight_set_groups(Foresight *foresight, unsigned groups) {
    const Program *program = foresight->program;
    Needs *reachable = foresight->reachable, all = {0};
    foresight->groups = groups;
    for (int i = 0; i < program->count; i++) {
        reachable[i] = needs_of(foresight, &program->instructions[i]);
        all = joined(all, reachable[i]);
    }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = program->count - 1; i >= 0; i--) {
            if (program->instructions[i].outdates_forces)
                continue;
            const Needs later =
                joined(reachable[successor(program, i, false)], reachable[successor(program, i, true)]);
            has_grown |= !includes(reachable[i], later);
            reachable[i] = joined(reachable[i], later);
        }
    }
    /* A total of forces may be split by any of the single groups. */
    const PartMask singles = (all.forces | all.energy) & ~only(WHOLE);
    foresight->kept = all.forces;
    if ((all.forces & only(WHOLE)) && singles != 0)
        foresight->kept |= singles | only(REST);
}

/* Follows the program ahead on a copy of its globals. So a block that runs only now and then costs the other
 * steps nothing. Past a condition that cannot be foreseen, all that may be read counts. */
static Needs foresee(const Foresight *foresight, int index, const double *globals, double *node_values) {
    const Program *program = foresight->program;
    Needs needs = needs_of(foresight, &program->instructions[index]);
    if (includes(needs, foresight->reachable[index]))
        return needs;
    memcpy(foresight->globals, globals, program->global_count * sizeof *globals);
    for (int left = TURNS_FORESEEN * program->count; left > 0; left--) {
        const Instruction *own = &program->instructions[index];
        const bool is_condition = opens_block(own->action);
        needs = joined(needs, needs_of(foresight, own));
        if (includes(needs, foresight->reachable[index]) ||
            (is_condition && reads_any(own, foresight->is_unforeseen)))
            break;
        if (own->action == CP_SET_GLOBAL && !foresight->is_unforeseen[own->result])
            foresight->globals[own->result] =
                cp_evaluate_literally(&own->sides[0], foresight->globals, node_values);
        index = successor(program, index,
                          is_condition && !cp_condition_holds(own, foresight->globals, node_values));
    }
    return joined(needs, foresight->reachable[index]);
}

static PartMask split(const ForcePlan *plan, PartMask parts) {
    return parts & only(WHOLE) ? (parts & ~only(WHOLE)) | plan->whole : parts;
}

ForcePlan cp_plan_forces(const Foresight *foresight, const Instruction *first, const double *globals,
                         double *node_values) {
    const Needs read =
        foresee(foresight, (int)(first - foresight->program->instructions), globals, node_values);
    const unsigned singles = (unsigned)((read.forces | read.energy) >> FIRST_GROUP) & live_groups(foresight);
    ForcePlan plan = {.read = read, .whole = only(WHOLE), .rest = live_groups(foresight) & ~singles};
    if (singles != 0)
        plan.whole = (PartMask)singles << FIRST_GROUP | (plan.rest != 0 ? only(REST) : 0);
    plan.evaluated =
        (Needs){split(&plan, read.forces), split(&plan, read.energy), split(&plan, read.derivatives)};
    return plan;
}

bool cp_plan_serves(const ForcePlan *plan, const Foresight *foresight, const Instruction *instruction) {
    return includes(plan->read, needs_of(foresight, instruction));
}

PartMask cp_plan_parts(const ForcePlan *plan, const Foresight *foresight, const Instruction *instruction) {
    const Needs needs = needs_of(foresight, instruction);
    return split(plan, needs.forces | needs.energy);
}
