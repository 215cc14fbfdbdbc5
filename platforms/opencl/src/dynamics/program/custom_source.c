#include "dynamics/program/custom_source.h"

/* What the text so far has taken or needs. */
typedef struct {
    Text text;
    int stage, uniforms, forces, draws, sums;
    int length_solves, velocity_solves;
    bool stores_positions, stores_velocities;
} Writer;

static void write_operand(Writer *writer, cp_operand operand) {
    Text *text = &writer->text;
    switch (operand.kind) {
    case CP_OPERAND_POSITION:
        cp_text_add(text, "widen(atom->position.xyz), ");
        break;
    case CP_OPERAND_DISPLACED_POSITION:
        cp_text_add(text, "displaced_position(atom), ");
        break;
    case CP_OPERAND_VELOCITY:
        cp_text_add(text, "widen(atom->velocity.xyz), ");
        break;
    case CP_OPERAND_FORCE:
        cp_text_add(text, "force_on(custom, atom, %d), ", writer->forces);
        break;
    case CP_OPERAND_MASS:
        cp_text_add(text, "(wide3)((wide)atom->velocity.w), ");
        break;
    case CP_OPERAND_GAUSSIAN:
        cp_text_add(text, "gaussians_for(custom, atom, %d), ", writer->draws);
        break;
    case CP_OPERAND_VARIABLE:
        cp_text_add(text, "widen(atom->variables[%d]), ", operand.variable);
        break;
    }
}

static void write_computation(Writer *writer, const Computation *computation, int number) {
    Text *text = &writer->text;
    cp_text_add(text, "{\nconst wide3 operands[] = {");
    for (int i = 0; i < computation->operand_count; i++)
        write_operand(writer, computation->operands[i]);
    cp_text_add(text, "(wide3)0};\n");
    cp_text_add(text, "const wide3 value = ON_EACH_AXIS(formula%d, operands, custom->work.uniforms + %d);\n",
                number, writer->uniforms);
    writer->uniforms += computation->uniform_count;
    writer->forces += cp_computation_reads(computation, CP_OPERAND_FORCE);
    writer->draws += cp_computation_reads(computation, CP_OPERAND_GAUSSIAN);

    const cp_action action = computation->action;
    if (action == CP_SET_POSITION)
        cp_text_add(text, "atom->position.xyz = convert_mixed3(value);");
    else if (action == CP_SET_DISPLACED_POSITION)
        cp_text_add(text, "atom->displacement = convert_mixed3(value - widen(atom->position.xyz));");
    else if (action == CP_SET_VELOCITY)
        cp_text_add(text, "atom->velocity.xyz = convert_mixed3(value);");
    else if (action == CP_SET_VARIABLE)
        cp_text_add(text, "atom->variables[%d] = convert_mixed3(value);", computation->variable);
    else
        cp_text_add(text, "sums[%d] += is_present ? (mixed)(value.x + value.y + value.z) : 0;",
                    writer->sums++);
    cp_text_add(text, "\n}\n");
    writer->stores_positions |= action == CP_SET_POSITION;
    writer->stores_velocities |= action == CP_SET_VELOCITY;
}

static void write_stages(Writer *writer, const Sequence *sequence, const Computation *computations) {
    Text *text = &writer->text;
    cp_text_add(text, "INLINE void run_stage(const Custom *custom, int stage, Atom *atom, bool is_present, "
                      "mixed *sums) {\nif (atom->velocity.w == 0)\nreturn;\nif (stage == 0) {\n");
    for (int i = 0; i < sequence->length; i++) {
        const int code = sequence->codes[i];
        if (code >= 0) {
            write_computation(writer, &computations[code], code);
        } else if (code == SETTLE) {
            cp_text_add(text, "settle(atom);\n");
            writer->stores_positions = true;
        } else {
            int *solves = code == SOLVE_LENGTHS ? &writer->length_solves : &writer->velocity_solves;
            *solves |= 1 << writer->stage;
            writer->stores_velocities |= code == SOLVE_VELOCITIES;
            cp_text_add(text, "} else if (stage == %d) {\n", ++writer->stage);
        }
    }
    cp_text_add(text, "}\n}\n");
}

