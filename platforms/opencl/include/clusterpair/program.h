/* An integrator as a program: instructions on each degree of freedom, sums of those, constraints, globals and
 * blocks. Globals and conditions are the CPU's. Consecutive work for the device shares a launch. */
#ifndef CLUSTERPAIR_PROGRAM_H
#define CLUSTERPAIR_PROGRAM_H

#include "clusterpair/expression.h"
#include "clusterpair/status.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The globals. After the parameters come as many derivatives of CP_ENERGY by them, then the program's own. */
enum { CP_STEP_SIZE, CP_ENERGY, CP_UNIFORM, CP_GAUSSIAN, CP_FIRST_PARAMETER };

/* The values for each degree of freedom. Atoms without mass take no part. */
enum { CP_POSITION, CP_VELOCITY, CP_FORCE, CP_MASS, CP_GAUSSIANS, CP_FIRST_VARIABLE };

enum { CP_FORCE_GROUPS = 32, CP_MAX_OPERANDS = 48, CP_MAX_GLOBALS = 48 }; /* the last two for the device */

typedef enum {
    CP_SET_GLOBAL,
    CP_SET_PER_DOF,
    CP_SUM, /* into a global */
    CP_CONSTRAIN_POSITIONS,
    CP_CONSTRAIN_VELOCITIES,
    CP_UPDATE_STATE, /* barostats, the removal of the drift, and the host's own */
    CP_IF,
    CP_WHILE,
    CP_END
} cp_action;

typedef enum { CP_EQUAL, CP_LESS, CP_GREATER, CP_NOT_EQUAL, CP_AT_MOST, CP_AT_LEAST } cp_comparison;

typedef struct {
    cp_action action;
    int target;
    /* One, or the two of a condition, without a pair or a table. The last node of each has its value. */
    cp_expression sides[2];
    cp_comparison comparison;
    const int *operands; /* the per-DOF values that CP_OP_FIRST stands for */
    int operand_count;
    int group; /* of the forces, the energy and its derivatives; -1 for all that the integrator takes */
} cp_instruction;

typedef struct {
    const cp_instruction *instructions;
    int instruction_count, parameter_count, global_count, variable_count;
    unsigned empty_groups; /* a bit for each that is known to have no force; it spares evaluations */
} cp_program_description;

/* What a program's host does for it. Any may be NULL, if the program has no use for it. */
typedef struct {
    void *user;
    /* Comes before every global and condition, whether or not that uses them. */
    void (*draw)(void *user, double *uniform, double *gaussian);
    /* The program has set the step size or a parameter. */
    cp_status (*share)(void *user, int global, double value, cp_error *error);
    /* Whether the host has changed positions, box or parameters since it was last asked. Without this, no
     * forces are kept from one run to the next. */
    bool (*has_changed)(void *user);
    /* The first follows an evaluation, and need not wait. The second gives one for each parameter. */
    cp_status (*ask_derivatives)(void *user, cp_error *error);
    cp_status (*collect_derivatives)(void *user, double *values, cp_error *error);
} cp_program_callbacks;

/* A program with its values, in one simulation: see cp_simulation_add_program. */
typedef struct cp_program cp_program;

/* Globals start at zero. These wait only if the global's value awaits a derivative. */
cp_status cp_program_set_global(cp_program *program, int global, double value, cp_error *error);
cp_status cp_program_get_global(cp_program *program, int global, double *value, cp_error *error);

/* Three values for each particle, which are undefined until they are set. Both wait for the device. */
cp_status cp_program_set_variable(cp_program *program, int variable, const double *values, cp_error *error);
cp_status cp_program_get_variable(cp_program *program, int variable, double *values, cp_error *error);

/* Once. It is a CP_SUM, whose forces are those of the last evaluation. */
cp_status cp_program_define_kinetic_energy(cp_program *program, const cp_instruction *sum, cp_error *error);
cp_status cp_program_kinetic_energy(cp_program *program, double step_size, double *energy, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
