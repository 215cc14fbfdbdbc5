#include "dynamics/program/force_plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Program *program;
    ForcePlan *plan;
    unsigned live_groups; /* the integrator's that may have forces */
    /* For each instruction that reads the whole: the groups that may be read singly at its position, and
     * whether one of those is read whenever it runs. */
    unsigned *neighbours;
    bool *is_split;
    int *ahead; /* a queue of the instructions that have been reached */
    bool *is_reached;
} Planner;

/* Takes two readers. The second may follow the first while its evaluation holds. */
typedef void Meeting(Planner *planner, int earlier, int later);

static bool is_reader(const Instruction *instruction) {
    return instruction->needs_forces || instruction->needs_energy;
}

/* Follows every way on from `start`, into the next step too. */
static void meet_later_readers(Planner *planner, int start, Meeting *meet) {
    const Program *program = planner->program;
    const Instruction *all = program->instructions;
    memset(planner->is_reached, 0, (size_t)program->count * sizeof *planner->is_reached);
    planner->ahead[0] = start;
    for (int taken = 0, count = 1; taken < count; taken++) {
        const int at = planner->ahead[taken];
        const int ways[] = {all[at].action == CP_END ? all[at].jump : at + 1,
                            all[at].action >= CP_IF ? all[at].jump : at + 1};
        for (size_t k = 0; k < COUNT_OF(ways) && !all[at].outdates_forces; k++) {
            const int next = ways[k] % program->count;
            if (planner->is_reached[next])
                continue;
            planner->is_reached[next] = true;
            planner->ahead[count++] = next;
            if (is_reader(&all[next]))
                meet(planner, start, next);
        }
    }
}

static void meet_all_readers(Planner *planner, Meeting *meet) {
    for (int i = 0; i < planner->program->count; i++)
        if (is_reader(&planner->program->instructions[i]))
            meet_later_readers(planner, i, meet);
}

/* Sets of groups that differ only by empty ones are the same part. */
static int part_with(const Planner *planner, unsigned groups) {
    const unsigned live = groups & ~planner->program->empty_groups;
    if (live == planner->live_groups)
        return WHOLE;
    const unsigned named = live != 0 ? live : groups;
    return count_parts(named) == 1 ? FIRST_GROUP + lowest_part(named) : REST;
}

/* Whether the block of the first instruction holds the second, directly or in a block of its own. */
static bool surrounds(const Program *program, int first, int second) {
    const int block = program->instructions[first].block;
    return block < 0 || (block < second && second < program->instructions[block].jump);
}

/* A group that is read only now and then must not cost the other steps a second evaluation. */
static void note_neighbour(Planner *planner, int total, int single) {
    const PlannedRead *reads = planner->plan->reads;
    if (reads[total].parts != only(WHOLE) || reads[single].parts == only(WHOLE))
        return;
    const unsigned group = planner->plan->groups[lowest_part(reads[single].parts)] & planner->live_groups;
    planner->neighbours[total] |= group;
    planner->is_split[total] |= group != 0 && surrounds(planner->program, single, total);
}

static void note_neighbours(Planner *planner, int earlier, int later) {
    note_neighbour(planner, earlier, later);
    note_neighbour(planner, later, earlier);
}

/* All are split alike, so that they share their parts. */
static void split_totals(Planner *planner) {
    ForcePlan *plan = planner->plan;
    unsigned singles = 0;
    meet_all_readers(planner, note_neighbours);
    for (int i = 0; i < planner->program->count; i++)
        singles |= planner->is_split[i] ? planner->neighbours[i] : 0;
    const unsigned rest = plan->groups[REST] = planner->live_groups & ~singles;
    const PartMask parts =
        (PartMask)singles << FIRST_GROUP | (rest != 0 ? only(part_with(planner, rest)) : 0);
    for (int i = 0; i < planner->program->count; i++)
        if (planner->is_split[i])
            plan->reads[i].parts = parts;
}

static void include_needs(Planner *planner, int reader, int other, bool may_add_energy) {
    const Instruction *needing = &planner->program->instructions[other];
    PlannedRead *reads = planner->plan->reads;
    reads[reader].with_forces |= needing->needs_forces ? reads[other].parts : 0;
    reads[reader].with_energy |= needing->needs_energy && may_add_energy ? reads[other].parts : 0;
}

/* One evaluation of forces and energy costs far less than two. But an energy makes the CPU wait, so a split
 * total asks that only of its own block. The later reader makes up for an evaluation that has been discarded,
 * and asks for the same, to get the same bits. */
static void join_needs(Planner *planner, int earlier, int later) {
    const Instruction *all = planner->program->instructions;
    const bool share_block = all[earlier].block == all[later].block;
    include_needs(planner, earlier, later, share_block || !planner->is_split[later]);
    if (share_block)
        include_needs(planner, later, earlier, true);
}

static void make_plan(Planner *planner, unsigned groups) {
    const Program *program = planner->program;
    ForcePlan *plan = planner->plan;
    *plan = (ForcePlan){.groups[WHOLE] = groups, .reads = plan->reads};
    for (int group = 0; group < CP_FORCE_GROUPS; group++)
        plan->groups[FIRST_GROUP + group] = 1U << group;
    for (int i = 0; i < program->count; i++) {
        const Instruction *own = &program->instructions[i];
        const int part = own->group < 0 ? WHOLE : part_with(planner, 1U << own->group);
        plan->reads[i] = (PlannedRead){.parts = is_reader(own) ? only(part) : 0};
    }
    split_totals(planner);
    for (int i = 0; i < program->count; i++) {
        include_needs(planner, i, i, true);
        plan->read_forces |= plan->reads[i].with_forces;
        plan->read_derivatives |= program->instructions[i].needs_derivatives ? plan->reads[i].parts : 0;
    }
    meet_all_readers(planner, join_needs);
}

static cp_status plan_with(Pool *scratch, Planner planner, unsigned groups, cp_error *error) {
    const int count = planner.program->count + 1;
    TRY(ALLOCATE_IN(scratch, error, planner.neighbours, count));
    TRY(ALLOCATE_IN(scratch, error, planner.is_split, count));
    TRY(ALLOCATE_IN(scratch, error, planner.ahead, count));
    TRY(ALLOCATE_IN(scratch, error, planner.is_reached, count));
    make_plan(&planner, groups);
    return CP_OK;
}

cp_status cp_plan_forces(const Program *program, unsigned groups, ForcePlan *plan, cp_error *error) {
    const Planner planner = {
        .program = program, .plan = plan, .live_groups = groups & ~program->empty_groups};
    Pool scratch = {0};
    return cp_pool_release_after(&scratch, plan_with(&scratch, planner, groups, error));
}
