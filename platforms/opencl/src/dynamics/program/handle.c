/* Makes and frees a program, and passes its values to and from the host. */
#include "dynamics/constraints/solver.h"
#include "dynamics/program/interpreter.h"
#include "dynamics/program/state.h"

#include <stdlib.h>

static size_t values_per_variable(const cp_program *program) {
    return 3 * (size_t)program->atoms.range.atom_count;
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
        for (int k = 0; k < own->input_count; k++)
            REQUIRE(host->draw != NULL || (own->inputs[k] != CP_UNIFORM && own->inputs[k] != CP_GAUSSIAN),
                    "the program reads a random global, but the host draws none");
    }
    return CP_OK;
}

static cp_status assemble(cp_program *program, const cp_program_description *description, cp_error *error) {
    Run *run = program->run;
    const Program *analysis = &program->analysis;
    TRY(cp_program_analyse(description, run->topology.constraint_count > 0, &program->analysis, error));
    TRY(check_callbacks(program, error));
    TRY(ALLOCATE(error, program->globals, analysis->global_count));
    TRY(ALLOCATE(error, program->awaits_sum, analysis->global_count));
    TRY(ALLOCATE(error, program->deferred.globals, analysis->global_count));
    TRY(ALLOCATE(error, program->deferred.is_due, analysis->global_count));
    TRY(ALLOCATE(error, program->store.derivatives, SELECTIONS * analysis->parameter_count));
    TRY(ALLOCATE(error, program->node_values, analysis->max_nodes));
    Loan loan;
    TRY(cp_run_solver(run, error));
    TRY(cp_step_lend(run->solver, 0, &loan, error));
    program->counts = loan.work.counts;
    Runtime *runtime = &program->atoms.runtime;
    TRY(cp_coordinates_attach(host_of(run), &run->coordinates, &program->atoms, error));
    return cp_buffer_reserve(runtime, &program->variables,
                             analysis->variable_count * values_per_variable(program) * runtime->mixed_size);
}

cp_status cp_program_create(Run *run, const cp_program_description *description,
                            const cp_program_callbacks *callbacks, cp_program **program, cp_error *error) {
    cp_program *created = *program = NULL;
    TRY(ALLOCATE(error, created, 1));
    created->run = run;
    created->callbacks = callbacks != NULL ? *callbacks : (cp_program_callbacks){0};
    created->store.in_buffer = created->store.asked = NO_SELECTION;
    const cp_status status = assemble(created, description, error);
    if (status != CP_OK) {
        cp_programs_destroy(created);
        return status;
    }
    created->next = run->programs;
    *program = run->programs = created;
    return CP_OK;
}

void cp_programs_destroy(cp_program *first) {
    for (cp_program *program = first; program != NULL; program = first) {
        Runtime *runtime = &program->atoms.runtime;
        first = program->next;
        cp_queue_release(&program->atoms.queue);
        cp_variants_release(program);
        cp_kernel_release(&program->store.keep);
        for (int selection = 0; selection < SELECTIONS; selection++)
            cp_buffer_release(runtime, &program->store.copies[selection]);
        cp_buffer_release(runtime, &program->variables);
        cp_buffer_release(runtime, &program->displacements);
        cp_buffer_release(runtime, &program->parts);
        cp_program_free(&program->analysis);
        void *const arrays[] = {
            program->globals,           program->node_values,      program->awaits_sum,
            program->store.derivatives, program->deferred.entries, program->deferred.inputs,
            program->deferred.is_due,   program->deferred.globals, program};
        for (size_t k = 0; k < COUNT_OF(arrays); k++)
            free(arrays[k]);
    }
}

cp_status cp_program_define_kinetic_energy(cp_program *program, const cp_instruction *sum, cp_error *error) {
    TRY(cp_program_analyse_kinetic_energy(&program->analysis, sum, error));
    double *values = realloc(program->node_values, (size_t)program->analysis.max_nodes * sizeof *values);
    if (values == NULL) {
        cp_instruction_free(&program->analysis.instructions[program->analysis.count]);
        return OUT_OF_MEMORY(error);
    }
    program->node_values = values;
    return CP_OK;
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
    program->atoms.runtime.error = error;
    *offset = variable * values_per_variable(program) * program->atoms.runtime.mixed_size;
    return CP_OK;
}

cp_status cp_program_set_variable(cp_program *program, int variable, const double *values, cp_error *error) {
    size_t offset;
    TRY(find_variable(program, variable, &offset, error));
    return cp_buffer_write_narrowed(&program->atoms.queue, &program->variables, offset,
                                    values_per_variable(program), program->atoms.runtime.mixed_size, values);
}

cp_status cp_program_get_variable(cp_program *program, int variable, double *values, cp_error *error) {
    size_t offset;
    TRY(find_variable(program, variable, &offset, error));
    return cp_buffer_read_mixed(&program->atoms.queue, &program->variables, offset,
                                values_per_variable(program), values);
}
