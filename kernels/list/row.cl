/* What a team holds while it works through one i cluster's row of the list. */

/* Each step of the pruning gives a lane several items at once, whose loads then overlap. */
#define ENTRIES_PER_LANE 2
#define CANDIDATES_PER_LANE 2
#define CLUSTERS_PER_TEAM (TEAM_SIZE / CLUSTER_SIZE)
#define CLUSTERS_PER_ROUND (CANDIDATES_PER_LANE * CLUSTERS_PER_TEAM)
/* Step 1 goes on until it has more clusters than this. Most of a liquid's rows then take one go. */
#define NEAR_ENOUGH 64
/* The groups' scan borrows this room, and needs more than the narrowest team does. */
#define NEAR_CAPACITY                                                                                        \
    (NEAR_ENOUGH + ENTRIES_PER_LANE * (TEAM_SIZE > 16 ? TEAM_SIZE : 16) + CLUSTERS_PER_ROUND)
#define WAITING_CAPACITY ((CANDIDATES_PER_LANE + 1) * TEAM_SIZE)

/* The bits of a code that leave out all the i atoms, and the last half of them. */
#define ALL_I_ATOMS (~INDEX_MASK)
#define TAIL_I_ATOMS (ALL_I_ATOMS << CLUSTER_SIZE / 2)

typedef struct {
    __global const real4 *positions, *shifts;
    __global const Bounds *bounds;
    __global const uint *entries;
    __global const ulong *masks;
    __global const int *rows;
#if RENEWS_SLOTS
    __global real4 *slots;
    __global const real *scalars;
#endif
    int atom_count;
    int2 region;    /* the clusters that this device lists */
    bool in_region; /* whether this launch takes the j clusters inside the region, or those outside */
    real cutoff, cutoff_squared;
} PairList;

typedef struct __attribute__((aligned(4 * sizeof(real)))) {
    real x, y, z; /* its shift */
    uint first_slot;
} NearCluster;

#define DECLARE_I_VALUES(term, column, joins, may_be_inert, has_derivatives) term##_First term[CLUSTER_SIZE];
#define DECLARE_MANY_BODY_I(term, first_sum) term##_First term[CLUSTER_SIZE];
typedef struct {
    real4 i_position[CLUSTER_SIZE];
    FOR_EACH_ROW_TERM(DECLARE_I_VALUES)
    FOR_EACH_MANY_BODY_TERM(DECLARE_MANY_BODY_I)
    Probes probes;
    real4 j_position[WAITING_CAPACITY];
    uint j_code[WAITING_CAPACITY]; /* the slot, under a bit for each i atom that it leaves out */
    NearCluster near[NEAR_CAPACITY];
    ulong near_masks[NEAR_CAPACITY];
} Workspace;

#define DECLARE_INERT_ATOMS(term, column, joins, may_be_inert, has_derivatives) uint term##_inert;
#define DECLARE_I_SUMS(term, first_sum) real term##_sums[CLUSTER_SIZE];
typedef struct {
    int cluster;
    Bounds bounds;
    Reach reach;
    uint uncharged; /* i atoms, as in a code */
    FOR_EACH_ROW_TERM(DECLARE_INERT_ATOMS)
    bool tail_has_terms; /* other than Coulomb's */
    int waiting;         /* j atoms in the workspace */
    real range;          /* the longest of the i atoms', for a term with a far form */
    real3 force[CLUSTER_SIZE];
    FOR_EACH_MANY_BODY_TERM(DECLARE_I_SUMS)
} Row;

INLINE real squared_gap_to(const Row *row, real4 position) {
    return squared_gap(position.xyz - row->bounds.centre.xyz, row->bounds.half_size.xyz);
}

INLINE uint i_atoms_where(Team team, bool holds) {
    return (uint)team_ballot(team, holds) << INDEX_BITS;
}

#define START_TERM(term, column, joins, may_be_inert, has_derivatives)                                       \
    const term##_First term = term##_first(physics, slot);                                                   \
    if (team.lane < CLUSTER_SIZE)                                                                            \
        work->term[i] = term;                                                                                \
    row->term##_inert = may_be_inert ? i_atoms_where(team, term##_presence(physics, slot) == 0) : 0;         \
    row->tail_has_terms |= (row->term##_inert & TAIL_I_ATOMS) != TAIL_I_ATOMS;

#define START_MANY_BODY(term, first_sum)                                                                     \
    const term##_First term = term##_first(physics, slot);                                                   \
    if (team.lane < CLUSTER_SIZE)                                                                            \
        work->term[i] = term;                                                                                \
    if (term##_HAS_FAR_FORM)                                                                                 \
        row->range = largest_of_cluster(team, term##_first_range(physics, term));

INLINE real largest_of_cluster(Team team, real value) {
    UNROLL for (int distance = 1; distance < CLUSTER_SIZE; distance *= 2) {
        value = fmax(value, team_exchange(team, value, distance));
    }
    return value;
}

INLINE Bounds bound_cluster(Team team, real3 position, real cutoff) {
    real3 low = position, high = position;
    UNROLL for (int distance = 1; distance < CLUSTER_SIZE; distance *= 2) {
        low = fmin(low, team_exchange3(team, low, distance));
        high = fmax(high, team_exchange3(team, high, distance));
    }
    return bounds_between(low, high, cutoff_to_pad(cutoff));
}

INLINE void start_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                      Row *row) {
    const int i = team.lane % CLUSTER_SIZE, slot = row->cluster * CLUSTER_SIZE + i;
    const real4 position = list->positions[RENEWS_SLOTS ? min(slot, list->atom_count - 1) : slot];
    row->bounds = RENEWS_SLOTS ? bound_cluster(team, position.xyz, list->cutoff) : list->bounds[row->cluster];
    row->reach = reach_of(row->bounds, list->cutoff);
    FOR_EACH_ROW_TERM(START_TERM)
    FOR_EACH_MANY_BODY_TERM(START_MANY_BODY)
    if (team.lane < CLUSTER_SIZE) {
        work->i_position[i] = position;
        if (HAS_LIST)
            set_probe(&work->probes, i, row->reach, position.xyz);
    }
    row->uncharged = HAS_COULOMB ? i_atoms_where(team, position.w == 0) : 0;
}
