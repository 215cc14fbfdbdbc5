/* Gathers a program's work for the device into launches. Small shapes are solved inside those. Coupled
 * constraints take the solver's own launches, between them. */
#include "dynamics/program/state.h"

#include <string.h>

_Static_assert(CP_FORCE_GROUPS <= MAX_LAUNCH_FORCES, "the parts of any one total must fit a launch");

/* Each sequence is compiled when it first comes. */
static cp_status find_kernel(cp_program *program, const Sequence *sequence, Kernel **kernel) {
    Runtime *runtime = program->run->atoms.runtime;
    TRY(cp_variant_find(&program->memory, &program->variants, sequence, sizeof *sequence, kernel,
                        runtime->error));
    if ((*kernel)->handle != NULL)
        return CP_OK;
    return cp_sequence_build(runtime, sequence, &program->analysis, program->run->solver.constants.counts,
                             *kernel);
}

static cp_status add_up_sums(cp_program *program, const Launch *launch, int groups) {
    double totals[MAX_SEQUENCE] = {0};
    TRY(cp_buffer_add_columns(&program->run->atoms.runtime->queue, program->parts.memory, groups,
                              launch->sum_count, totals));
    for (int sum = 0; sum < launch->sum_count; sum++)
        program->globals[launch->sums[sum]] = totals[sum];
    return CP_OK;
}

static cp_status enqueue(cp_program *program, Launch *launch, StepWork *loan) {
    Coordinates *atoms = &program->run->atoms;
    Runtime *runtime = atoms->runtime;
    Kernel *kernel = NULL;
    TRY(find_kernel(program, &launch->sequence, &kernel));
    const StepCounts counts = program->run->solver.constants.counts;
    const int groups = launch->solves
                           ? groups_for(kernel, counts.triangles) + groups_for(kernel, counts.stars) +
                                 groups_for(kernel, counts.loose_atoms)
                           : groups_for(kernel, atoms->buffers.atom_count);
    const bool displaces = launch->sequence.loads_displacements || launch->sequence.stores_displacements;
    if (displaces)
        TRY(cp_buffer_reserve(runtime, &program->displacements,
                              (size_t)atoms->buffers.atom_count * 4 * runtime->mixed_size));
    TRY(cp_buffer_reserve(runtime, &program->parts,
                          (size_t)groups * launch->sum_count * runtime->mixed_size));
    bool reads_kept = false;
    for (int term = 0; term < launch->force_count; term++) {
        launch->work.force_rows[term] = cp_store_locate(&program->store, launch->parts[term]);
        reads_kept |= launch->work.force_rows[term] != IN_HOST_BUFFER;
    }
    TRY(LAUNCH_AHEAD(
        &atoms->runtime->queue, kernel, groups, step_scalars(runtime, loan),
        runtime->device.has_double ? AS_IS(launch->work) : SCALARS(launch->work),
        BUFFER(program->run->solver.tables), POSITIONS(atoms), MEMORY(atoms->buffers.velocities),
        MEMORY_IF(displaces, program->displacements.memory),
        MEMORY_IF(launch->clears_forces, buffers_of(program->run)->forces),
        MEMORY_IF(launch->draw_count > 0, program->random), MEMORY(atoms->buffers.order),
        BUFFER(program->variables),
        MEMORY_IF(launch->force_count > 0 || loan->spreads_sites, buffers_of(program->run)->forces),
        MEMORY_IF(reads_kept, program->store.kept.memory),
        MEMORY_IF(launch->sum_count > 0, program->parts.memory), BUFFER(program->run->solver.state->block)));
    TRY(cp_step_note_launch(&program->run->solver, loan, launch->work.leaves_momentum));
    return launch->sum_count > 0 ? add_up_sums(program, launch, groups) : CP_OK;
}

static void start_launch(cp_program *program) {
    program->pending.launch = (Launch){.sequence.loads_displacements = program->holds_displacements};
    program->pending.removes_drift = false;
}

/* A launch that solves follows the plan's work-groups, so it leaves only the strays to launches of theirs. */
static cp_status enqueue_with_sites(cp_program *program, Launch *launch, StepWork *loan, cp_error *error) {
    Run *run = program->run;
    loan->places_sites = launch->places_sites;
    TRY(launch->solves ? cp_sites_hand_over(run, &loan->spreads_sites, error)
                       : cp_simulation_complete_forces(run, error));
    return enqueue(program, launch, loan);
}

static cp_status finish_launch(cp_program *program, cp_error *error) {
    Launch *launch = &program->pending.launch;
    const bool removes_drift = program->pending.removes_drift;
    launch->sequence.stores_displacements = launch->changes_displacements && program->holds_displacements;
    if (launch->sequence.length > 0 || launch->sequence.stores_displacements || removes_drift ||
        launch->clears_forces) {
        StepWork loan;
        TRY(cp_step_lend(&program->run->solver, program->tolerance, &loan, error));
        loan.keeps_broken_moves = program->analysis.can_reject_moves;
        loan.force_stride = buffers_of(program->run)->force_stride;
        if (removes_drift && !program->run->solver.knows_momentum)
            TRY(enqueue(program, &(Launch){.work.leaves_momentum = true}, &loan));
        loan.removes_drift = removes_drift;
        loan.clears_forces = launch->clears_forces;
        TRY(enqueue_with_sites(program, launch, &loan, error));
    }
    start_launch(program);
    return CP_OK;
}

static void append(Launch *launch, int code) {
    launch->sequence.codes[launch->sequence.length++] = code;
    launch->solves |= code == SOLVE_LENGTHS || code == SOLVE_VELOCITIES;
}

