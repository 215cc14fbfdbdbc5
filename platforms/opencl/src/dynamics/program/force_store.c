#include "dynamics/program/state.h"

void cp_store_discard(ForceStore *store) {
    store->has_forces = store->has_energy = 0;
}

void cp_store_end_position(ForceStore *store) {
    cp_store_discard(store);
    store->plan = (ForcePlan){0};
}

void cp_store_set_groups(ForceStore *store, unsigned groups) {
    if (store->knows_groups && store->foresight.groups == groups)
        return;
    cp_store_end_position(store);
    cp_foresight_set_groups(&store->foresight, groups);
    store->knows_groups = true;
}

static int row_of(const ForceStore *store, int part) {
    return count_parts(store->foresight.kept & (only(part) - 1));
}

int cp_store_locate(const ForceStore *store, int part) {
    return part == NO_PART || part == store->in_buffer ? IN_HOST_BUFFER : row_of(store, part);
}

/* Leaves zeros in their place, for the next evaluation. */
static cp_status keep_forces(cp_program *program, int part, cp_error *error) {
    Coordinates *atoms = &program->run->atoms;
    ForceStore *store = &program->store;
    const cp_buffers *buffers = buffers_of(program->run);
    const KeptRow row = {3 * buffers->force_stride, row_of(store, part)};
    const Export exports[] = {{"keep_forces", &store->keep}};
    atoms->runtime->error = error;
    if (store->keep.handle == NULL)
        TRY(cp_coordinates_build(atoms, cp_source_program_keep_forces, ITEMS(exports)));
    TRY(cp_buffer_reserve(atoms->runtime, &store->kept,
                          row.length * sizeof(cl_long) * count_parts(store->foresight.kept)));
    TRY(cp_simulation_complete_forces(program->run, error));
    TRY(LAUNCH_AHEAD(&atoms->runtime->queue, &store->keep, groups_for(&store->keep, row.length), AS_IS(row),
                     MEMORY(buffers->forces), BUFFER(store->kept),
                     BUFFER(program->run->solver.state->block)));
    program->run->has_cleared_forces |= cp_run_can_clear_forces_alone(program->run);
    return CP_OK;
}

cp_status cp_store_evaluate(cp_program *program, int part, unsigned want, cp_error *error) {
    ForceStore *store = &program->store;
    const int overwritten = store->in_buffer;
    store->in_buffer = NO_PART;
    if (overwritten != NO_PART && (store->has_forces & only(overwritten)))
        TRY(keep_forces(program, overwritten, error));
    double energy;
    TRY(cp_run_evaluate(program->run, (cp_evaluation){want, groups_of(&store->plan, &store->foresight, part)},
                        &energy, error));
    store->last_evaluation = program->run->moment.evaluation_count;
    if (want & CP_WANT_FORCES) {
        store->in_buffer = part;
        store->has_forces |= only(part);
    }
    if (want & CP_WANT_ENERGY) {
        store->energies[part] = energy;
        store->has_energy |= only(part);
    }
    return CP_OK;
}

static double add_up(PartMask parts, const double *values, size_t stride) {
    double sum = 0;
    for (; parts != 0; parts &= parts - 1)
        sum += values[lowest_part(parts) * stride];
    return sum;
}

double cp_store_energy(const cp_program *program, const Instruction *reader) {
    return add_up(parts_read_by(program, reader), program->store.energies, 1);
}

static cp_status collect_derivatives(cp_program *program, cp_error *error) {
    ForceStore *store = &program->store;
    const int asked = store->asked;
    store->asked = NO_PART;
    if (asked == NO_PART)
        return CP_OK;
    double *values = store->derivatives + asked * program->analysis.parameter_count;
    const cp_status status = CALL_HOST(program, collect_derivatives, values, error);
    if (status != CP_OK)
        cp_store_discard(store);
    return status;
}

cp_status cp_store_ask_derivatives(cp_program *program, int part, cp_error *error) {
    TRY(collect_derivatives(program, error));
    TRY(cp_queue_catch_up(queue_for(program->run->atoms.runtime, error)));
    TRY(CALL_HOST(program, ask_derivatives, error));
    program->store.asked = part;
    return CP_OK;
}

cp_status cp_store_read_derivatives(cp_program *program, const Instruction *reader, PartMask parts,
                                    double *globals, cp_error *error) {
    if (!reader->needs_derivatives)
        return CP_OK;
    const ForceStore *store = &program->store;
    if (store->asked != NO_PART && (parts & only(store->asked)))
        TRY(collect_derivatives(program, error));
    for (int i = 0; i < reader->input_count; i++) {
        const int parameter = derived_parameter(&program->analysis, reader->inputs[i]);
        if (parameter >= 0)
            globals[reader->inputs[i]] =
                add_up(parts, store->derivatives + parameter, program->analysis.parameter_count);
    }
    return CP_OK;
}
