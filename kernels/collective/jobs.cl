/* The jobs of the collective forces. The generated source comes before this, and lists its shapes in
 * FOR_EACH_TERM_SHAPE and FOR_EACH_FUNCTION_SHAPE. In an array of sums the derivatives follow the energy. */

INLINE bool is_rmsd(const Part *variable) {
    return HAS_RMSD && variable->shape == NO_INDEX;
}

INLINE mixed value_of(Part variable, Memory memory) {
    mixed total;
    if (is_rmsd(&variable))
        return rmsd_value(&variable, memory);
    total_rows(memory, variable.values, 1, &total);
    return total;
}

#define RUN_FUNCTION(number, formula, point_count)                                                           \
    case number: {                                                                                           \
        wide3 at[point_count], falls[point_count];                                                           \
        wide values[3 * point_count];                                                                        \
        UNROLL for (int k = 0; k < 3 * point_count; k++) {                                                   \
            values[k] = k < function.variable_count ? value_of(parts[first + k], memory) : 0;                \
        }                                                                                                    \
        UNROLL for (int k = 0; k < point_count; k++) {                                                       \
            at[k] = (wide3)(values[3 * k], values[3 * k + 1], values[3 * k + 2]);                            \
        }                                                                                                    \
        results[0] = formula(at, data, falls, results + 1);                                                  \
        UNROLL for (int k = 0; k < point_count; k++) {                                                       \
            const int axis = job->part - first - 3 * k;                                                      \
            slope = axis == 0 ? -falls[k].x : axis == 1 ? -falls[k].y : axis == 2 ? -falls[k].z : slope;     \
        }                                                                                                    \
        break;                                                                                               \
    }

/* Returns the slope by the job's variable. Every job and work-item finds it anew, which spares a launch. */
INLINE real run_function(const Job *job, Memory memory, mixed *results) {
    __global const Part *parts = memory.parts;
    if (job->function == NO_INDEX) {
        results[0] = value_of(parts[job->part], memory);
        return 1;
    }
    const Part function = parts[job->function];
    __attribute__((unused)) const int first = job->function - function.variable_count;
    __attribute__((unused)) const FunctionData data = {SECTION(const wide, memory.tables, function.uniforms),
                                                       SECTION(const wide, memory.tables, function.table)};
    wide slope = 0;
    switch (function.shape) { FOR_EACH_FUNCTION_SHAPE(RUN_FUNCTION) }
    return (real)slope;
}

INLINE real3 point_position(const Part *variable, Memory memory, int point) {
    return HAS_CENTROIDS && variable->centroids != 0 ? centroid_position(variable, memory, point)
                                                     : memory.positions[point].xyz;
}

/* A flat function must silence even a force that is infinite. */
INLINE void push_point(const Part *variable, Memory memory, int point, real slope, real3 force) {
    force = slope == 0 ? (real3)0 : slope * force;
    if (HAS_CENTROIDS && variable->centroids != 0)
        push_centroid(variable, memory, point, force);
    else
        push_atom(memory, point, force);
}

#define RUN_TERM(number, formula, point_count)                                                               \
    case number: {                                                                                           \
        __global const int *points =                                                                         \
            SECTION(const int, memory.tables, variable->points) + (size_t)term * point_count;                \
        real3 at[point_count], forces[point_count];                                                          \
        UNROLL for (int k = 0; k < point_count; k++) {                                                       \
            at[k] = point_position(variable, memory, points[k]);                                             \
        }                                                                                                    \
        sums[0] += formula(at, data, forces, sums + 1);                                                      \
        if (job->task == TASK_APPLY && memory.forces != 0) {                                                 \
            UNROLL for (int k = 0; k < point_count; k++) {                                                   \
                push_point(variable, memory, points[k], slope, forces[k]);                                   \
            }                                                                                                \
        }                                                                                                    \
        break;                                                                                               \
    }

