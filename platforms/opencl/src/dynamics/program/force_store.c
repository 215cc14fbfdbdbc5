#include "dynamics/program/state.h"

#include <string.h>

static unsigned groups_of(const ForceStore *store, int selection) {
    return selection == 0 ? store->groups : 1U << (selection - 1);
}

int cp_store_select(const ForceStore *store, int group) {
    return groups_of(store, group + 1) == store->groups ? 0 : group + 1;
}

void cp_store_discard(ForceStore *store) {
    memset(store->has_forces, 0, sizeof store->has_forces);
    memset(store->has_energy, 0, sizeof store->has_energy);
}

/* Leaves zeros in their place, for the next evaluation. */
static cp_status keep_forces(cp_program *program, Buffer *copy, cp_error *error) {
    Coordinates *atoms = &program->run->atoms;
    Kernel *keep = &program->store.keep;
    const cp_buffers *buffers = buffers_of(program->run);
    const int count = 3 * buffers->force_stride;
    const Export exports[] = {{"keep_forces", keep}};
    atoms->runtime->error = error;
    if (keep->handle == NULL)
        TRY(cp_coordinates_build(atoms, cp_source_program_keep_forces, ITEMS(exports)));
    TRY(cp_buffer_reserve(atoms->runtime, copy, count * sizeof(cl_long)));
    TRY(LAUNCH(&atoms->runtime->queue, keep, groups_for(keep, count), AS_IS(count), MEMORY(buffers->forces),
               BUFFER(*copy)));
    program->run->has_cleared_forces |= cp_run_can_clear_forces_alone(program->run);
    return CP_OK;
}

cp_status cp_store_evaluate(cp_program *program, int selection, unsigned want, cp_error *error) {
    ForceStore *store = &program->store;
    const int overwritten = store->in_buffer;
    store->in_buffer = NO_SELECTION;
    if (overwritten != NO_SELECTION && store->has_forces[overwritten])
        TRY(keep_forces(program, &store->copies[overwritten], error));
    double energy;
    TRY(cp_simulation_evaluate(program->run, (cp_evaluation){want, groups_of(store, selection)}, &energy,
                               error));
    store->last_evaluation = program->run->moment.evaluation_count;
    if (want & CP_WANT_FORCES) {
        store->in_buffer = selection;
        store->has_forces[selection] = true;
    }
    if (want & CP_WANT_ENERGY) {
        store->energies[selection] = energy;
        store->has_energy[selection] = true;
    }
    return CP_OK;
}

static double *derivatives_of(const cp_program *program, int selection) {
    return program->store.derivatives + selection * program->analysis.parameter_count;
}

static cp_status collect_derivatives(cp_program *program, cp_error *error) {
    const int asked = program->store.asked;
    program->store.asked = NO_SELECTION;
    if (asked == NO_SELECTION)
        return CP_OK;
    const cp_status status = CALL_HOST(program, collect_derivatives, derivatives_of(program, asked), error);
    if (status != CP_OK)
        cp_store_discard(&program->store);
    return status;
}

cp_status cp_store_ask_derivatives(cp_program *program, int selection, cp_error *error) {
    TRY(collect_derivatives(program, error));
    TRY(CALL_HOST(program, ask_derivatives, error));
    program->store.asked = selection;
    return CP_OK;
}

cp_status cp_store_read_derivatives(cp_program *program, const Instruction *reader, int selection,
                                    double *globals, cp_error *error) {
    if (!reader->needs_derivatives)
        return CP_OK;
    if (program->store.asked == selection)
        TRY(collect_derivatives(program, error));
    for (int i = 0; i < reader->input_count; i++) {
        const int parameter = derived_parameter(&program->analysis, reader->inputs[i]);
        if (parameter >= 0)
            globals[reader->inputs[i]] = derivatives_of(program, selection)[parameter];
    }
    return CP_OK;
}
