#include "collective/schedule.h"

enum {
    /* Up to this many atoms, a term visits a centroid's own sooner than two more jobs would end. */
    SMALL_CENTROID = 16,
    /* A round is what a work-group does in one go. A job's start and sums count as one more. */
    MEMBERS_A_ROUND = JOB_ITEMS * MEMBERS_AT_ONCE,
    TERMS_A_ROUND = JOB_ITEMS,
    ROUNDS_A_LAUNCH = 6,
    ROWS_A_ROUND = 4,
    FOLLOWERS = TASK_COUNT /* the list of the jobs that are not heads, after those of the stages */
};

/* It walks each force several times: to weigh it, to count its jobs, and to write them. */
typedef struct {
    const Parts *parts;
    Schedule *schedule; /* without jobs while they are counted */
    int places[FOLLOWERS + 1];

    bool is_chained; /* these are of the present force */
    Job job;
    int stage, last_place;
    bool is_stage_empty;
    long long rounds;
} Planner;

static void add_job(Planner *p, Range range) {
    const int list = !p->is_chained ? p->stage : p->last_place == NO_INDEX ? 0 : FOLLOWERS;
    const int place = p->places[list]++;
    Job *jobs = p->schedule->jobs;
    p->job.range = range;
    if (jobs != NULL) {
        jobs[place] = p->job;
        if (list == FOLLOWERS) {
            jobs[p->last_place].next = place;
        } else {
            p->schedule->stages[list].groups |= p->job.group_bit;
            p->schedule->stages[list].energy_groups |= p->job.task != TASK_SPREAD ? p->job.group_bit : 0;
        }
    }
    p->last_place = place;
    p->is_stage_empty = false;
    p->job.adds_function = false;
}

/* Returns the rows that the jobs write. Their readers add them up one by one, so there are few. */
static Range add_jobs(Planner *p, Range range, int items_a_round) {
    const bool has_rows = p->job.task <= TASK_MEASURE;
    const int rounds = divide_up(range.end - range.first, items_a_round), first_row = p->schedule->row_count;
    const int count = p->is_chained ? 1 : has_rows ? (int)sqrt(ROWS_A_ROUND * (double)rounds) : rounds;
    const int size = items_a_round * divide_up(rounds, larger(count, 1));
    p->rounds += 1 + rounds;
    for (int first = range.first; first < range.end || p->job.adds_function; first += size) {
        if (has_rows)
            p->job.row = p->schedule->row_count++;
        add_job(p, (Range){first, first + smaller(size, range.end - first)});
    }
    return (Range){first_row, p->schedule->row_count};
}

static void plan_centroids(Planner *p, const Members *members) {
    for (int k = 0; k < members->centroid_count; k++) {
        Centroid *centroid = &members->centroids[k];
        if (centroid->members.end - centroid->members.first <= SMALL_CENTROID)
            continue;
        p->job.row = centroid->rows.first;
        const Range rows = add_jobs(p, centroid->members, MEMBERS_A_ROUND);
        if (p->job.task == TASK_GATHER)
            centroid->rows = rows;
    }
}

static void plan_variable(Planner *p, HostPart *part) {
    const int task = p->job.task;
    const bool is_rmsd = part->set == NULL;
    if (task == TASK_SPREAD || (task == TASK_GATHER && !is_rmsd)) {
        plan_centroids(p, &part->members);
    } else if (task == TASK_APPLY || is_rmsd || p->job.function != NO_INDEX) {
        const Range rows = is_rmsd ? add_jobs(p, (Range){0, part->members.count}, MEMBERS_A_ROUND)
                                   : add_jobs(p, (Range){0, part->set->model.term_count}, TERMS_A_ROUND);
        if (task != TASK_APPLY)
            *(task == TASK_GATHER ? &part->record.moments : &part->record.values) = rows;
    }
}

static void plan_force(Planner *p, const CollectiveForce *force, bool is_chained) {
    p->is_chained = is_chained;
    p->stage = 0;
    p->rounds = 0;
    p->last_place = NO_INDEX;
    for (int task = 0; task < TASK_COUNT; task++) {
        p->is_stage_empty = true;
        p->job = (Job){.task = task,
                       .function = force->has_function ? force->variables.end : NO_INDEX,
                       .adds_function = task == TASK_APPLY,
                       .group_bit = force->group_bit,
                       .next = NO_INDEX};
        for (p->job.part = force->variables.first; p->job.part < force->variables.end; p->job.part++)
            plan_variable(p, p->parts->parts[p->job.part]);
        if (p->job.adds_function) /* it has no variable */
            add_job(p, (Range){0, 0});
        p->stage += !p->is_stage_empty;
    }
}

static bool gains_from_chain(const Parts *parts, const CollectiveForce *force) {
    Planner trial = {.parts = parts, .schedule = &(Schedule){.jobs = NULL}};
    plan_force(&trial, force, true);
    return trial.rounds <= ROUNDS_A_LAUNCH * (trial.stage - 1) + 2 * trial.stage;
}

static void plan(Planner *p) {
    p->schedule->row_count = 0;
    for (int k = 0; k < p->parts->force_count; k++)
        plan_force(p, &p->parts->forces[k], gains_from_chain(p->parts, &p->parts->forces[k]));
}

cp_status cp_schedule_create(Pool *pool, const Parts *parts, Schedule *schedule, cp_error *error) {
    Planner planner = {.parts = parts, .schedule = schedule};
    *schedule = (Schedule){.jobs = NULL};
    plan(&planner);
    for (int list = 0; list <= FOLLOWERS; list++) {
        const Range range = {schedule->job_count, schedule->job_count + planner.places[list]};
        if (list != FOLLOWERS)
            schedule->stages[list].heads = range;
        planner.places[list] = range.first;
        schedule->job_count = range.end;
    }
    TRY(ALLOCATE_IN(pool, error, schedule->jobs, schedule->job_count));
    plan(&planner);
    return CP_OK;
}
