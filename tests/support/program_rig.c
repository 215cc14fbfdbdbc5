#include "program_rig.h"

#include "check.h"
#include "device.h"
#include "rig.h"

enum { ENERGY_CELLS = 256 };

const cp_node PER_DOF_FORMULAS[] = {
    [A] = {CP_OP_FIRST, .index = 0},     [B] = {CP_OP_FIRST, .index = 1},
    [C] = {CP_OP_FIRST, .index = 2},     [DT] = {CP_OP_GLOBAL, .index = CP_STEP_SIZE},
    [DT_B] = {CP_OP_MULTIPLY, {DT, B}},  [DRIFT] = {CP_OP_ADD, {A, DT_B}},
    [PUSH] = {CP_OP_DIVIDE, {DT_B, C}},  [KICK] = {CP_OP_ADD, {A, PUSH}},
    [CHANGE] = {CP_OP_SUBTRACT, {A, B}}, [RATE] = {CP_OP_DIVIDE, {CHANGE, DT}},
    [A_B] = {CP_OP_MULTIPLY, {A, B}},    [A_B_C] = {CP_OP_MULTIPLY, {A_B, C}}};

#define UNUSED __attribute__((unused))

static cp_status leave_forces(UNUSED void *user, UNUSED cp_evaluation evaluation, UNUSED double *energy,
                              UNUSED cp_error *error) {
    return CP_OK;
}

static cp_status give_normals(void *rig, UNUSED int count, cl_mem *random, int *first,
                              UNUSED cp_error *error) {
    const cp_move move = step_rig_move(rig, CP_LANGEVIN_MIDDLE);
    *random = move.random;
    *first = move.first_random;
    return CP_OK;
}

void program_rig_stop(void *opened) {
    program_rig *p = opened;
    driver_watch(&p->rig->driver);
    cp_simulation_destroy(p->simulation);
    p->simulation = NULL;
    step_rig_stop(p->rig);
}

program_rig *program_rig_open(step_rig *r, const molecules *m) {
    const cp_move move = step_rig_move(r, CP_VERLET);
    program_rig *p = test_alloc(1, sizeof *p);
    *p = (program_rig){
        .rig = r,
        .setup = {.devices = &r->host,
                  .device_count = 1,
                  .coordinates = r->atoms,
                  .topology = molecules_topology(m),
                  .callbacks = {.user = r, .evaluate = leave_forces, .reserve_gaussians = give_normals}},
        .buffers = {.positions = r->atoms.positions,
                    .forces = r->forces,
                    .energies = device_buffer(ENERGY_CELLS * sizeof(double)),
                    .force_stride = move.force_stride,
                    .energy_count = ENERGY_CELLS},
        .integrator = {
            .step_size = move.step_size, .tolerance = move.tolerance, .groups = ~0U, .drift_interval = 1}};
    test_defer(program_rig_stop, p);
    return p;
}

cp_status program_rig_start(program_rig *p, const cp_instruction *instructions, int count) {
    step_rig *r = p->rig;
    const cp_program_description description = {instructions, count, 0, PROGRAM_GLOBALS, 1};
    if (p->simulation == NULL) {
        const cp_status status = WATCHED(r, cp_simulation_create(&p->setup, &p->simulation, &r->error));
        if (status != CP_OK)
            return status;
        cp_simulation_set_buffers(p->simulation, 0, &p->buffers);
    }
    return WATCHED(r, cp_simulation_add_program(p->simulation, &description, &p->callbacks,
                                                &p->integrator.program, &r->error));
}

cp_status program_rig_run(program_rig *p, int step_count) {
    return WATCHED(p->rig, cp_simulation_run(p->simulation, &p->integrator, step_count, &p->rig->error));
}
