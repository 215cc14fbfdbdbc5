/* Interaction groups. A team takes one atom, and each lane one of its partners at a time. A few partners are
 * all tested. Among many, the near ones are found from the anchors in every pass, so there is no list to go
 * stale. */

/* A round may add a district's super-clusters to fewer than this many. */
#define SUPERS_ENOUGH 64

typedef struct {
    __local int *live_shifts; /* SHIFT_COUNT */
    __local int *supers;      /* SUPERS_ENOUGH + DISTRICT_SUPERS, each under its shift */
    __local int *clusters;    /* TEAM_SIZE, likewise */
} ScanRoom;

typedef struct {
    GroupJob job;
    int term, slot;
    __global const int *words;
    __global const real4 *positions;
    real3 position, force;
    real cutoff_squared;
} Visit;

INLINE bool is_excluded(const Visit *visit, int partner) {
    __global const int *excluded = visit->words + visit->job.exclusions;
    int low = 0, high = visit->job.exclusion_count;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (excluded[middle] < partner)
            low = middle + 1;
        else
            high = middle;
    }
    return low < visit->job.exclusion_count && excluded[low] == partner;
}

#define MEET_TERM(name, number, tally_column)                                                                \
    if (visit->term == number && name##_presence(physics, first) != 0 &&                                     \
        name##_presence(physics, second) != 0) {                                                             \
        own = name##_pair(physics, name##_first(physics, first), name##_second(physics, second), r,          \
                          derivatives);                                                                      \
        ADD_CUTOFF_STEP(name, own, name##_first(physics, first), name##_second(physics, second), r)          \
        output->tally.column[tally_column] += own.energy;                                                    \
    }

/* `separation` points from the partner to the job's atom. */
INLINE void meet(const Physics *physics, Visit *visit, int partner, int slot, real3 separation,
                 Output *output) {
    const real r_squared = padded_square(separation);
    if (!(r_squared < visit->cutoff_squared) ||
        (visit->job.role == ROLE_LOWER && partner <= visit->job.atom) || is_excluded(visit, partner))
        return;
    const bool is_second = visit->job.role == ROLE_SECOND;
    const int first = is_second ? slot : visit->slot, second = is_second ? visit->slot : slot;
    const Distance r = distance_from(r_squared);
    Interaction own = {0, 0};
    real derivatives[DERIVATIVE_ROOM] = {0};
    FOR_EACH_GROUP_TERM(MEET_TERM)
    FOR_EACH_DERIVATIVE(k) output->derivatives[k] += derivatives[k];
    if (TALLY == TALLY_DETAILS)
        tally_virial(&output->tally, separation, own.force, 0);
    visit->force += own.force * separation;
    if (own.force != 0)
        output_force(output, slot, -own.force * separation);
}

INLINE void meet_listed(Team team, const PairScalars *in, const Physics *physics, Visit *visit,
                        Output *output) {
    const GroupJob job = visit->job;
    __global const Box *box = box_in(visit->positions, in->sections.box);
    for (int k = job.share * TEAM_SIZE + team.lane; k < job.partner_count; k += job.share_count * TEAM_SIZE) {
        const int partner = visit->words[job.partners + k], slot = output->atom_of_slot[in->stride + partner];
        const real3 position = visit->positions[slot].xyz;
        const real3 image = in->periodic ? image_near(position, visit->position, *box) : position;
        meet(physics, visit, partner, slot, visit->position - image, output);
    }
}

INLINE void meet_clusters(Team team, Search search, const Physics *physics, Visit *visit,
                          __local const int *clusters, int count, Output *output) {
    for (int k = team.lane; k < count * CLUSTER_SIZE; k += TEAM_SIZE) {
        const uint entry = (uint)clusters[k / CLUSTER_SIZE];
        const int slot = entry_cluster(entry) * CLUSTER_SIZE + k % CLUSTER_SIZE,
                  partner = output->atom_of_slot[slot];
        const real3 image = visit->positions[slot].xyz + search.shifts[entry_shift(entry)].xyz;
        const uint word = (uint)visit->words[visit->job.partners + partner / 32];
        if (slot < search.atom_count && (word >> partner % 32) % 2 != 0)
            meet(physics, visit, partner, slot, visit->position - image, output);
    }
}

