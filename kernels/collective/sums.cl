/* Sums over many atoms or terms, in a fixed order. A job's work-items each sum their share, the work-group
 * sums those into a row, and whoever needs the result later adds up the few rows. */

#define GATHERED_COUNT (HAS_RMSD ? MOMENT_COUNT : HAS_CENTROIDS ? 3 : 1)
#define SUM_COUNT (BONDED_DERIVATIVES < GATHERED_COUNT ? GATHERED_COUNT : 1 + BONDED_DERIVATIVES)

/* So many columns go through local memory at once, first to FAN_IN sums each. */
#define COLUMNS_AT_ONCE (SUM_COUNT < MOMENT_COUNT ? SUM_COUNT : MOMENT_COUNT)
#define FAN_IN 8

typedef struct {
    __global const char *tables;
    __global const Part *parts;
    __global const real4 *positions;
    __global Row *rows;
    __global const Box *box;
    __global long *forces; /* NULL if they are not wanted */
    int force_stride;
} Memory;

typedef struct {
    mixed by_item[COLUMNS_AT_ONCE][JOB_ITEMS], by_fan[COLUMNS_AT_ONCE][FAN_IN];
} Exchange;

/* Work-item k gets the work-group's total of values[k], if k < count. */
INLINE mixed total_of_group(const mixed *values, int count, __local Exchange *exchange) {
    const int item = (int)get_local_id(0);
    mixed fan = 0, total = 0;
    UNROLL for (int k = 0; k < COLUMNS_AT_ONCE; k++) {
        if (k < count)
            exchange->by_item[k][item] = values[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < count * FAN_IN) {
        UNROLL for (int k = 0; k < JOB_ITEMS; k += FAN_IN) fan +=
            exchange->by_item[item / FAN_IN][k + item % FAN_IN];
        exchange->by_fan[item / FAN_IN][item % FAN_IN] = fan;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < count) {
        UNROLL for (int k = 0; k < FAN_IN; k++) total += exchange->by_fan[item][k];
    }
    return total;
}

INLINE void total_rows(Memory memory, Range rows, int count, mixed *totals) {
    UNROLL for (int k = 0; k < MOMENT_COUNT; k++) {
        if (k < count)
            totals[k] = 0;
    }
    for (int row = rows.first; row < rows.end; row++) {
        UNROLL for (int k = 0; k < MOMENT_COUNT; k++) {
            if (k < count)
                totals[k] += memory.rows[row].sums[k];
        }
    }
}

/* One work-item's way through a range. */
typedef struct {
    int next, end, stride;
} Walk;

INLINE Walk share_of(const Job *job) {
    return (Walk){job->range.first + (int)get_local_id(0), job->range.end, JOB_ITEMS};
}

/* An atom of a centroid or an RMSD. Beyond the end of a walk its weights are zero. */
typedef struct {
    int atom;
    real3 position;
    real4 weights;
} Member;

INLINE void load_members(const Part *variable, Memory memory, Walk *walk, Member *members) {
    UNROLL for (int k = 0; k < MEMBERS_AT_ONCE; k++) {
        const int index = min(walk->next, walk->end - 1);
        const int atom = SECTION(const int, memory.tables, variable->atoms)[index];
        const real4 weights = SECTION(const real4, memory.tables, variable->weights)[index];
        members[k] = (Member){atom, memory.positions[atom].xyz, weights * (real)(index == walk->next)};
        walk->next += walk->stride;
    }
}

/* The position times each of the first count / 3 weights. */
INLINE void add_moments(const Part *variable, Memory memory, Walk walk, int count, mixed *sums) {
    while (walk.next < walk.end) {
        Member members[MEMBERS_AT_ONCE];
        load_members(variable, memory, &walk, members);
        UNROLL for (int k = 0; k < MEMBERS_AT_ONCE; k++) {
            const Member member = members[k];
            const mixed weights[] = {member.weights.x, member.weights.y, member.weights.z, member.weights.w};
            const mixed position[] = {member.position.x, member.position.y, member.position.z};
            UNROLL for (int moment = 0; moment < MOMENT_COUNT; moment++) {
                if (moment < count)
                    sums[moment] += weights[moment / 3] * position[moment % 3];
            }
        }
    }
}

INLINE void push(__global long *planes, int stride, real3 force) {
    add_to_planes(planes, stride, SATURATED(force, SATURATED_FORCE) * FINE_SCALE);
}

INLINE void push_atom(Memory memory, int atom, real3 force) {
    push(memory.forces + atom, memory.force_stride, force);
}

/* It gets the share that its first weight gives. */
INLINE void push_member(Memory memory, Member member, real3 force) {
    if (member.weights.x != 0)
        push_atom(memory, member.atom, member.weights.x * force);
}
