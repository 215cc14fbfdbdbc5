#include "evaluation/verdict.h"

#include "evaluation/state.h"

bool cp_verdict_can_be_put_off(const cp_engine *engine) {
    const Atoms *atoms = &engine->forces.atoms;
    return atoms->is_sorted && !atoms->is_forgotten && !engine->expects_jump && !engine->is_unsettled &&
           !engine->options.timers;
}

static double age_of_lists(const cp_engine *engine) {
    return (double)(engine->pass.number - engine->searched_pass);
}

bool cp_verdict_is_in_doubt(const cp_engine *engine) {
    return has_lists(&engine->forces.atoms) && age_of_lists(engine) >= engine->safe_age;
}

/* Lists in water last from half to twice their mean. So the age drops at once, and grows slowly. */
static void learn_age(cp_engine *engine, double age) {
    const double most = 0.9 * age;
    engine->safe_age = engine->safe_age > 0 ? fmin(most, 1.01 * engine->safe_age + 0.1) : most / 2;
}

bool cp_verdict_is_open(const cp_engine *engine) {
    return engine->has_unseen_pass || is_on_its_way(&engine->monitor.words);
}

cp_status cp_verdict_look(cp_engine *engine, cp_error *error) {
    engine->runtime.error = error;
    if (!engine->has_unseen_pass)
        return CP_OK;
    engine->has_unseen_pass = false;
    if (engine->monitor.has_own_queue && engine->lists_ready == NULL) {
        TRY(cp_queue_mark(&engine->main_queue, &engine->lists_ready));
        TRY(cp_queue_flush(&engine->main_queue));
    }
    return cp_monitor_request(&engine->monitor, engine->lists_ready);
}

cp_status cp_verdict_poll(const cp_engine *engine, bool *has_arrived, cp_error *error) {
    cl_event arrival = engine->monitor.words.arrival;
    cl_int progress = CL_COMPLETE;
    if (arrival != NULL)
        TRY_CL(error, clGetEventInfo, arrival, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress,
               NULL);
    *has_arrived &= engine->monitor.words.fetch == 0; /* a seat's takes a wait */
    *has_arrived &= progress <= CL_COMPLETE;          /* the wait tells of a failure */
    return CP_OK;
}

cp_status cp_verdict_await(cp_engine *engine, unsigned *ticket, cp_error *error) {
    engine->runtime.error = error;
    Pinned *words = &engine->monitor.words;
    if (is_on_its_way(words)) {
        TRY(cp_pinned_await(&engine->runtime, words));
        TRY(cp_joint_review(engine, words->data));
        engine->halted_ticket = (unsigned)((const cl_ulong *)words->data)[STATUS_HALTED_TICKET];
    }
    if (engine->halted_ticket != 0 && engine->halted_ticket < *ticket)
        *ticket = engine->halted_ticket;
    return CP_OK;
}

/* The refresh of a search ends the halt, and clears its own engine's ticket. */
cp_status cp_verdict_resume(cp_engine *engine, unsigned ticket, int later, cp_error *error) {
    static const cl_ulong none = 0;
    const unsigned own = engine->halted_ticket;
    engine->runtime.error = error;
    engine->halted_ticket = 0;
    if (own == ticket) {
        learn_age(engine, fmax(age_of_lists(engine) - later, 0));
        engine->forces.atoms.is_sorted = false;
        engine->halts++;
    } else if (own != 0) {
        TRY(cp_buffer_send(&engine->main_queue, &engine->monitor.status, STATUS_HALTED_TICKET * sizeof none,
                           sizeof none, &none));
    }
    return CP_OK;
}
