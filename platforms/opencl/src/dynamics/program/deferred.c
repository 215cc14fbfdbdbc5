#include "dynamics/program/state.h"
#include "formula/literal.h"

#include <string.h>

/* A program can go on adding to a deferred sum without ever reading a new derivative. */
enum { MAX_ENTRIES = 1024 };

struct DeferredEntry {
    const Instruction *instruction;
    PartMask parts; /* whose derivatives it adds up */
};

/* As it was when the entry was added. */
struct DeferredInput {
    double value;
    bool is_due;
};

bool cp_deferred_touches(const Deferred *deferred, const Instruction *instruction) {
    return deferred->count > 0 && (reads_any(instruction, deferred->is_due) ||
                                   (instruction->result >= 0 && deferred->is_due[instruction->result]));
}

static struct DeferredInput *inputs_of(const cp_program *program, int entry) {
    return program->deferred.inputs + (size_t)entry * program->analysis.max_inputs;
}

cp_status cp_deferred_add(cp_program *program, const Instruction *instruction, cp_error *error) {
    Deferred *deferred = &program->deferred;
    if (deferred->inputs == NULL)
        TRY(ALLOCATE_IN(&program->memory, error, deferred->inputs,
                        (size_t)MAX_ENTRIES * program->analysis.max_inputs));
    if (deferred->entries == NULL)
        TRY(ALLOCATE_IN(&program->memory, error, deferred->entries, MAX_ENTRIES));
    for (int i = 0; i < instruction->input_count; i++) {
        const int input = instruction->inputs[i];
        inputs_of(program, deferred->count)[i] =
            (struct DeferredInput){program->globals[input], deferred->is_due[input]};
    }
    deferred->entries[deferred->count++] =
        (struct DeferredEntry){instruction, parts_read_by(program, instruction)};
    deferred->is_due[instruction->result] = true;
    return deferred->count == MAX_ENTRIES ? cp_deferred_settle(program, error) : CP_OK;
}

cp_status cp_deferred_settle(cp_program *program, cp_error *error) {
    Deferred *deferred = &program->deferred;
    const int count = deferred->count;
    deferred->count = 0;
    memset(deferred->is_due, 0, (size_t)program->analysis.global_count * sizeof *deferred->is_due);
    for (int k = 0; k < count; k++) {
        const Instruction *own = deferred->entries[k].instruction;
        const struct DeferredInput *inputs = inputs_of(program, k);
        for (int i = 0; i < own->input_count; i++)
            deferred->globals[own->inputs[i]] =
                inputs[i].is_due ? program->globals[own->inputs[i]] : inputs[i].value;
        TRY(cp_store_read_derivatives(program, own, deferred->entries[k].parts, deferred->globals, error));
        program->globals[own->result] =
            cp_evaluate_literally(&own->sides[0], deferred->globals, program->node_values);
    }
    return CP_OK;
}
