/* Makes and frees a program, and passes its values to and from the host. */
#include "dynamics/program/state.h"

static size_t values_per_variable(const cp_program *program) {
    return 3 * (size_t)program->run->atoms.buffers.atom_count;
}

static cp_status check_callbacks(const cp_program *program, cp_error *error) {
    const cp_program_callbacks *host = &program->callbacks;
    REQUIRE(!program->analysis.needs_derivatives ||
                (host->ask_derivatives != NULL && host->collect_derivatives != NULL),
            "the program reads derivatives, but the host gives none");
    for (int i = 0; i < program->analysis.count; i++) {
        const Instruction *own = &program->analysis.instructions[i];
        REQUIRE(host->share != NULL || !own->is_shared || own->result == CP_STEP_SIZE,
                "the program sets a parameter, but the host takes none");
        REQUIRE(host->draw != NULL || !reads_random_globals(own),
                "the program reads a random global, but the host draws none");
    }
    return CP_OK;
}

static cp_status assemble(cp_program *program, const cp_program_description *description, cp_error *error) {
    Run *run = program->run;
    const Program *analysis = &program->analysis;
    TRY(cp_program_analyse(description, run->topology.constraint_count > 0, &program->analysis, error));
    TRY(check_callbacks(program, error));
    TRY(ALLOCATE_IN(&program->memory, error, program->globals, analysis->global_count));
    TRY(ALLOCATE_IN(&program->memory, error, program->awaits_sum, analysis->global_count));
    TRY(ALLOCATE_IN(&program->memory, error, program->deferred.globals, analysis->global_count));
    TRY(ALLOCATE_IN(&program->memory, error, program->deferred.is_due, analysis->global_count));
    TRY(ALLOCATE_IN(&program->memory, error, program->store.derivatives,
                    PART_COUNT * analysis->parameter_count));
    TRY(cp_foresight_create(&program->memory, analysis, &program->store.foresight, error));
    TRY(ALLOCATE_IN(&program->memory, error, program->node_values, analysis->max_nodes));
    TRY(cp_step_plan(&run->solver, error));
    Runtime *runtime = run->atoms.runtime;
    return cp_buffer_reserve(runtime, &program->variables,
                             analysis->variable_count * values_per_variable(program) * runtime->mixed_size);
}

static void destroy(UNUSED void *user, void *object) {
    cp_program *program = object;
    cp_pool_release(&program->analysis.memory);
    cp_pool_release(&program->memory);
    free(program);
}

cp_status cp_simulation_add_program(Run *run, const cp_program_description *description,
                                    const cp_program_callbacks *callbacks, cp_program **program,
                                    cp_error *error) {
    Pool *pool = &run->atoms.runtime->pool;
    cp_program *created = *program = NULL;
    TRY(ALLOCATE(error, created, 1));
    TRY(cp_pool_hold(pool, destroy, NULL, created, error));
    created->run = run;
    created->callbacks = callbacks != NULL ? *callbacks : (cp_program_callbacks){0};
    created->store.in_buffer = created->store.asked = NO_PART;
    const cp_status status = assemble(created, description, error);
    if (status == CP_OK)
        *program = created;
    else
        cp_pool_drop(pool, created);
    return status;
}

cp_status cp_program_define_kinetic_energy(cp_program *program, const cp_instruction *sum, cp_error *error) {
    TRY(cp_program_analyse_kinetic_energy(&program->analysis, sum, error));
    double *values;
    const cp_status status = ALLOCATE_IN(&program->memory, error, values, program->analysis.max_nodes);
    if (status == CP_OK)
        program->node_values = values;
    else
        program->analysis.instructions[program->analysis.count] = (Instruction){0};
    return status;
}

cp_status cp_program_get_global(cp_program *program, int global, double *value, cp_error *error) {
    REQUIRE(global >= 0 && global < program->analysis.global_count, "there is no global %d", global);
    if (program->deferred.is_due[global])
        TRY(cp_deferred_settle(program, error));
    *value = program->globals[global];
    return CP_OK;
}

cp_status cp_program_set_global(cp_program *program, int global, double value, cp_error *error) {
    TRY(cp_program_get_global(program, global, &(double){0}, error));
    program->globals[global] = value;
    return CP_OK;
}

static cp_status find_variable(cp_program *program, int variable, size_t *offset, cp_error *error) {
    REQUIRE(variable >= 0 && variable < program->analysis.variable_count, "there is no variable %d",
            variable);
    program->run->atoms.runtime->error = error;
    *offset = variable * values_per_variable(program) * program->run->atoms.runtime->mixed_size;
    return CP_OK;
}

cp_status cp_program_set_variable(cp_program *program, int variable, const double *values, cp_error *error) {
    size_t offset;
    TRY(find_variable(program, variable, &offset, error));
    return cp_buffer_write_narrowed(&program->run->atoms.runtime->queue, &program->variables, offset,
                                    values_per_variable(program), program->run->atoms.runtime->mixed_size,
                                    values);
}

cp_status cp_program_get_variable(cp_program *program, int variable, double *values, cp_error *error) {
    size_t offset;
    TRY(find_variable(program, variable, &offset, error));
    return cp_buffer_read_mixed(&program->run->atoms.runtime->queue, &program->variables, offset,
                                values_per_variable(program), values);
}