static void displace(cp_program *program) {
    program->pending.launch.changes_displacements = program->holds_displacements = true;
}

static cp_status add_constraint(cp_program *program, bool on_lengths, cp_error *error) {
    const StepCounts counts = program->run->solver.constants.counts;
    cp_step *solver = &program->run->solver;
    Launch *launch = &program->pending.launch;
    if (launch->sequence.length + 2 > MAX_SEQUENCE)
        TRY(finish_launch(program, error));
    program->pending.moves_sites |= on_lengths && program->run->topology.site_count > 0;
    if (counts.patches + counts.networks > 0) {
        const bool keeps_broken_moves = program->analysis.can_reject_moves;
        if (on_lengths && !program->holds_displacements)
            displace(program); /* which writes the zeros */
        TRY(finish_launch(program, error));
        TRY(on_lengths ? cp_step_constrain_displacements(solver, program->displacements.memory,
                                                         program->tolerance, keeps_broken_moves, error)
                       : cp_step_constrain_velocities(solver, program->tolerance, keeps_broken_moves, error));
    } else if (counts.triangles + counts.stars > 0) {
        append(launch, on_lengths ? SOLVE_LENGTHS : SOLVE_VELOCITIES);
    } else if (!program->holds_displacements) {
        return CP_OK;
    }
    if (on_lengths) {
        append(launch, SETTLE);
        program->holds_displacements = false;
    }
    return CP_OK;
}

static void add_forces(Launch *launch, PartMask parts, int count) {
    launch->sequence.force_terms[launch->sequence.length] = count;
    for (int k = 0; k < count; k++, parts &= parts - 1)
        launch->parts[launch->force_count++] = parts != 0 ? lowest_part(parts) : NO_PART;
}

static cp_status add_computation(cp_program *program, const Instruction *instruction, cp_error *error) {
    const Computation *computation = instruction->computation;
    const PartMask parts = parts_read_by(program, instruction);
    const int force_terms = cp_computation_reads(computation, CP_FORCE) ? larger(count_parts(parts), 1) : 0;
    const bool draws = cp_computation_reads(computation, CP_GAUSSIANS);
    Pending *pending = &program->pending;
    Launch *launch = &pending->launch;
    if (launch->sequence.length + 2 > MAX_SEQUENCE ||
        launch->uniform_count + computation->uniform_count > MAX_LAUNCH_UNIFORMS ||
        launch->force_count + force_terms > MAX_LAUNCH_FORCES ||
        launch->draw_count + draws > MAX_LAUNCH_DRAWS)
        TRY(finish_launch(program, error));
    add_forces(launch, parts, force_terms);
    append(launch, computation->code);
    cp_computation_find_uniforms(computation, program->globals, program->node_values,
                                 launch->work.uniforms + launch->uniform_count);
    launch->uniform_count += computation->uniform_count;
    if (draws) {
        launch->work.first_randoms[launch->draw_count++] = program->next_random;
        program->next_random += program->run->atoms.buffers.atom_count;
        pending->draws = true;
    }
    if (instruction->action == CP_SUM) {
        launch->sums[launch->sum_count++] = instruction->result;
        pending->has_sums = program->awaits_sum[instruction->result] = true;
    }
    if (computation->displacement.is_written)
        displace(program);
    return CP_OK;
}

cp_status cp_pending_add(cp_program *program, const Instruction *instruction, cp_error *error) {
    const Computation *computation = instruction->computation;
    Pending *pending = &program->pending;
    const bool sets_positions =
        computation != NULL && computation->target == CP_POSITION && !computation->displacement.is_written;
    /* A reservation may refill the host's buffer, and the sites belong where the constraints left the atoms.
     */
    if ((instruction->draws_to_reserve > 0 && pending->draws) || (sets_positions && pending->moves_sites))
        TRY(cp_pending_flush(program, false, error));
    if (instruction->draws_to_reserve > 0)
        TRY(cp_run_reserve_gaussians(program->run,
                                     instruction->draws_to_reserve * program->run->atoms.buffers.atom_count,
                                     &program->random, &program->next_random, error));
    pending->has_work = true;
    return computation != NULL
               ? add_computation(program, instruction, error)
               : add_constraint(program, instruction->action == CP_CONSTRAIN_POSITIONS, error);
}

void cp_pending_drop(cp_program *program) {
    if (program->pending.has_sums)
        memset(program->awaits_sum, 0, (size_t)program->analysis.global_count * sizeof *program->awaits_sum);
    program->pending = (Pending){.launch.sequence.loads_displacements = program->holds_displacements};
}

cp_status cp_pending_flush(cp_program *program, bool precedes_evaluation, cp_error *error) {
    Pending *pending = &program->pending;
    Run *run = program->run;
    if (!pending->has_work && !pending->removes_drift)
        return CP_OK;
    const bool clears = precedes_evaluation && cp_run_can_clear_forces_alone(run);
    const bool moves_sites = pending->moves_sites;
    const SiteChoice unplaced = pending->launch.solves ? STRAY_SITES : ALL_SITES;
    pending->launch.places_sites = moves_sites;
    pending->launch.clears_forces = clears;
    pending->launch.work.leaves_momentum = !precedes_evaluation && program->has_removed_drift;
    TRY(finish_launch(program, error));
    run->has_cleared_forces |= clears;
    cp_pending_drop(program);
    return moves_sites ? cp_sites_place(run, unplaced, error) : CP_OK;
}
