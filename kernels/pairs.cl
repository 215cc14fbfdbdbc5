/* The pair kernel. One team takes one i cluster, and prunes its row of the outer list afresh in two steps:
 *   1. a lane for each entry keeps the j clusters whose present bounds are within the cutoff;
 *   2. a lane for each of their atoms keeps those within the cutoff of some i atom.
 * Whenever a team's worth of j atoms has gathered, each lane takes one against all the i atoms. The force on
 * j then needs no reduction, and that on i needs one per row. Nothing here is kept, so nothing goes stale. */

/* Room for a liquid's whole row in one go. */
#define NEAR_CAPACITY 128
#define CLUSTERS_PER_ROUND (TEAM_SIZE / CLUSTER_SIZE)

typedef struct {
    __global const real4 *positions, *lj, *shifts;
    __global const Bounds *bounds;
    __global const uint *entries;
    __global const uchar *masks;
    int atom_count;
    int2 region;    /* the clusters that this device lists */
    bool in_region; /* whether this launch takes the j clusters inside the region, or those outside */
} PairList;

typedef struct {
    real4 i_position[CLUSTER_SIZE], i_lj[CLUSTER_SIZE];
    real4 i_probe[CLUSTER_SIZE]; /* position from the cluster's centre, and its square */
    real4 j_position[2 * TEAM_SIZE];
    uint j_code[2 * TEAM_SIZE]; /* the slot, under a bit for each i atom that it interacts with */
    uint2 near[NEAR_CAPACITY];  /* a list entry and its place */
} Workspace;

typedef struct {
    int cluster;
    Bounds bounds;
    real reach_squared;
    uint real_atoms; /* a bit for each i atom that is not padding */
    bool tail_has_lj;
    int waiting; /* j atoms in the workspace */
    real3 force[CLUSTER_SIZE];
    Tally tally;
} Row;

typedef struct {
    ForceSums sums;
    bool wants_forces;
    __global const int *atom_of_slot;
    __global int2 *pairs; /* the rest serves RECORDS_PAIRS */
    __global ulong *pair_count;
    ulong pair_capacity;
} Output;

typedef struct {
    real4 position, lj;
    uint code;
    real3 force;
    real coulomb_energy, lj_energy;
} JAtom;

INLINE void record_pair(Output output, int slot_i, int slot_j) {
    const ulong place = atom_inc(output.pair_count);
    if (place < output.pair_capacity)
        output.pairs[place] = (int2)(output.atom_of_slot[slot_i], output.atom_of_slot[slot_j]);
}

INLINE void interact(const Physics *physics, __local const Workspace *work, Row *row, const int i, JAtom *j,
                     const bool with_lj, Output output) {
    const real4 position = work->i_position[i];
    const real3 separation = position.xyz - j->position.xyz;
    const Distance r = distance_from(squared_length(separation));
    const bool counts = (r.squared < physics->potential.cutoff_squared) & ((j->code >> INDEX_BITS >> i) & 1);
    const Term electric = coulomb(physics, position.w * j->position.w, r);
    real force = electric.force;
    j->coulomb_energy += counts ? electric.energy : 0;
    if (with_lj) {
        const Term lj = lennard_jones(physics, work->i_lj[i], j->lj, r);
        force += lj.force;
        j->lj_energy += counts ? lj.energy : 0;
    }
    force = counts ? force : 0;
    row->force[i] += force * separation;
    j->force -= force * separation;
    if (TALLY == TALLY_DETAILS)
        tally_virial(&row->tally, separation, force, 0);
    if (RECORDS_PAIRS && counts)
        record_pair(output, row->cluster * CLUSTER_SIZE + i, (int)(j->code & INDEX_MASK));
}

/* Takes up to a team's worth of the waiting j atoms. */
INLINE void interact_waiting(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                             Row *row, const bool is_full, Output output) {
    team_sync();
    const bool active = is_full || team.lane < row->waiting;
    row->waiting = is_full ? row->waiting - TEAM_SIZE : 0;
    const int place = active ? row->waiting + team.lane : 0;
    JAtom j = {work->j_position[place], (real4)0, active ? work->j_code[place] : 0, (real3)0, 0, 0};
    const int slot = (int)(j.code & INDEX_MASK);
    j.lj = list->lj[slot];

    UNROLL for (int i = 0; i < CLUSTER_SIZE / 2; i++) {
        interact(physics, work, row, i, &j, true, output);
    }
    if (row->tail_has_lj) {
        UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
            interact(physics, work, row, i, &j, true, output);
        }
    } else {
        UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
            interact(physics, work, row, i, &j, false, output);
        }
    }
    row->tally.column[COLUMN_COULOMB] += j.coulomb_energy;
    row->tally.column[COLUMN_LJ] += j.lj_energy;
    if (active && output.wants_forces)
        add_force(output.sums, slot, j.force);
    team_sync();
}

