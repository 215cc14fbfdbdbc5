/* Follows a program's instructions. The device's work gathers until something needs its results. */
#include "dynamics/program/interpreter.h"

#include "dynamics/program/state.h"
#include "formula/literal.h"

static cp_status flush(cp_program *program, cp_error *error) {
    return cp_pending_flush(program, false, error);
}

static void outdate_forces(cp_program *program) {
    cp_store_discard(&program->store);
    program->pending.outdates_forces = program->pending.has_work;
}

static bool host_has_changed(const cp_program *program) {
    return program->callbacks.has_changed != NULL && program->callbacks.has_changed(program->callbacks.user);
}

/* Whoever else has evaluated may have changed anything, as another integrator does. */
static void notice_changes(cp_program *program) {
    if (host_has_changed(program) || program->store.last_evaluation != program->run->moment.evaluation_count)
        outdate_forces(program);
}

/* An evaluation alone ends no launch. So the launches, and with them the rounding, do not depend on whether
 * the forces were at hand. */
static cp_status evaluate(cp_program *program, int part, cp_error *error) {
    const ForceStore *store = &program->store;
    const Needs *needs = &store->plan.evaluated;
    const unsigned want =
        (needs->forces & only(part) ? CP_WANT_FORCES : 0) | (needs->energy & only(part) ? CP_WANT_ENERGY : 0);
    if (program->pending.outdates_forces)
        TRY(cp_pending_flush(program, true, error));
    TRY(cp_store_evaluate(program, part, want, error));
    if (!(needs->derivatives & only(part)))
        return CP_OK;
    TRY(cp_deferred_settle(program, error)); /* while the device is busy with this evaluation */
    return cp_store_ask_derivatives(program, part, error);
}

static cp_status provide_forces(cp_program *program, const Instruction *own, cp_error *error) {
    ForceStore *store = &program->store;
    if (!own->needs_forces && !own->needs_energy)
        return CP_OK;
    if (!cp_plan_serves(&store->plan, &store->foresight, own)) {
        if (store->plan.whole != 0) /* there is one, but the host has changed a global under it */
            outdate_forces(program);
        store->plan = cp_plan_forces(&store->foresight, own, program->globals, program->node_values);
    }
    PartMask lacking = parts_read_by(program, own) & ~(store->has_forces | store->has_energy);
    for (; lacking != 0; lacking &= lacking - 1)
        TRY(evaluate(program, lowest_part(lacking), error));
    program->has_read_forces |= own->needs_forces;
    if (own->needs_energy)
        program->globals[CP_ENERGY] = cp_store_energy(program, own);
    return CP_OK;
}

static cp_status provide_globals(cp_program *program, const Instruction *own, cp_error *error) {
    if (cp_deferred_touches(&program->deferred, own))
        TRY(cp_deferred_settle(program, error));
    return cp_store_read_derivatives(program, own, parts_read_by(program, own), program->globals, error);
}

static cp_status draw(cp_program *program, const Instruction *own, cp_error *error) {
    return cp_barostat_draw_after_move(program->run, &program->callbacks, reads_random_globals(own),
                                       &program->globals[CP_UNIFORM], &program->globals[CP_GAUSSIAN], error);
}

static cp_status set_global(cp_program *program, const Instruction *own, cp_error *error) {
    if (program->awaits_sum[own->result])
        TRY(flush(program, error));
    TRY(draw(program, own, error));
    if (!own->is_shared && (own->needs_derivatives || cp_deferred_touches(&program->deferred, own)))
        return cp_deferred_add(program, own, error);
    TRY(provide_globals(program, own, error));
    program->globals[own->result] =
        cp_evaluate_literally(&own->sides[0], program->globals, program->node_values);
    return CP_OK;
}

static cp_status update_state(cp_program *program, const cp_integrator *integrator, cp_error *error) {
    Run *run = program->run;
    bool spoils_forces = false;
    TRY(flush(program, error));
    (void)host_has_changed(program); /* as it has by the program's own parameters */
    /* A step may compare the forces around a rejected move, and those that come with an energy may round
     * otherwise. */
    run->step_evaluates_itself = program->analysis.needs_derivatives || program->has_read_forces;
    const cp_status status = cp_run_update_state(run, integrator, &spoils_forces, error);
    run->step_evaluates_itself = false;
    TRY(status);
    notice_changes(program);
    if (spoils_forces)
        outdate_forces(program);
    program->pending.removes_drift = run->owes_drift_removal;
    program->has_removed_drift |= run->owes_drift_removal;
    run->owes_drift_removal = false;
    return CP_OK;
}

