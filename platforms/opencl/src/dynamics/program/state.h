/* All that changes as a program runs, and what the files of its run do for one another. */
#ifndef CLUSTERPAIR_DYNAMICS_PROGRAM_STATE_H
#define CLUSTERPAIR_DYNAMICS_PROGRAM_STATE_H

#include "dynamics/program/force_plan.h"
#include "dynamics/program/sequence.h"
#include "dynamics/run.h"

/* The forces and the energy of each part, for as long as the positions and the parameters stay. */
typedef struct {
    Foresight foresight;
    bool knows_groups;
    /* Only the program's own moves end it, not the host's evaluations, so that those change no bit. */
    ForcePlan plan;
    PartMask has_forces, has_energy;
    double energies[PART_COUNT];
    double *derivatives; /* [PART_COUNT][parameter_count] */
    Buffer kept;         /* a row for each part whose forces are read */
    int in_buffer;       /* whose forces the host's buffer has, even if they are out of date */
    int asked;           /* whose derivatives the host is fetching */
    long long last_evaluation;
    Kernel keep;
} ForceStore;

/* Computations of globals that are put off, because they read a derivative that is still on the device, or
 * the result of another such. A running sum of derivatives then makes no step wait. */
typedef struct {
    struct DeferredEntry *entries;
    struct DeferredInput *inputs; /* max_inputs for each entry */
    int count;
    bool *is_due;    /* for each global */
    double *globals; /* as an entry sees them */
} Deferred;

/* The launch that is being gathered. */
typedef struct {
    Sequence sequence;
    CustomWork work;
    int parts[MAX_LAUNCH_FORCES], sums[MAX_SEQUENCE];
    int uniform_count, force_count, draw_count, sum_count;
    bool solves, places_sites, changes_displacements, clears_forces;
} Launch;

/* The device's work since the last flush, some of which may have been launched. */
typedef struct {
    Launch launch;
    bool removes_drift; /* first, in the next launch */
    bool has_work, has_sums, draws, outdates_forces, moves_sites;
} Pending;

struct cp_program {
    Pool memory;
    Program analysis;
    Run *run;
    cp_program_callbacks callbacks;
    double *globals, *node_values;
    bool *awaits_sum; /* for each global, until the next flush */
    double tolerance;
    ForceStore store;
    Deferred deferred;
    Pending pending;

    Variant *variants; /* by their sequences */
    Buffer variables, displacements, parts;
    bool holds_displacements; /* otherwise they are zero, whatever is in the buffer */
    bool has_removed_drift;   /* ever, so that it pays to leave the momentum for the next time */
    bool has_read_forces;     /* in this step, at the present positions */
    cl_mem random;
    int next_random;
};

static inline PartMask parts_read_by(const cp_program *program, const Instruction *instruction) {
    return cp_plan_parts(&program->store.plan, &program->store.foresight, instruction);
}

/* force_store.c */
void cp_store_set_groups(ForceStore *store, unsigned groups);
void cp_store_discard(ForceStore *store);
void cp_store_end_position(ForceStore *store);
/* Keeps a copy of the forces that it overwrites, if they hold. */
cp_status cp_store_evaluate(cp_program *program, int part, unsigned want, cp_error *error);
/* The row that now has the part's forces, or IN_HOST_BUFFER, which is also the place of NO_PART. */
int cp_store_locate(const ForceStore *store, int part);
double cp_store_energy(const cp_program *program, const Instruction *reader);
/* The first comes straight after an evaluation, and only the second waits. */
cp_status cp_store_ask_derivatives(cp_program *program, int part, cp_error *error);
cp_status cp_store_read_derivatives(cp_program *program, const Instruction *reader, PartMask parts,
                                    double *globals, cp_error *error);

/* deferred.c */
bool cp_deferred_touches(const Deferred *deferred, const Instruction *instruction);
cp_status cp_deferred_add(cp_program *program, const Instruction *instruction, cp_error *error);
/* Computes them all, in order. That must come before the store asks for new derivatives. */
cp_status cp_deferred_settle(cp_program *program, cp_error *error);

/* launcher.c. Work takes the globals as they are when it is added, and the forces from wherever they are when
 * it is launched. The kinetic energy takes those of the host's buffer. */
cp_status cp_pending_add(cp_program *program, const Instruction *instruction, cp_error *error);
/* The last launch prepares for what follows it. */
cp_status cp_pending_flush(cp_program *program, bool precedes_evaluation, cp_error *error);
void cp_pending_drop(cp_program *program);

#endif
