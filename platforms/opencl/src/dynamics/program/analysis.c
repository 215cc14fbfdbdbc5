#include "dynamics/program/analysis.h"

#include "formula/literal.h"
#include "model/check.h"

static bool moves(const cp_instruction *given) {
    return given->action == CP_SET_PER_DOF && given->target == CP_POSITION;
}

static bool reads(const Instruction *instruction, int operand) {
    return instruction->computation != NULL && cp_computation_reads(instruction->computation, operand);
}

static cp_status check(const Program *program, const cp_instruction *given, cp_error *error) {
    const int target = given->target, last_value = CP_FIRST_VARIABLE + program->variable_count - 1;
    REQUIRE((unsigned)given->action <= CP_END && (unsigned)given->comparison <= CP_AT_LEAST,
            "an instruction has an unknown action, %d, or comparison, %d", (int)given->action,
            (int)given->comparison);
    REQUIRE(is_within(given->group, -1, CP_FORCE_GROUPS - 1), "there is no force group %d", given->group);
    if (given->action == CP_SET_GLOBAL || given->action == CP_SUM)
        REQUIRE(target == CP_STEP_SIZE || (is_within(target, CP_FIRST_PARAMETER, program->global_count - 1) &&
                                           derived_parameter(program, target) < 0),
                "an instruction cannot set global %d", target);
    if (given->action == CP_SET_PER_DOF)
        REQUIRE(target == CP_POSITION || target == CP_VELOCITY ||
                    is_within(target, CP_FIRST_VARIABLE, last_value),
                "an instruction cannot set per-DOF value %d", target);
    const int limit = given->action == CP_SET_PER_DOF || given->action == CP_SUM ? CP_MAX_OPERANDS : 0;
    REQUIRE(is_within(given->operand_count, 0, limit) &&
                (given->operands != NULL || given->operand_count == 0),
            "an instruction may have up to %d operands, but it has %d, or they are NULL", limit,
            given->operand_count);
    for (int i = 0; i < given->operand_count; i++)
        REQUIRE(is_within(given->operands[i], 0, last_value), "there is no per-DOF value %d",
                given->operands[i]);
    return CP_OK;
}

static cp_status read_side(Program *program, const cp_instruction *given, int side, Instruction *own,
                           cp_error *error) {
    const cp_expression *expression = &given->sides[side];
    TRY(cp_expression_check(expression, given->operand_count, program->global_count, error));
    cp_node *nodes = NULL;
    TRY(ALLOCATE_IN(&program->memory, error, nodes, expression->node_count));
    own->sides[side] = (cp_expression){.node_count = expression->node_count, .nodes = nodes};
    int *inputs = cp_pool_resize(&program->memory, own->inputs,
                                 ((size_t)own->input_count + expression->node_count) * sizeof *inputs);
    if (inputs == NULL)
        return OUT_OF_MEMORY(error);
    own->inputs = inputs;
    for (int k = 0; k < expression->node_count; k++) {
        const cp_node node = nodes[k] = expression->nodes[k];
        REQUIRE(node.operation != CP_OP_SECOND && !is_of_pair(node.operation) && !gives_place(node.operation),
                "node %d needs a pair or a table, which a program does not have", k);
        if (node.operation != CP_OP_GLOBAL)
            continue;
        inputs[own->input_count++] = node.index;
        own->needs_energy |= node.index == CP_ENERGY;
        own->needs_derivatives |= derived_parameter(program, node.index) >= 0;
    }
    program->max_nodes = larger(program->max_nodes, expression->node_count);
    if (own->action == CP_SET_GLOBAL)
        program->max_inputs = larger(program->max_inputs, own->input_count);
    return CP_OK;
}

/* Computations that compile alike take the code of the first, so that they share kernels. */
static cp_status add_computation(Program *program, int index, const cp_instruction *given,
                                 Displacement displacement, cp_error *error) {
    Instruction *own = &program->instructions[index];
    TRY(ALLOCATE_IN(&program->memory, error, own->computation, 1));
    TRY(cp_computation_create(&program->memory, given, displacement, own->computation, error));
    int first = 0;
    while (program->instructions[first].computation == NULL ||
           !cp_computations_match(program->instructions[first].computation, own->computation))
        first++;
    own->computation->code = first;
    program->max_nodes = larger(program->max_nodes, own->computation->formula.count);
    return CP_OK;
}