/* Moves `index` on to the next instruction. */
static cp_status perform(cp_program *program, int *index, const cp_integrator *integrator, cp_error *error) {
    const Instruction *own = &program->analysis.instructions[(*index)++];
    if (program->pending.has_sums && reads_any(own, program->awaits_sum))
        TRY(flush(program, error));
    TRY(provide_forces(program, own, error));
    if (own->action != CP_SET_GLOBAL)
        TRY(provide_globals(program, own, error));
    switch (own->action) {
    case CP_SET_GLOBAL:
        TRY(set_global(program, own, error));
        break;
    case CP_SET_PER_DOF:
    case CP_SUM:
    case CP_CONSTRAIN_POSITIONS:
    case CP_CONSTRAIN_VELOCITIES:
        TRY(cp_pending_add(program, own, error));
        if (own->is_shared)
            TRY(flush(program, error));
        break;
    case CP_UPDATE_STATE:
        return update_state(program, integrator, error);
    case CP_IF:
    case CP_WHILE:
        TRY(draw(program, own, error));
        if (cp_condition_holds(own, program->globals, program->node_values))
            return own->ends_launch ? flush(program, error) : CP_OK;
        *index = own->jump;
        break;
    case CP_END:
        *index = own->jump;
        return own->ends_launch ? flush(program, error) : CP_OK;
    }
    if (own->outdates_forces) {
        outdate_forces(program);
        cp_store_end_position(&program->store);
        program->has_read_forces = false;
        program->run->left_by_barostat = (cp_evaluation){0};
    }
    if (!own->is_shared)
        return CP_OK;
    TRY(cp_queue_catch_up(queue_for(program->run->atoms.runtime, error))); /* a replay needs the old value */
    return CALL_HOST(program, share, own->result, program->globals[own->result], error);
}

/* What a failure cuts short may never have been written. */
static cp_status conclude(cp_program *program, cp_status status) {
    if (status != CP_OK) {
        program->holds_displacements = false;
        cp_pending_drop(program);
        cp_store_end_position(&program->store);
    }
    return status;
}

static cp_status take_step(cp_program *program, const cp_integrator *integrator, cp_error *error) {
    notice_changes(program);
    program->has_read_forces = false;
    for (int index = 0; index < program->analysis.count;)
        TRY(perform(program, &index, integrator, error));
    TRY(flush(program, error));
    return cp_run_end_step(program->run, program->globals[CP_STEP_SIZE], error);
}

cp_status cp_program_run(Run *run, const cp_integrator *integrator, int step_count, cp_error *error) {
    cp_program *program = integrator->program;
    REQUIRE(program->run == run, "the program belongs to another simulation");
    if (program->callbacks.has_changed == NULL)
        cp_store_discard(&program->store);
    if (run->last_program != program) /* another may have moved the atoms without an evaluation */
        cp_store_end_position(&program->store);
    run->last_program = program;
    cp_store_set_groups(&program->store, integrator->groups);
    program->tolerance = integrator->tolerance;
    program->globals[CP_STEP_SIZE] = integrator->step_size;
    for (int step = 0; step < step_count; step++)
        TRY(conclude(program, take_step(program, integrator, error)));
    return CP_OK;
}

static cp_status sum_now(cp_program *program, const Instruction *sum, cp_error *error) {
    TRY(provide_globals(program, sum, error));
    TRY(cp_pending_add(program, sum, error));
    return flush(program, error);
}

cp_status cp_program_kinetic_energy(cp_program *program, double step_size, double *energy, cp_error *error) {
    const Instruction *sum = &program->analysis.instructions[program->analysis.count];
    REQUIRE(sum->computation != NULL, "the program's kinetic energy has not been defined");
    REQUIRE(!sum->needs_forces || buffers_of(program->run)->forces != NULL, "the buffer of forces is NULL");
    program->globals[CP_STEP_SIZE] = step_size;
    TRY(conclude(program, sum_now(program, sum, error)));
    *energy = program->globals[sum->result];
    return CP_OK;
}