/* Step 1. Advances span->x, and returns how many clusters it left in work->near. */
INLINE int keep_near_clusters(Team team, const Physics *physics, const PairList *list,
                              __local Workspace *work, const Row *row, int2 *span) {
    int count = 0;
    uint next = list->entries[min(span->x + team.lane, span->y - 1)];
    for (; span->x < span->y && count <= NEAR_CAPACITY - TEAM_SIZE; span->x += TEAM_SIZE) {
        const int place = span->x + team.lane;
        const uint entry = next;
        next = list->entries[min(place + TEAM_SIZE, span->y - 1)];
        const int cluster = entry_cluster(entry);
        const Bounds other = list->bounds[cluster];
        const real3 separation =
            other.centre.xyz + list->shifts[entry_shift(entry)].xyz - row->bounds.centre.xyz;
        const real gap = squared_gap(separation, other.half_size.xyz + row->bounds.half_size.xyz);
        bool keep = (place < span->y) & (gap <= physics->potential.cutoff_squared);
        if (IS_SPLIT)
            keep &= (cluster >= list->region.x && cluster < list->region.y) == list->in_region;
        const int kept = team_append(team, keep, &count);
        if (keep)
            work->near[kept] = (uint2)(entry, (uint)place);
    }
    team_sync();
    return count;
}

typedef struct {
    real4 position, shift;
    uint slot, excluded;
} Candidate;

/* Only loads, so that a round's memory latency passes during the round before. */
INLINE Candidate load_candidate(Team team, const PairList *list, __local const Workspace *work, int first,
                                int near_count) {
    const int index = first + team.lane / CLUSTER_SIZE, j = team.lane % CLUSTER_SIZE;
    const uint2 near = work->near[min(index, near_count - 1)];
    const int slot = entry_cluster(near.x) * CLUSTER_SIZE + j;
    Candidate candidate = {list->positions[slot], list->shifts[entry_shift(near.x)], (uint)slot, 0};
    if (index >= near_count || slot >= list->atom_count)
        candidate.excluded = UCHAR_MAX;
    else if (near.x & ENTRY_HAS_EXCLUSIONS)
        candidate.excluded = list->masks[(size_t)near.y * CLUSTER_SIZE + j];
    return candidate;
}

/* Step 2. Expanding |i - j|^2 makes it four operations for each i atom; the reach allows for its rounding. */
INLINE void keep_if_near(Team team, __local Workspace *work, Row *row, Candidate candidate) {
    const real3 position = candidate.position.xyz + candidate.shift.xyz;
    const real3 doubled = 2 * row->bounds.centre.xyz - 2 * position;
    real nearest = INFINITY;
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        const real4 probe = work->i_probe[i];
        nearest =
            fmin(nearest, probe.x * doubled.x + (probe.y * doubled.y + (probe.z * doubled.z + probe.w)));
    }
    const uint partners = row->real_atoms & ~candidate.excluded;
    const bool keep =
        (partners != 0) & (nearest + REAL(0.25) * squared_length(doubled) <= row->reach_squared);
    const int place = team_append(team, keep, &row->waiting);
    if (keep) {
        work->j_position[place] = (real4)(position, candidate.position.w);
        work->j_code[place] = partners << INDEX_BITS | candidate.slot;
    }
}

INLINE void start_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                      Row *row) {
    row->bounds = list->bounds[row->cluster];
    const int i = team.lane % CLUSTER_SIZE, first_slot = row->cluster * CLUSTER_SIZE;
    const real4 position = list->positions[first_slot + i], lj = list->lj[first_slot + i];
    if (team.lane < CLUSTER_SIZE) {
        const real3 probe = position.xyz - row->bounds.centre.xyz;
        work->i_position[i] = position;
        work->i_lj[i] = lj;
        work->i_probe[i] = (real4)(probe, squared_length(probe));
    }
    const real cutoff_squared = physics->potential.cutoff_squared;
    row->reach_squared =
        cutoff_squared + 64 * REAL_EPSILON * (cutoff_squared + squared_length(row->bounds.half_size.xyz));
    row->real_atoms = (1U << min(CLUSTER_SIZE, list->atom_count - first_slot)) - 1;
    row->tail_has_lj = team_ballot(team, i >= CLUSTER_SIZE / 2 && lj.y != 0) != 0;
}

