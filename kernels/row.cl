/* What a team holds while it works through one i cluster's row of the list. */

/* Each step of the pruning gives a lane several items at once, whose loads then overlap. */
#define ENTRIES_PER_LANE 2
#define CANDIDATES_PER_LANE 2
#define CLUSTERS_PER_TEAM (TEAM_SIZE / CLUSTER_SIZE)
#define CLUSTERS_PER_ROUND (CANDIDATES_PER_LANE * CLUSTERS_PER_TEAM)
/* Step 1 goes on until it has more clusters than this. Most of a liquid's rows then take one go. */
#define NEAR_ENOUGH 64
#define NEAR_CAPACITY (NEAR_ENOUGH + ENTRIES_PER_LANE * TEAM_SIZE + CLUSTERS_PER_ROUND)
#define WAITING_CAPACITY ((CANDIDATES_PER_LANE + 1) * TEAM_SIZE)

typedef struct {
    __global const real4 *positions, *lj, *shifts;
    __global const Bounds *bounds;
    __global const uint *entries;
    __global const ulong *masks;
    int2 region;    /* the clusters that this device lists */
    bool in_region; /* whether this launch takes the j clusters inside the region, or those outside */
} PairList;

typedef struct {
    real4 i_position[CLUSTER_SIZE], i_lj[CLUSTER_SIZE];
    Probes probes;
    real4 j_position[WAITING_CAPACITY];
    uint j_code[WAITING_CAPACITY]; /* the slot, under a bit for each i atom that it leaves out */
    uint near[NEAR_CAPACITY];      /* a cluster's first slot, under its shift */
    ulong near_masks[NEAR_CAPACITY];
} Workspace;

typedef struct {
    int cluster;
    Bounds bounds;
    Reach reach;
    bool tail_has_lj;
    int waiting; /* j atoms in the workspace */
    real3 force[CLUSTER_SIZE];
    Tally tally;
} Row;

INLINE void start_row(Team team, const Physics *physics, const PairList *list, __local Workspace *work,
                      Row *row) {
    row->bounds = list->bounds[row->cluster];
    row->reach = reach_of(row->bounds, physics->potential.cutoff);
    const int i = team.lane % CLUSTER_SIZE, slot = row->cluster * CLUSTER_SIZE + i;
    const real4 position = list->positions[slot], lj = list->lj[slot];
    if (team.lane < CLUSTER_SIZE) {
        work->i_position[i] = position;
        work->i_lj[i] = lj;
        set_probe(&work->probes, i, row->reach, position.xyz);
    }
    row->tail_has_lj = team_ballot(team, i >= CLUSTER_SIZE / 2 && lj.y != 0) != 0;
}
