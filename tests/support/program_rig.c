#include "program_rig.h"

#include "check.h"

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

program_rig *program_rig_open(step_rig *r, const molecules *m) {
    const cp_move move = step_rig_move(r, CP_VERLET);
    program_rig *p = test_alloc(1, sizeof *p);
    *p = (program_rig){
        r,
        simulation_rig_on(r, m),
        {.step_size = move.step_size, .tolerance = move.tolerance, .groups = ~0U, .drift_interval = 1}};
    p->host->setup.callbacks.evaluate = leave_forces;
    return p;
}

cp_status program_rig_start(program_rig *p, const cp_instruction *instructions, int count) {
    const cp_program_description description = {instructions, count, 0, PROGRAM_GLOBALS, 1, 0};
    const cp_status status = p->host->simulation == NULL ? simulation_rig_start(p->host) : CP_OK;
    return status == CP_OK ? SIMULATE(p->host, add_program, &description, NULL, &p->integrator.program)
                           : status;
}

cp_status program_rig_run(program_rig *p, int step_count) {
    return SIMULATE(p->host, run, &p->integrator, step_count);
}
