/* A team is a work-group of TEAM_SIZE lanes that branch together. These primitives are the only way its lanes
 * exchange data: by PTX, by AMD's wave instructions, by sub-group operations, or through local memory and
 * barriers. Every lane must reach every call. */
#if TEAM_SIZE > 32
typedef ulong LaneMask;
#else
typedef uint LaneMask;
#endif

typedef struct {
    int lane;
    __local real *scratch;
} Team;

#if TEAM_FIXES_SUBGROUP_SIZE
#define TEAM_KERNEL __attribute__((intel_reqd_sub_group_size(TEAM_SIZE))) KERNEL(TEAM_SIZE)
#else
#define TEAM_KERNEL KERNEL(TEAM_SIZE)
#endif

#define DECLARE_TEAM(team)                                                                                   \
    __local real team##_scratch[TEAM_SIZE];                                                                  \
    const Team team = {(int)(get_local_id(0) % TEAM_SIZE), team##_scratch}

/* The work-groups of a joint launch are wider than a team. Warps can go their own ways. With barriers, which
 * only tests use there, the further work-items echo the team's lanes and add no forces. */
#define GROUP_TEAMS (IS_JOINT && TEAM_USES_PTX ? GROUP_SIZE / TEAM_SIZE : 1)

INLINE bool is_echo(void) {
    return IS_JOINT && !TEAM_USES_PTX && get_local_id(0) >= TEAM_SIZE;
}

#if TEAM_USES_PTX

INLINE bool team_has_its_size(void) {
    return true;
}

INLINE void team_sync(void) {
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

INLINE LaneMask team_ballot(Team team, bool vote) {
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(votes)
                     : "r"((uint)vote));
    return votes;
}

INLINE uint exchange_word(uint word, int distance) {
    uint result;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                     : "=r"(result)
                     : "r"(word), "r"(distance));
    return result;
}

INLINE real team_exchange(Team team, real value, int distance) {
#if REAL_IS_DOUBLE
    const uint2 words = as_uint2(value);
    return as_double((uint2)(exchange_word(words.x, distance), exchange_word(words.y, distance)));
#else
    return as_float(exchange_word(as_uint(value), distance));
#endif
}

#elif TEAM_USES_WAVE

INLINE LaneMask wave_ballot(bool vote) {
#if TEAM_SIZE == 64 && __has_builtin(__builtin_amdgcn_ballot_w64)
    return __builtin_amdgcn_ballot_w64(vote);
#elif TEAM_SIZE == 32 && __has_builtin(__builtin_amdgcn_ballot_w32)
    return __builtin_amdgcn_ballot_w32(vote);
#else
    enum { NOT_EQUAL = 33 }; /* LLVM's number for the comparison */
    return (LaneMask)__builtin_amdgcn_uicmp((uint)vote, 0, NOT_EQUAL);
#endif
}

INLINE bool team_has_its_size(void) {
    const uint lane = __builtin_amdgcn_mbcnt_hi(UINT_MAX, __builtin_amdgcn_mbcnt_lo(UINT_MAX, 0));
    return wave_ballot(lane == get_local_id(0)) == (LaneMask)ULONG_MAX;
}

/* barrier() would also wait for the global loads and atomics that are under way. */
INLINE void team_sync(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

INLINE LaneMask team_ballot(Team team, bool vote) {
    return wave_ballot(vote);
}

INLINE real team_exchange(Team team, real value, int distance) {
    const int address = (team.lane ^ distance) * (int)sizeof(int);
#if REAL_IS_DOUBLE
    const int2 words = as_int2(value);
    return as_double((int2)(__builtin_amdgcn_ds_bpermute(address, words.x),
                            __builtin_amdgcn_ds_bpermute(address, words.y)));
#else
    return as_float(__builtin_amdgcn_ds_bpermute(address, as_int(value)));
#endif
}

#elif TEAM_USES_SUBGROUPS

INLINE bool team_has_its_size(void) {
    return get_sub_group_size() == TEAM_SIZE && get_sub_group_local_id() == get_local_id(0);
}

INLINE void team_sync(void) {
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE LaneMask team_ballot(Team team, bool vote) {
    const uint4 votes = sub_group_ballot(vote);
    return (LaneMask)(upsample(votes.y, votes.x) & (ULONG_MAX >> (64 - TEAM_SIZE)));
}

INLINE real team_exchange(Team team, real value, int distance) {
    return sub_group_shuffle_xor(value, distance);
}

#else

INLINE bool team_has_its_size(void) {
    return true;
}

INLINE void team_sync(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE LaneMask team_ballot(Team team, bool vote) {
    team.scratch[team.lane] = vote ? 1 : 0;
    team_sync();
    LaneMask votes = 0;
    for (int lane = 0; lane < TEAM_SIZE; lane++)
        votes |= (LaneMask)(team.scratch[lane] != 0) << lane;
    team_sync();
    return votes;
}

INLINE real team_exchange(Team team, real value, int distance) {
    team.scratch[team.lane] = value;
    team_sync();
    const real result = team.scratch[team.lane ^ distance];
    team_sync();
    return result;
}

#endif

/* The value held by the lane whose number is this one's xor `distance`. */
INLINE real3 team_exchange3(Team team, real3 value, int distance) {
    real3 result;
    result.x = team_exchange(team, value.x, distance);
    result.y = team_exchange(team, value.y, distance);
    result.z = team_exchange(team, value.z, distance);
    return result;
}

#if IS_JOINT
/* The first lane's value, which the compiler then knows to be the same in all. */
INLINE int team_broadcast(Team team, int value) {
#if TEAM_USES_PTX
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value));
#else
    __local int *shared = (__local int *)team.scratch;
    if (get_local_id(0) == 0)
        *shared = value;
    team_sync();
    value = *shared;
#endif
    team_sync();
    return value;
}

INLINE int team_in_group(Team team) {
    return GROUP_TEAMS > 1 ? team_broadcast(team, (int)((uint)get_local_id(0) / TEAM_SIZE)) : 0;
}

/* A number that no other team gets. */
INLINE int team_draw(Team team, __global uint *counter) {
    return team_broadcast(team, team.lane == 0 && !is_echo() ? (int)atomic_inc(counter) : 0);
}
#endif

/* Gives the lanes that `keep` consecutive places from *count on, and advances *count past them. */
INLINE int team_append(Team team, bool keep, int *count) {
    const LaneMask votes = team_ballot(team, keep);
    const int place = *count + (int)popcount(votes & (((LaneMask)1 << team.lane) - 1));
    *count += (int)popcount(votes);
    return place;
}

INLINE int lowest_lane(LaneMask votes) {
    return (int)popcount((votes - 1) & ~votes);
}

/* False, with the flags raised, if the driver did not give the team its size. */
INLINE bool confirm_team(__global ulong *status) {
    if (team_has_its_size())
        return true;
    raise_status(status, STATUS_WRONG_WIDTH);
    raise_status(status, STATUS_HALT);
    return false;
}
