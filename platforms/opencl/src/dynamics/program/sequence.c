#include "dynamics/program/sequence.h"

#include "dynamics/sites/launches.h"

/* What the text so far has taken or needs. */
typedef struct {
    Text text;
    int stage, uniforms, forces, draws, sums;
    int length_solves, velocity_solves;
    bool stores_positions, stores_velocities;
} Writer;

static void write_operand(Writer *writer, int operand, Displacement displacement, int force_terms) {
    Text *text = &writer->text;
    if (operand == CP_POSITION)
        cp_text_add(text,
                    displacement.is_read ? "displaced_position(atom), " : "widen(atom->position.xyz), ");
    else if (operand == CP_VELOCITY)
        cp_text_add(text, "widen(atom->velocity.xyz), ");
    else if (operand == CP_FORCE)
        cp_text_add(text, "force_on(custom, atom, %d, %d), ", writer->forces, force_terms);
    else if (operand == CP_MASS)
        cp_text_add(text, "(wide3)((wide)atom->velocity.w), ");
    else if (operand == CP_GAUSSIANS)
        cp_text_add(text, "gaussians_for(custom, atom, %d), ", writer->draws);
    else
        cp_text_add(text, "widen(atom->variables[%d]), ", operand - CP_FIRST_VARIABLE);
}

static void write_computation(Writer *writer, const Computation *computation, int force_terms) {
    Text *text = &writer->text;
    cp_text_add(text, "{\nconst wide3 operands[] = {");
    for (int i = 0; i < computation->operand_count; i++)
        write_operand(writer, computation->operands[i], computation->displacement, force_terms);
    cp_text_add(text, "(wide3)0};\n");
    cp_text_add(text, "const wide3 value = ON_EACH_AXIS(formula%d, operands, custom->work.uniforms + %d);\n",
                computation->code, writer->uniforms);
    writer->uniforms += computation->uniform_count;
    writer->forces += force_terms;
    writer->draws += cp_computation_reads(computation, CP_GAUSSIANS);

    const int target = computation->target;
    if (computation->displacement.is_written)
        cp_text_add(text, "atom->displacement = convert_mixed3(value - widen(atom->position.xyz));");
    else if (target == CP_POSITION)
        cp_text_add(text, "atom->position.xyz = convert_mixed3(value);");
    else if (target == CP_VELOCITY)
        cp_text_add(text, "atom->velocity.xyz = convert_mixed3(value);");
    else if (target != TO_SUM)
        cp_text_add(text, "atom->variables[%d] = convert_mixed3(value);", target - CP_FIRST_VARIABLE);
    else
        cp_text_add(text, "sums[%d] += is_present ? (mixed)(value.x + value.y + value.z) : 0;",
                    writer->sums++);
    cp_text_add(text, "\n}\n");
    writer->stores_positions |= target == CP_POSITION && !computation->displacement.is_written;
    writer->stores_velocities |= target == CP_VELOCITY;
}

static void write_stages(Writer *writer, const Sequence *sequence, const Program *program) {
    Text *text = &writer->text;
    cp_text_add(text, "INLINE void run_stage(const Custom *custom, int stage, Atom *atom, bool is_present, "
                      "mixed *sums) {\nif (atom->velocity.w == 0)\nreturn;\nif (stage == 0) {\n");
    for (int i = 0; i < sequence->length; i++) {
        const int code = sequence->codes[i];
        if (code >= 0) {
            write_computation(writer, program->instructions[code].computation, sequence->force_terms[i]);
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

static VariableUse find_use(const Sequence *sequence, const Program *program, int variable) {
    VariableUse use = {false, false};
    for (int i = 0; i < sequence->length && !use.is_stored; i++) {
        if (sequence->codes[i] < 0)
            continue;
        const Computation *computation = program->instructions[sequence->codes[i]].computation;
        use.is_loaded |= cp_computation_reads(computation, CP_FIRST_VARIABLE + variable);
        use.is_stored = computation->target == CP_FIRST_VARIABLE + variable;
    }
    return use;
}

static void write_variables(Text *text, const Sequence *sequence, const Program *program) {
    cp_text_add(text, "INLINE void load_variables(const Custom *custom, Atom *atom) {\n");
    for (int i = 0; i < program->variable_count; i++)
        if (find_use(sequence, program, i).is_loaded)
            cp_text_add(text, "atom->variables[%d] = vload3(0, variable_of(custom, atom, %d));\n", i, i);
    cp_text_add(text, "}\nINLINE void store_variables(const Custom *custom, const Atom *atom) {\n");
    for (int i = 0; i < program->variable_count; i++)
        if (find_use(sequence, program, i).is_stored)
            cp_text_add(text, "vstore3(atom->variables[%d], 0, variable_of(custom, atom, %d));\n", i, i);
    cp_text_add(text, "}\n");
}

static void write_formulas(Text *text, const Sequence *sequence, const Program *program) {
    for (int i = 0; i < sequence->length; i++) {
        bool is_new = sequence->codes[i] >= 0;
        for (int earlier = 0; earlier < i; earlier++)
            is_new &= sequence->codes[earlier] != sequence->codes[i];
        if (is_new)
            cp_text_add(
                text, "INLINE wide formula%d(const wide3 *operands, const wide *uniforms, int axis) {\n%s}\n",
                sequence->codes[i], program->instructions[sequence->codes[i]].computation->source.characters);
    }
}

cp_status cp_sequence_build(Runtime *runtime, const Sequence *sequence, const Program *program,
                            StepCounts counts, Kernel *kernel) {
    Writer writer = {0};
    write_formulas(&writer.text, sequence, program);
    write_variables(&writer.text, sequence, program);
    write_stages(&writer, sequence, program);
    const char *const sources[] = {
        cp_source_dynamics_positions, cp_source_constraints_tables,  cp_source_dynamics_schemes,
        cp_source_constraints_shapes, cp_source_dynamics_momentum,   SITE_SOURCES,
        cp_source_device_wide,        cp_source_program_custom_work, cp_source_program_custom_atom,
        writer.text.characters,       cp_source_program_custom};
    const Define defines[] = {{"SCHEME", SCHEME_VERLET} /* any that has a drift */,
                              {"STEP_GROUP_SIZE", SHAPE_GROUP_SIZE},
                              {"WIDE_IS_DOUBLE", runtime->device.has_double},
                              {"HAS_TRIANGLES", counts.triangles > 0},
                              {"SITE_KINDS", counts.site_kinds},
                              {"HAS_STARS", counts.stars > 0},
                              {"VARIABLE_COUNT", program->variable_count},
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
