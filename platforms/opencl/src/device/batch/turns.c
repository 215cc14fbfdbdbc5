/* Runs each seat's task on a stack of its own, so that ordinary code can wait for the device in the midst of
 * a step while the other seats record theirs. A context only starts a task: swapcontext would make a system
 * call at every turn. */
#undef _FORTIFY_SOURCE /* NOLINT(*reserved*,cert-dcl*): it takes a jump to another stack for a fault */
#include "device/batch/state.h"

#include <sys/mman.h>
#include <ucontext.h>

/* As a thread's, since a driver compiles on it. Only the pages that are touched take memory. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 1 << 16 };

/* An upload delays the device, so steps share one. But after a wait it needs work at once. */
enum { MAX_STEPS_IN_ROUND = 8, STEPS_TO_LENGTHEN_ROUND = 3 };

static _Thread_local Seat *starting; /* makecontext passes no pointer */

/* Returns when something jumps back to `from`. */
static void jump(sigjmp_buf from, sigjmp_buf to) {
    if (sigsetjmp(from, 0) == 0)
        siglongjmp(to, 1);
}

void cp_batch_yield(Seat *seat, SeatState state) {
    seat->state = state;
    jump(seat->fiber, seat->batch->scheduler);
}

static void run_tasks(void) {
    Seat *seat = starting;
    for (;;) {
        cp_batch_yield(seat, SEAT_IDLE);
        seat->batch->task(seat->batch->user, (int)(seat - seat->batch->seats));
    }
}

static void release_stack(UNUSED void *user, void *stack) {
    (void)munmap(stack, STACK_BYTES);
}

static cp_status make_stack(Batch *batch, Seat *seat, cp_error *error) {
    void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return OUT_OF_MEMORY(error);
    TRY(cp_pool_hold(&batch->runtime.pool, release_stack, NULL, stack, error));
    if (mprotect(stack, GUARD_BYTES, PROT_NONE) != 0)
        return OUT_OF_MEMORY(error);
    seat->stack = stack;
    return CP_OK;
}

static cp_status start_fiber(Batch *batch, Seat *seat, cp_error *error) {
    TRY(make_stack(batch, seat, error));
    ucontext_t start;
    (void)getcontext(&start); /* it and setcontext fail only for a bad address */
    start.uc_stack = (stack_t){.ss_sp = seat->stack, .ss_size = STACK_BYTES};
    makecontext(&start, run_tasks, 0);
    starting = seat;
    if (sigsetjmp(batch->scheduler, 0) == 0)
        (void)setcontext(&start);
    return CP_OK;
}

void cp_seat_end_step(Seat *seat) {
    if (seat->batch->running == seat)
        cp_batch_yield(seat, SEAT_AT_STEP);
}

static void resume_all(Batch *batch, SeatState state) {
    for (Seat *seat = batch->seats; seat < batch->seats + batch->seat_count; seat++) {
        if (seat->state != state)
            continue;
        batch->running = seat;
        jump(batch->scheduler, seat->fiber);
    }
    batch->running = NULL;
}

static bool has_seat_in(const Batch *batch, SeatState state) {
    for (const Seat *seat = batch->seats; seat < batch->seats + batch->seat_count; seat++)
        if (seat->state == state)
            return true;
    return false;
}

static cp_status serve_waiting(Batch *batch) {
    TRY(cp_batch_flush(batch));
    for (const Seat *seat = batch->seats; seat < batch->seats + batch->seat_count; seat++)
        TRY(cp_seat_receive(seat));
    return CP_OK;
}

cp_status cp_batch_perform(Batch *batch, SeatTask task, void *user, cp_error *error) {
    batch->task = task;
    batch->user = user;
    for (Seat *seat = batch->seats; seat < batch->seats + batch->seat_count; seat++)
        if (seat->stack == NULL)
            TRY(start_fiber(batch, seat, error));
    resume_all(batch, SEAT_IDLE);
    /* After a failure the tasks still run to their ends, which they soon reach. */
    for (int steps = 0, held_steps = 0;;) {
        if (has_seat_in(batch, SEAT_WAITING)) {
            (void)IN_BATCH(batch, serve_waiting(batch), error);
            held_steps = 0;
            resume_all(batch, SEAT_WAITING);
        } else if (has_seat_in(batch, SEAT_AT_STEP)) {
            const bool is_due =
                ++held_steps >= smaller(1 + steps++ / STEPS_TO_LENGTHEN_ROUND, MAX_STEPS_IN_ROUND);
            (void)IN_BATCH(batch, is_due ? cp_batch_flush(batch) : cp_batch_merge(batch), error);
            held_steps = is_due ? 0 : held_steps;
            resume_all(batch, SEAT_AT_STEP);
        } else {
            return IN_BATCH(batch, cp_batch_flush(batch), error);
        }
    }
}