typedef struct {
    bool is_loaded, is_stored;
} VariableUse;

static VariableUse find_use(const Sequence *sequence, const Computation *computations, int variable) {
    VariableUse use = {false, false};
    for (int i = 0; i < sequence->length && !use.is_stored; i++) {
        if (sequence->codes[i] < 0)
            continue;
        const Computation *computation = &computations[sequence->codes[i]];
        for (int k = 0; k < computation->operand_count; k++)
            use.is_loaded |= computation->operands[k].kind == CP_OPERAND_VARIABLE &&
                             computation->operands[k].variable == variable;
        use.is_stored = computation->action == CP_SET_VARIABLE && computation->variable == variable;
    }
    return use;
}

static void write_variables(Text *text, const Sequence *sequence, const Computation *computations,
                            int count) {
    cp_text_add(text, "INLINE void load_variables(const Custom *custom, Atom *atom) {\n");
    for (int i = 0; i < count; i++)
        if (find_use(sequence, computations, i).is_loaded)
            cp_text_add(text, "atom->variables[%d] = vload3(0, variable_of(custom, atom, %d));\n", i, i);
    cp_text_add(text, "}\nINLINE void store_variables(const Custom *custom, const Atom *atom) {\n");
    for (int i = 0; i < count; i++)
        if (find_use(sequence, computations, i).is_stored)
            cp_text_add(text, "vstore3(atom->variables[%d], 0, variable_of(custom, atom, %d));\n", i, i);
    cp_text_add(text, "}\n");
}

static void write_formulas(Text *text, const Sequence *sequence, const Computation *computations) {
    for (int i = 0; i < sequence->length; i++) {
        bool is_new = sequence->codes[i] >= 0;
        for (int earlier = 0; earlier < i; earlier++)
            is_new &= sequence->codes[earlier] != sequence->codes[i];
        if (is_new)
            cp_text_add(text, "%s", computations[sequence->codes[i]].source.characters);
    }
}

cp_status cp_sequence_build(Runtime *runtime, const Sequence *sequence, const Computation *computations,
                            int variable_count, StepCounts counts, Kernel *kernel) {
    Writer writer = {0};
    write_formulas(&writer.text, sequence, computations);
    write_variables(&writer.text, sequence, computations, variable_count);
    write_stages(&writer, sequence, computations);
    const char *const sources[] = {cp_source_dynamics_positions,  cp_source_constraints_tables,
                                   cp_source_dynamics_schemes,    cp_source_constraints_shapes,
                                   cp_source_dynamics_momentum,   cp_source_program_wide,
                                   cp_source_program_custom_work, cp_source_program_custom_atom,
                                   writer.text.characters,        cp_source_program_custom};
    const Define defines[] = {{"SCHEME", SCHEME_VERLET} /* any that has a drift */,
                              {"STEP_GROUP_SIZE", PLAIN_GROUP_SIZE},
                              {"WIDE_IS_DOUBLE", runtime->device.has_double},
                              {"HAS_TRIANGLES", counts.triangles > 0},
                              {"HAS_STARS", counts.stars > 0},
                              {"VARIABLE_COUNT", variable_count},
                              {"SUM_COUNT", writer.sums},
                              {"STAGE_COUNT", writer.stage + 1},
                              {"LENGTH_SOLVES", writer.length_solves},
                              {"VELOCITY_SOLVES", writer.velocity_solves},
                              {"LOADS_DISPLACEMENTS", sequence->loads_displacements},
                              {"STORES_DISPLACEMENTS", sequence->stores_displacements},
                              {"STORES_POSITIONS", writer.stores_positions},
                              {"STORES_VELOCITIES", writer.stores_velocities}};
    const Export exports[] = {{"run_tasks", kernel}};
    cp_status status = cp_text_check(&writer.text, runtime->error);
    if (status == CP_OK)
        status = cp_build(runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
    cp_text_free(&writer.text);
    return status;
}