/* A job takes every share_count-th cluster, so that the shares are alike. */
INLINE void meet_supers(Team team, Search search, __global const Bounds *bounds, const Physics *physics,
                        Visit *visit, ScanRoom room, int count, Output *output) {
    const Bounds own = bounds_between(visit->position, visit->position, sqrt(visit->cutoff_squared));
    for (int first = 0; first < count * SUPER_CLUSTERS; first += TEAM_SIZE * visit->job.share_count) {
        const int place = first + team.lane * visit->job.share_count + visit->job.share;
        const uint super = (uint)room.supers[min(place / SUPER_CLUSTERS, count - 1)];
        const int cluster = entry_cluster(super) * SUPER_CLUSTERS + place % SUPER_CLUSTERS;
        const Bounds other = bounds[min(cluster, search.cluster_count - 1)];
        const real gap =
            squared_gap(other.centre.xyz + search.shifts[entry_shift(super)].xyz - own.centre.xyz,
                        other.half_size.xyz + own.half_size.xyz);
        const bool keep =
            place < count * SUPER_CLUSTERS && cluster < search.cluster_count && gap <= visit->cutoff_squared;
        int near_count = 0;
        const int near_place = team_append(team, keep, &near_count);
        if (keep)
            room.clusters[near_place] = (int)(super & ~INDEX_MASK) | cluster;
        team_sync();
        meet_clusters(team, search, physics, visit, room.clusters, near_count, output);
        team_sync();
    }
}

INLINE void keep_near_supers(Team team, Search search, int shift, int district, __local int *supers,
                             int *count) {
    const int end = min(super_count(search), (district + 1) * DISTRICT_SUPERS);
    for (int first = district * DISTRICT_SUPERS; first < end; first += TEAM_SIZE) {
        const int super = first + team.lane;
        const bool keep = super < end && is_near(search, search.super_anchors[super], shift);
        const int place = team_append(team, keep, count);
        if (keep)
            supers[place] = shift << INDEX_BITS | super;
    }
}

INLINE void meet_near(Team team, const PairScalars *in, const Physics *physics, Visit *visit, ScanRoom room,
                      Output *output) {
    const Search search = search_around(team, visit->positions, in->sections, in->atom_count, in->periodic,
                                        visit->position, visit->cutoff_squared, room.live_shifts);
    __global const Bounds *bounds = SECTION(const Bounds, visit->positions, in->sections.bounds);
    const int districts = district_count(search);
    const int images = search.live_count * districts;
    LaneMask near = 0; /* among the TEAM_SIZE images of districts before `next` */
    for (int next = 0, count = 0; near != 0 || next < images;) {
        if (near == 0) {
            const int image = next + team.lane;
            near = team_ballot(team,
                               image < images && is_near(search, search.district_anchors[image % districts],
                                                         search.live_shifts[image / districts]));
            next += TEAM_SIZE;
        } else {
            const int image = next - TEAM_SIZE + lowest_lane(near);
            near &= near - 1;
            keep_near_supers(team, search, search.live_shifts[image / districts], image % districts,
                             room.supers, &count);
        }
        if (count >= SUPERS_ENOUGH || (near == 0 && next >= images)) {
            team_sync();
            meet_supers(team, search, bounds, physics, visit, room, count, output);
            count = 0;
        }
    }
}

#define FIND_JOB(name, number, tally_column)                                                                 \
    if (job >= start) {                                                                                      \
        visit.term = number;                                                                                 \
        visit.cutoff_squared = name##_cutoff_squared(physics);                                               \
        word = in->first_group_words[number] + (job - start) * (int)(sizeof(GroupJob) / sizeof(int));        \
    }                                                                                                        \
    start = in->group_job_ends[number];

INLINE void take_group_job(Team team, const PairScalars *in, const Physics *physics,
                           __global const real4 *slots, __global const int *words, ScanRoom room, int job,
                           Output *output) {
    Visit visit = {.words = words, .positions = slots};
    int start = 0, word = 0;
    FOR_EACH_GROUP_TERM(FIND_JOB)
    visit.job = *(__global const GroupJob *)(words + word);
    visit.slot = output->atom_of_slot[in->stride + visit.job.atom];
    visit.position = slots[visit.slot].xyz;
    if (visit.job.partner_count == PARTNERS_ARE_BITS)
        meet_near(team, in, physics, &visit, room, output);
    else
        meet_listed(team, in, physics, &visit, output);
    UNROLL for (int distance = 1; distance < TEAM_SIZE; distance *= 2) {
        visit.force += team_exchange3(team, visit.force, distance);
    }
    if (team.lane == 0)
        output_force(output, visit.slot, visit.force);
}
