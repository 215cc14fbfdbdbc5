/* The merging of commands, on a kernel whose result shows their order. */
#include "check.h"
#include "device.h"
#include "driver.h"
#include "parts.h"
#include "random.h"

#include "device/pinned.h"

enum { WORDS = 256, LARGE_WORDS = 8 * 1024 };

static const char *const SOURCE[] = {
    "typedef struct { Offset added; REALS_FOLLOW; real factor; } Stirring;\n"
    "#define STIR_PARAMETERS Stirring own, \\\n __global uint *words\n"
    "KERNEL(GROUP_SIZE)\n"
    "stir(COMMON int shift, STIR_PARAMETERS\n#if 1\n, __global const uint *restrict other\n#endif\n) {\n"
    "    const size_t i = get_global_id(0);\n"
    "    words[i] = words[i] * (uint)own.factor + (uint)own.added + (other[i] >> shift);\n"
    "}\n"};

typedef struct {
    Offset added;
    REALS_FOLLOW;
    real factor;
} Stirring;

/* A seat's part, and what the CPU expects of it. */
typedef struct {
    Runtime runtime;
    Kernel stir;
    Buffer words, other;
    Pinned fetched;
    uint32_t expected[WORDS], expected_other[LARGE_WORDS];
    int wrong_reads;
    cp_status status;
    cp_error error;
} part;

typedef struct {
    Batch *batch;
    part *parts;
    int count, steps;
    bool has_two_tracks;
    bool are_alike; /* otherwise each seat does what its own random numbers say */
} trial;

static cp_status stir(part *p, int shift, Stirring own) {
    for (int i = 0; i < WORDS; i++)
        p->expected[i] =
            p->expected[i] * (uint32_t)own.factor + (uint32_t)own.added + (p->expected_other[i] >> shift);
    return LAUNCH(&p->runtime.queue, &p->stir, groups_for(&p->stir, WORDS), common(AS_IS(shift)),
                  SCALARS(own), BUFFER(p->words), BUFFER(p->other));
}

/* In a new buffer, which may take the place of one that another seat has just given up. */
static cp_status replace_other(part *p, int word_count, uint32_t seed) {
    for (int i = 0; i < word_count; i++)
        p->expected_other[i] = seed * 2654435761U + i;
    cp_buffer_release(&p->runtime, &p->other);
    TRY(cp_buffer_reserve(&p->runtime, &p->other, word_count * sizeof seed));
    return cp_buffer_write(&p->runtime.queue, &p->other, 0, word_count * sizeof seed, p->expected_other);
}

static cp_status compare(part *p, bool reads_other) {
    uint32_t found[LARGE_WORDS];
    TRY(cp_pinned_fetch(&p->runtime.queue, &p->fetched, &p->words, sizeof p->expected, NULL));
    if (reads_other) {
        TRY(cp_buffer_read(&p->runtime.queue, &p->other, 0, p->other.bytes, found));
        p->wrong_reads += memcmp(found, p->expected_other, p->other.bytes) != 0;
    }
    TRY(cp_pinned_await(&p->runtime, &p->fetched));
    p->wrong_reads += memcmp(p->fetched.data, p->expected, sizeof p->expected) != 0;
    return CP_OK;
}

static cp_status act(part *p, rng *random, int seat) {
    const int choice = (int)random_between(random, 0, 12), number = (int)random_between(random, 0, 1000);
    if (choice == 0)
        return replace_other(p, number % 4 == 0 ? LARGE_WORDS : WORDS + number, number + seat);
    if (choice == 1)
        return compare(p, number % 2);
    if (choice == 2) {
        memset(p->expected, 0, WORDS / 2 * sizeof *p->expected);
        return cp_buffer_clear(&p->runtime.queue, &p->words, WORDS / 2 * sizeof *p->expected);
    }
    return stir(p, number % 2, (Stirring){.added = seat + number, .factor = 3 + 2 * (seat % 5)});
}

static cp_status work(const trial *t, part *p, int seat) {
    const cp_host host = cp_batch_host(t->batch, seat);
    const Export exports[] = {{"stir", &p->stir}};
    rng random = {t->are_alike ? 1 : 1 + seat};
    TRY(cp_runtime_create(&host, CP_LANES_BARRIER, &p->runtime, &p->error));
    TRY(cp_build(&p->runtime, (Recipe){ITEMS(SOURCE), NO_ITEMS, ITEMS(exports)}));
    TRY(cp_buffer_reserve_zeroed(&p->runtime.queue, &p->words, sizeof p->expected));
    TRY(cp_pinned_reserve(&p->runtime.queue, &p->fetched, sizeof p->expected));
    TRY(replace_other(p, WORDS, seat));
    cp_seat_end_step(host.seat);
    for (int step = 0; step < t->steps; step++) {
        for (int k = 0; k < 3; k++)
            TRY(t->are_alike ? stir(p, k, (Stirring){.added = seat + step, .factor = 3})
                             : act(p, &random, seat));
        cp_seat_end_step(host.seat);
    }
    return compare(p, true);
}

static void take_seat(void *user, int seat) {
    const trial *t = user;
    t->parts[seat].status = work(t, &t->parts[seat], seat);
}

/* Returns the first failure. */
static cp_status run_trial(trial t, driver *watcher, cp_error *error) {
    const cp_host host = device_host(CP_MIXED);
    t.parts = test_alloc(t.count, sizeof *t.parts);
    driver_watch(watcher);
    cp_status status = cp_batch_create(&host, t.count, 1 + t.has_two_tracks, &t.batch, error);
    if (status == CP_OK)
        status = cp_batch_perform(t.batch, take_seat, &t, error);
    watcher->failing_call = 0; /* nothing could report it */
    int wrong_reads = 0;
    for (part *p = t.parts; p < t.parts + t.count; p++) {
        if (status == CP_OK) {
            status = p->status;
            *error = p->error;
        }
        wrong_reads += p->wrong_reads;
        cp_runtime_release(&p->runtime);
    }
    cp_batch_destroy(t.batch);
    driver_watch(NULL);
    CHECK_EQUAL(wrong_reads, 0);
    check_nothing_held(watcher);
    return status;
}

static int count_launches(trial t) {
    driver watcher = {0};
    cp_error error;
    CHECK_THAT(run_trial(t, &watcher, &error) == CP_OK, "%s", error.message);
    return watcher.launches;
}

TEST(Batch, SharesTheLaunchesOfLikeSeats) {
    const int before = count_launches((trial){.count = 50, .steps = 10, .are_alike = true});
    CHECK_EQUAL(count_launches((trial){.count = 50, .steps = 30, .are_alike = true}), before + 3 * 20);
}

TEST_CASES(Batch, KeepsEachSeatsOrder, 2, NULL) {
    CHECK(count_launches((trial){.count = 7, .steps = 300, .has_two_tracks = index}) > 900);
}

TEST(Batch, SplitsWhatOverfillsARound) {
    const int few = count_launches((trial){.count = 2, .steps = 2, .are_alike = true});
    CHECK(count_launches((trial){.count = 1500, .steps = 2, .are_alike = true}) > few);
}

TEST(Batch, ReportsEveryFaultAndLeaksNothing) {
    driver watcher;
    cp_error error;
    int call = 0;
    do
        driver_fail_call(&watcher, ++call);
    while (check_fault_report(
        &watcher, run_trial((trial){.count = 3, .steps = 6, .has_two_tracks = true}, &watcher, &error),
        &error));
    CHECK(call > 100);
}