static cp_status read_instruction(Program *program, int index, const cp_instruction *given,
                                  Displacement displacement, cp_error *error) {
    TRY(check(program, given, error));
    const cp_action action = given->action;
    const int result = action == CP_SET_GLOBAL || action == CP_SUM ? given->target : -1;
    const bool sets_parameter = is_within(result - CP_FIRST_PARAMETER, 0, program->parameter_count - 1);
    Instruction *own = &program->instructions[index];
    *own =
        (Instruction){.action = action,
                      .comparison = given->comparison,
                      .group = given->group,
                      .result = result,
                      .outdates_forces = sets_parameter || moves(given) || action == CP_CONSTRAIN_POSITIONS,
                      .is_shared = sets_parameter || result == CP_STEP_SIZE};
    for (int side = 0; side < (opens_block(action) ? 2 : action <= CP_SUM); side++)
        TRY(read_side(program, given, side, own, error));
    if (action == CP_SET_PER_DOF || action == CP_SUM)
        TRY(add_computation(program, index, given, displacement, error));
    own->needs_forces = reads(own, CP_FORCE);
    return CP_OK;
}

/* Constraints act along their directions before a move. So a move that a later instruction constrains is kept
 * apart from the position until then, as a displacement. */
static cp_status read_instructions(Program *program, const cp_instruction *given, bool has_constraints,
                                   cp_error *error) {
    int last_constraint = -1;
    for (int i = 0; has_constraints && i < program->count; i++)
        last_constraint = given[i].action == CP_CONSTRAIN_POSITIONS ? i : last_constraint;
    bool is_displaced = false;
    for (int i = 0; i < program->count; i++) {
        const Displacement displacement = {is_displaced, moves(&given[i]) && i < last_constraint};
        TRY(read_instruction(program, i, &given[i], displacement, error));
        is_displaced = (is_displaced || displacement.is_written) && given[i].action != CP_CONSTRAIN_POSITIONS;
    }
    return CP_OK;
}