/* Each exchange halves the atoms that a lane holds, until lane l has the force on atom l % CLUSTER_SIZE. */
INLINE real3 reduce_i_forces(Team team, Row *row) {
    UNROLL for (int level = 2; level >= 0; level--) {
        const int distance = 1 << level;
        const bool upper = (team.lane & distance) != 0;
        UNROLL for (int i = 0; i < CLUSTER_SIZE / 2; i++) {
            if (i < distance) {
                const real3 low = row->force[i], high = row->force[i + distance];
                row->force[i] = (upper ? high : low) + team_exchange3(team, upper ? low : high, distance);
            }
        }
    }
    real3 force = row->force[0];
    UNROLL for (int distance = CLUSTER_SIZE; distance < TEAM_SIZE; distance *= 2) {
        force += team_exchange3(team, force, distance);
    }
    return force;
}

INLINE void evaluate_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                         Row *row, int2 span, Output output) {
    start_row(team, physics, list, work, row);
    while (span.x < span.y) {
        const int near_count = keep_near_clusters(team, physics, list, work, row, &span);
        if (near_count == 0)
            continue;
        Candidate next = load_candidate(team, list, work, 0, near_count);
        for (int first = 0; first < near_count; first += CLUSTERS_PER_ROUND) {
            const Candidate candidate = next;
            next = load_candidate(team, list, work, first + CLUSTERS_PER_ROUND, near_count);
            keep_if_near(team, work, row, candidate);
            if (row->waiting >= TEAM_SIZE)
                interact_waiting(team, physics, list, work, row, true, output);
        }
        team_sync();
    }
    if (row->waiting > 0)
        interact_waiting(team, physics, list, work, row, false, output);
    if (output.wants_forces) {
        const real3 force = reduce_i_forces(team, row);
        if (team.lane < CLUSTER_SIZE)
            add_force(output.sums, row->cluster * CLUSTER_SIZE + team.lane, force);
    }
}

INLINE int2 share_of(int2 span, int part, int parts) {
    const int length = (span.y - span.x + parts - 1) / parts;
    return min(span.x + (int2)(part, part + 1) * length, (int2)span.y);
}

/* The first teams take the exception tasks, which saves a launch and hides their long chains of loads. */
TEAM_KERNEL
pairs(Potential potential, Fits fits, __global const real2 *restrict coulomb_table,
      __global const real4 *restrict type_table, int type_count, __global const real4 *restrict positions,
      __global const real4 *restrict lj, __global const real4 *restrict shifts,
      __global const Bounds *restrict bounds, __global const int2 *restrict rows,
      __global const uint *restrict entries, __global const uchar *restrict masks, int atom_count,
      int2 region, int in_region, int teams_per_row, __global const real4 *restrict host_positions,
      __global const real *restrict host_charges, __global const real4 *restrict host_lj,
      __global const int *restrict link_starts, __global const int2 *restrict links,
      __global const real4 *restrict exception_parameters, __global const int2 *restrict tasks,
      int task_count, Box box, int periodic_box, int periodic_exceptions, int feel_reaction_field,
      __global const int *restrict slot_of_atom, __global const int *restrict atom_of_slot,
      __global long *force_planes, int stride, int wants_forces, __global mixed *restrict tallies,
      int first_row, __global int2 *restrict recorded, __global ulong *restrict recorded_count,
      ulong recorded_capacity, ulong pass, __global const ulong *restrict status) {
    DECLARE_TEAM(team);
    __local Workspace work;
    __local mixed tally_scratch[TEAM_SIZE];
    if (status[STATUS_HALT] == pass)
        return;

    const Physics physics = {potential, fits, coulomb_table, type_table, type_count};
    const bool has_forces = TALLY == TALLY_NOTHING || (TALLY == TALLY_ENERGY && wants_forces);
    const Output output = {
        {force_planes, stride, pass}, has_forces, atom_of_slot, recorded, recorded_count, recorded_capacity};
    const int group = (int)get_group_id(0), exception_groups = (task_count + TEAM_SIZE - 1) / TEAM_SIZE;
    Row row = {region.x + (group - exception_groups) / teams_per_row};
    if (group >= exception_groups) {
        const PairList list = {positions, lj,         shifts, bounds,        entries,
                               masks,     atom_count, region, in_region != 0};
        const int2 span =
            share_of(rows[row.cluster], (group - exception_groups) % teams_per_row, teams_per_row);
        evaluate_row(team, &physics, &list, &work, &row, span, output);
    } else if (group * TEAM_SIZE + team.lane < task_count) {
        const Exceptions exceptions = {host_positions,
                                       host_charges,
                                       host_lj,
                                       link_starts,
                                       links,
                                       exception_parameters,
                                       box,
                                       periodic_box != 0,
                                       periodic_exceptions != 0,
                                       feel_reaction_field != 0};
        const int2 task = tasks[group * TEAM_SIZE + team.lane];
        const real3 force = exception_task_force(&physics, &exceptions, task, &row.tally);
        if (output.wants_forces)
            add_force(output.sums, slot_of_atom[task.x], force);
    }
    write_tally(&row.tally, TALLY, tallies, first_row + group, tally_scratch, TEAM_SIZE);
}
