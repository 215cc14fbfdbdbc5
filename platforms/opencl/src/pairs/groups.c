#include "pairs/groups.h"

#include "model/set_pairs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Up to this many partners, testing them all takes fewer rounds than finding the near ones. */
enum { MAX_LISTED_PARTNERS = 1024 };
/* A job is a chain of loads, so on a GPU a pair of sets is spread over about this many. Its shares stop at
 * one or two rounds of a team each: an atom of a liquid has some 300 neighbours. */
enum { WANTED_JOBS = 512, PARTNERS_PER_SHARE = 64, MAX_SCAN_SHARES = 8 };

enum { JOB_WORDS = sizeof(GroupJob) / sizeof(cl_int) };

/* The smaller set leads: each of its atoms looks for its partners. */
typedef struct {
    AtomSet leads, partners;
    bool leads_are_second, scans;
    int shares;
} Plan;

static Plan plan_set_pair(const Runtime *runtime, const cp_custom_model *model, SetPair sets) {
    const bool swaps = sets.second.count < sets.first.count;
    Plan plan = {.leads = swaps ? sets.second : sets.first,
                 .partners = swaps ? sets.first : sets.second,
                 .leads_are_second = swaps,
                 .shares = 1};
    plan.scans = model->method != CP_NO_CUTOFF && plan.partners.count > MAX_LISTED_PARTNERS;
    const int most = plan.scans ? MAX_SCAN_SHARES : divide_up(plan.partners.count, PARTNERS_PER_SHARE);
    while (runtime->device.is_gpu && 2 * plan.shares <= most && plan.shares * plan.leads.count < WANTED_JOBS)
        plan.shares *= 2;
    return plan;
}

/* Adds zeroed words, and gives the place of the first. */
static cp_status extend(GroupWords *words, size_t count, int *first, cp_error *error) {
    REQUIRE(words->count + count <= INT_MAX, "the interaction groups need more than %d words on the device",
            INT_MAX);
    if (words->count + count >= words->capacity) {
        const size_t capacity = 2 * words->count + count + 1;
        cl_int *items = realloc(words->items, capacity * sizeof *items);
        if (items == NULL)
            return OUT_OF_MEMORY(error);
        *words = (GroupWords){items, words->count, capacity};
    }
    memset(words->items + words->count, 0, count * sizeof *words->items);
    *first = (int)words->count;
    words->count += count;
    return CP_OK;
}

static cp_status add_partners(GroupWords *words, Plan plan, int particle_count, int *first, cp_error *error) {
    TRY(extend(words, (size_t)(plan.scans ? divide_up(particle_count, 32) : plan.partners.count), first,
               error));
    cl_uint *own = (cl_uint *)words->items + *first;
    for (int k = 0; k < plan.partners.count; k++) {
        const cl_uint atom = (cl_uint)plan.partners.atoms[k];
        own[plan.scans ? atom / 32 : (cl_uint)k] |= plan.scans ? 1U << atom % 32 : atom;
    }
    return CP_OK;
}

static cp_status add_exclusions(GroupWords *words, const Links *links, GroupJob *job, cp_error *error) {
    const int start = links->starts[job->atom];
    job->exclusion_count = links->starts[job->atom + 1] - start;
    TRY(extend(words, (size_t)job->exclusion_count, &job->exclusions, error));
    cl_int *own = words->items + job->exclusions;
    for (int k = 0; k < job->exclusion_count; k++)
        own[k] = links->links[start + k].s[0];
    qsort(own, (size_t)job->exclusion_count, sizeof *own, cp_compare_ints);
    return CP_OK;
}

static cp_status add_set_pairs(const Runtime *runtime, GroupWords *words, const cp_custom_model *model,
                               const SetPairs *set_pairs, const Links *exclusions, GroupJobs *jobs) {
    cp_error *error = runtime->error;
    size_t job_count = 0;
    for (int k = 0; k < set_pairs->count; k++) {
        const Plan plan = plan_set_pair(runtime, model, set_pairs->items[k]);
        job_count += (size_t)plan.leads.count * (size_t)plan.shares;
    }
    TRY(extend(words, job_count * JOB_WORDS, &jobs->first_word, error));
    for (int k = 0; k < set_pairs->count; k++) {
        const Plan plan = plan_set_pair(runtime, model, set_pairs->items[k]);
        GroupJob job = {.partner_count = plan.scans ? PARTNERS_ARE_BITS : plan.partners.count,
                        .share_count = plan.shares,
                        .role = is_one_set(set_pairs->items[k]) ? ROLE_LOWER
                                : plan.leads_are_second         ? ROLE_SECOND
                                                                : ROLE_FIRST};
        TRY(add_partners(words, plan, model->particle_count, &job.partners, error));
        for (int lead = 0; lead < plan.leads.count; lead++) {
            job.atom = plan.leads.atoms[lead];
            TRY(add_exclusions(words, exclusions, &job, error));
            for (job.share = 0; job.share < plan.shares; job.share++)
                memcpy(words->items + jobs->first_word + (size_t)JOB_WORDS * (size_t)jobs->count++, &job,
                       sizeof job);
        }
    }
    return CP_OK;
}

cp_status cp_groups_add(const Runtime *runtime, GroupWords *words, const cp_custom_model *model,
                        const Links *exclusions, GroupJobs *jobs) {
    SetPairs set_pairs;
    Pool scratch = {0};
    cp_status status = cp_set_pairs_create(&scratch, model, &set_pairs, runtime->error);
    if (status == CP_OK)
        status = add_set_pairs(runtime, words, model, &set_pairs, exclusions, jobs);
    cp_pool_release(&scratch);
    return status;
}

cp_status cp_groups_upload(const Queue *queue, const GroupWords *words, Buffer *buffer) {
    TRY(cp_buffer_reserve(queue->runtime, buffer, words->count * sizeof *words->items));
    return cp_buffer_write(queue, buffer, 0, words->count * sizeof *words->items, words->items);
}
