/* A term visits a small centroid's atoms itself. A large one has jobs that gather its
 * position before the terms, and spread its force after them. */

INLINE Centroid centroid_of(const Part *variable, Memory memory, int point) {
    return SECTION(const Centroid, memory.tables, variable->centroids)[point];
}

INLINE bool has_rows(Centroid centroid) {
    return centroid.rows.first < centroid.rows.end;
}

INLINE Walk all_of(Centroid centroid) {
    return (Walk){centroid.members.first, centroid.members.end, 1};
}

INLINE real3 centroid_position(const Part *variable, Memory memory, int point) {
    const Centroid centroid = centroid_of(variable, memory, point);
    mixed sums[3];
    total_rows(memory, centroid.rows, 3, sums);
    if (!has_rows(centroid))
        add_moments(variable, memory, all_of(centroid), 3, sums);
    return (real3)(sums[0], sums[1], sums[2]);
}

INLINE void spread_force(const Part *variable, Memory memory, Walk walk, real3 force) {
    while (walk.next < walk.end) {
        Member members[MEMBERS_AT_ONCE];
        load_members(variable, memory, &walk, members);
        UNROLL for (int k = 0; k < MEMBERS_AT_ONCE; k++) push_member(memory, members[k], force);
    }
}

INLINE void push_centroid(const Part *variable, Memory memory, int point, real3 force) {
    const Centroid centroid = centroid_of(variable, memory, point);
    if (has_rows(centroid))
        push((__global long *)memory.rows[centroid.rows.first].force, 1, force);
    else
        spread_force(variable, memory, all_of(centroid), force);
}

INLINE void spread_centroid(const Job *job, const Part *variable, Memory memory) {
    __global volatile const long *sums = (__global long *)memory.rows[job->row].force;
    spread_force(variable, memory, share_of(job), (real3)(sums[0], sums[1], sums[2]) / FINE_SCALE);
}