static cp_status keep_given(Program *program, const cp_instruction *given, cp_error *error) {
    bool failed = false;
    program->given = cp_pool_copy(&program->memory, given, program->count, sizeof *given, &failed);
    for (int i = 0; !failed && i < program->count; i++) {
        cp_instruction *copy = &program->given[i];
        copy->sides[0] = program->instructions[i].sides[0];
        copy->sides[1] = program->instructions[i].sides[1];
        copy->operands =
            cp_pool_copy(&program->memory, copy->operands, copy->operand_count, sizeof(int), &failed);
    }
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static cp_status link_blocks(Program *program, cp_error *error) {
    Instruction *all = program->instructions;
    int open = -1, last_on_device = -1;
    for (int i = 0; i < program->count; i++) {
        all[i].block = open;
        if (is_within((int)all[i].action, CP_SET_PER_DOF, CP_CONSTRAIN_VELOCITIES)) {
            last_on_device = i;
        } else if (opens_block(all[i].action)) {
            open = i;
        } else if (all[i].action == CP_END) {
            REQUIRE(open >= 0, "instruction %d ends a block, but none is open", i);
            const int start = open;
            open = all[start].block;
            all[start].jump = i + 1;
            all[i].jump = all[start].action == CP_WHILE ? start : i + 1;
            all[start].ends_launch = all[i].ends_launch = last_on_device > start;
        }
    }
    REQUIRE(open < 0, "the block of instruction %d has no end", open);
    return CP_OK;
}

/* The forces alone bring the derivatives, for less than the energy. But where energies are computed anyway,
 * the derivatives go with them. */
static void settle_needs(Program *program) {
    bool reads_energy = false, restores_positions = false;
    for (int i = 0; i < program->count; i++) {
        const Instruction *own = &program->instructions[i];
        reads_energy |= own->needs_energy;
        program->needs_derivatives |= own->needs_derivatives;
        if (own->action == CP_SET_PER_DOF && own->computation->target == CP_POSITION)
            for (int k = 0; k < own->computation->operand_count; k++)
                restores_positions |= own->computation->operands[k] >= CP_FIRST_VARIABLE;
    }
    program->can_reject_moves = reads_energy && restores_positions;
    for (int i = program->count - 1, group = -1; i >= 0; i--) {
        Instruction *own = &program->instructions[i];
        *(reads_energy ? &own->needs_energy : &own->needs_forces) |= own->needs_derivatives;
        own->group = group = own->needs_forces || own->needs_energy ? own->group : group;
    }
}

/* The draws follow those of OpenMM, which reserves at once for the computations that follow one another,
 * unless the forces between them differ. */
static void group_draws(Program *program) {
    Instruction *first = NULL;
    for (int i = 0; i < program->count; i++) {
        Instruction *own = &program->instructions[i];
        if (i == 0 || own->action != CP_SET_PER_DOF || own[-1].action != CP_SET_PER_DOF ||
            own[-1].outdates_forces || own[-1].group != own->group)
            first = NULL;
        if (reads(own, CP_GAUSSIANS)) {
            first = first != NULL ? first : own;
            first->draws_to_reserve++;
        }
    }
}

cp_status cp_program_analyse(const cp_program_description *description, bool has_constraints,
                             Program *program, cp_error *error) {
    const cp_program_description d = *description;
    *program = (Program){.parameter_count = d.parameter_count,
                         .global_count = d.global_count,
                         .variable_count = d.variable_count,
                         .empty_groups = d.empty_groups};
    REQUIRE(is_within(d.instruction_count, 0, CP_MAX_NODES) &&
                (d.instructions != NULL || d.instruction_count == 0),
            "a program cannot have %d instructions, or they are NULL", d.instruction_count);
    REQUIRE(is_within(d.variable_count, 0, CP_MAX_NODES) && is_within(d.parameter_count, 0, CP_MAX_NODES) &&
                d.global_count >= CP_FIRST_PARAMETER + 2 * d.parameter_count,
            "a program cannot have %d variables, or %d parameters with %d globals", d.variable_count,
            d.parameter_count, d.global_count);
    TRY(ALLOCATE_IN(&program->memory, error, program->instructions, d.instruction_count + 1));
    program->count = d.instruction_count;
    TRY(read_instructions(program, d.instructions, has_constraints, error));
    TRY(keep_given(program, d.instructions, error));
    TRY(link_blocks(program, error));
    settle_needs(program);
    group_draws(program);
    return CP_OK;
}

static cp_status read_kinetic_energy(Program *program, const cp_instruction *sum, cp_error *error) {
    const Instruction *own = &program->instructions[program->count];
    TRY(read_instruction(program, program->count, sum, (Displacement){false, false}, error));
    REQUIRE(own->action == CP_SUM && !own->is_shared && !own->needs_energy && !own->needs_derivatives &&
                !reads(own, CP_GAUSSIANS),
            "the kinetic energy must be a sum into a global of the program's own, without energies or draws");
    return CP_OK;
}

cp_status cp_program_analyse_kinetic_energy(Program *program, const cp_instruction *sum, cp_error *error) {
    Instruction *own = &program->instructions[program->count];
    REQUIRE(own->computation == NULL, "the program has a kinetic energy already");
    const cp_status status = read_kinetic_energy(program, sum, error);
    if (status != CP_OK)
        *own = (Instruction){0};
    return status;
}

bool cp_condition_holds(const Instruction *condition, const double *globals, double *node_values) {
    const double a = cp_evaluate_literally(&condition->sides[0], globals, node_values),
                 b = cp_evaluate_literally(&condition->sides[1], globals, node_values);
    const bool verdicts[] = {[CP_EQUAL] = (a == b),     [CP_LESS] = (a < b),     [CP_GREATER] = (a > b),
                             [CP_NOT_EQUAL] = (a != b), [CP_AT_MOST] = (a <= b), [CP_AT_LEAST] = (a >= b)};
    return verdicts[condition->comparison];
}
