/* The buffers and the callbacks that a replica gives its simulation. */
#include "replicas/replica.h"

/* The energy's cells limit the work-groups that tally. These are enough beside those of the other replicas.
 */
enum { ENERGY_CELLS = 256, ATOM_ALIGNMENT = 32 };

static cp_status end_step(void *user, double step_size, UNUSED bool is_sound, UNUSED cp_error *error) {
    Replica *replica = user;
    replica->outcome.steps++;
    replica->outcome.time += step_size;
    replica->outcome.step_size = replica->integrator.step_size = step_size;
    cp_seat_end_step(replica->runtime.seat);
    return CP_OK;
}

static cp_status reserve_gaussians(void *user, int count, UNUSED int kept, cl_mem *random, int *first,
                                   cp_error *error) {
    Replica *replica = user;
    return cp_streams_reserve_gaussians(&replica->streams, replica->run, count, random, first, error);
}

static double draw_uniform(void *user) {
    return cp_streams_draw_uniform(&((Replica *)user)->streams);
}

static double peek_uniform(void *user) {
    return cp_streams_peek_uniform(&((Replica *)user)->streams);
}

/* The health marks a kind just before it warns of it. */
static void keep_warning(void *user, const char *text) {
    Replica *replica = user;
    for (int kind = 0; kind < WARNING_KINDS; kind++)
        if (replica->run->health.has_warned[kind] && replica->warnings[kind].message[0] == '\0')
            cp_set_message(&replica->warnings[kind], "%s", text);
}

static void draw_globals(void *user, double *uniform, double *gaussian) {
    cp_streams_draw_globals(&((Replica *)user)->streams, uniform, gaussian);
}

/* Only a load changes anything, and that forgets the forces. */
static bool has_changed(UNUSED void *user) {
    return false;
}

cp_program_callbacks cp_replica_program_callbacks(Replica *replica) {
    return (cp_program_callbacks){.user = replica, .draw = draw_globals, .has_changed = has_changed};
}

static cp_status lend(Runtime *runtime, size_t bytes, cl_mem *memory) {
    Buffer buffer = {0};
    TRY(cp_buffer_reserve_zeroed(&runtime->queue, &buffer, bytes));
    *memory = buffer.memory;
    return CP_OK;
}

static cp_status make_buffers(Runtime *runtime, cp_coordinates *atoms, cp_buffers *sums) {
    const int stride = divide_up(atoms->atom_count, ATOM_ALIGNMENT) * ATOM_ALIGNMENT;
    TRY(lend(runtime, 4 * runtime->real_size * stride, &atoms->positions));
    if (runtime->real_size != runtime->mixed_size)
        TRY(lend(runtime, 4 * runtime->real_size * stride, &atoms->corrections));
    TRY(lend(runtime, 4 * runtime->mixed_size * stride, &atoms->velocities));
    TRY(lend(runtime, sizeof(cl_int) * stride, &atoms->order));
    *sums = (cp_buffers){.positions = atoms->positions, .force_stride = stride, .energy_count = ENERGY_CELLS};
    TRY(lend(runtime, 3 * sizeof(cl_long) * stride, &sums->forces));
    return lend(runtime, runtime->mixed_size * ENERGY_CELLS, &sums->energies);
}

cp_status cp_replica_open(Replica *replica, const cp_host *seat, const Run *source, cp_error *error) {
    cp_setup setup = {.devices = seat,
                      .device_count = 1,
                      .coordinates.atom_count = source->atoms.buffers.atom_count,
                      .topology = source->topology,
                      .callbacks = {.user = replica,
                                    .end_step = end_step,
                                    .reserve_gaussians = reserve_gaussians,
                                    .draw_uniform = draw_uniform,
                                    .peek_uniform = peek_uniform,
                                    .warn = keep_warning},
                      .judges_trials = source->health.judges_trials};
    cp_buffers sums;
    TRY(cp_runtime_create(seat, CP_LANES_BARRIER, &replica->runtime, error));
    TRY(make_buffers(&replica->runtime, &setup.coordinates, &sums));
    TRY(cp_simulation_create(&setup, &replica->run, error));
    cp_simulation_set_buffers(replica->run, 0, &sums);
    return CP_OK;
}

void cp_replica_close(Replica *replica) {
    cp_simulation_destroy(replica->run);
    cp_runtime_release(&replica->runtime);
    *replica = (Replica){0};
}