INLINE void run_terms(const Job *job, const Part *variable, Memory memory, real slope, mixed *sums) {
    for (int term = share_of(job).next; term < job->range.end; term += JOB_ITEMS) {
        __attribute__((unused))
        const TermData data = {SECTION(const real, memory.tables, variable->parameters) +
                                   (size_t)term * variable->parameter_count,
                               SECTION(const real, memory.tables, variable->uniforms),
                               SECTION(const real, memory.tables, variable->table), memory.box};
        switch (variable->shape) { FOR_EACH_TERM_SHAPE(RUN_TERM) }
    }
}

/* Measures a variable, or applies it. The second leaves this work-item's share of the force's energy and
 * derivatives. */
INLINE void run_variable(BondedWork work, const Job *job, const Part *variable, Memory memory, mixed *sums) {
    const bool is_plain_sum = job->function == NO_INDEX && !is_rmsd(variable);
    const bool has_slope = job->task == TASK_APPLY && !is_plain_sum;
    mixed results[SUM_COUNT] = {0};
    const real slope = has_slope ? run_function(job, memory, results) : 1;
    if (is_rmsd(variable)) {
        if (!has_slope || work.wants_forces)
            compare_with_reference(job, variable, memory, slope, sums);
    } else if (!has_slope || work.wants_forces || work.derivative_stride > 0) {
        run_terms(job, variable, memory, slope, sums);
    }
    if (!has_slope)
        return;
    const bool adds_function = job->adds_function && get_local_id(0) == 0;
    UNROLL for (int k = 0; k <= BONDED_DERIVATIVES; k++) {
        sums[k] = (k == 0 || sums[k] == 0 ? 0 : slope * sums[k]) + (adds_function ? results[k] : 0);
    }
}

/* Returns how many of the sums are wanted. */
INLINE int run_job(BondedWork work, const Job *job, Memory memory, mixed *sums) {
    const Part variable = memory.parts[job->part];
    if ((HAS_CENTROIDS || HAS_RMSD) && job->task == TASK_GATHER) {
        if (is_rmsd(&variable)) {
            add_moments(&variable, memory, share_of(job), MOMENT_COUNT, sums);
            return MOMENT_COUNT;
        }
        add_moments(&variable, memory, share_of(job), 3, sums);
        if (get_local_id(0) < 3)
            memory.rows[job->row].force[get_local_id(0)] = 0;
        return 3;
    }
    if (HAS_CENTROIDS && job->task == TASK_SPREAD) {
        if (work.wants_forces)
            spread_centroid(job, &variable, memory);
        return 0;
    }
    run_variable(work, job, &variable, memory, sums);
    return job->task == TASK_MEASURE    ? 1 + is_rmsd(&variable)
           : work.derivative_stride > 0 ? 1 + BONDED_DERIVATIVES
                                        : work.wants_energy;
}

/* The chains are the launch's first pieces of work. Returns this work-group's next piece, counted from their
 * end. */
INLINE int run_chains(BondedWork work, Range heads, Memory memory, __global mixed *energy,
                      __global mixed *derivatives, __local Exchange *exchange) {
    __global const Job *jobs = (__global const Job *)memory.tables;
    const int item = (int)get_local_id(0);
    int head = heads.first + (int)get_group_id(0);
    for (int number = head; head < heads.end;) {
        const Job job = jobs[number];
        const int last_part = job.function != NO_INDEX ? job.function : job.part;
        const bool counts = (job.group_bit & work.groups) && !(BIT_OF(last_part) & work.omitted_collectives);
        mixed sums[SUM_COUNT] = {0};
        const int count = counts ? run_job(work, &job, memory, sums) : 0;
        UNROLL for (int first = 0; first < SUM_COUNT; first += COLUMNS_AT_ONCE) {
            const int columns = min(min(count, SUM_COUNT) - first, COLUMNS_AT_ONCE), column = first + item;
            const mixed total = total_of_group(sums + first, columns, exchange);
            if (item < columns && job.task != TASK_APPLY)
                memory.rows[job.row].sums[column] = total;
            else if (item < columns && column > 0)
                derivatives[column - 1] += total;
            else if (item < columns && work.wants_energy)
                *energy += total;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        const bool goes_on = counts && job.next != NO_INDEX;
        head += goes_on ? 0 : (int)get_num_groups(0);
        number = goes_on ? job.next : head;
    }
    return head - heads.end;
}
