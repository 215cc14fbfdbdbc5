/* A work-group spreads the forces on one bunch of sites to their parents, or places the bunch. */
#if SITE_KINDS

#define SITE_FORCE_SCALE REAL(0x1p32)

typedef struct {
    __global const Site *sites;
    __global const int *far_parents;
    __global const mixed *rules;
    __global const Box *box;
    __global real4 *positions, *corrections;
    int first, end, level_count;
} Bunch;

INLINE Bunch bunch_of(const StepWork *work, int bunch, __global StepStatus *status, __global real4 *positions,
                      __global real4 *corrections, __global StateBlock *state) {
    /* Volatile, so that these loads stay ahead of the test for a halt, and take no time of their own. */
    __global const volatile int *starts = SECTION(const int, status, work->sections.bunch_starts);
    return (Bunch){SECTION(const Site, status, work->sections.sites),
                   SECTION(const int, status, work->sections.far_parents),
                   SECTION(const mixed, status, work->sections.site_rules),
                   &state->box,
                   positions,
                   corrections,
                   starts[bunch],
                   starts[bunch + 1],
                   work->counts.site_levels};
}

#define FOR_OWN_SITES(index, bunch)                                                                          \
    for (int index = (bunch).first + (int)get_local_id(0); index < (bunch).end;                              \
         index += (int)get_local_size(0))

INLINE SiteRule rule_of(const Bunch *bunch, const Site *site) {
    return (SiteRule){site->kind, bunch->rules + site->rule, bunch->box};
}

INLINE int far_parent_of(const Bunch *bunch, const Site *site, int k) {
    return bunch->far_parents[site->first_far_parent + k - NEAR_PARENTS];
}

/* The three weighted sums of the parents' positions. */
typedef struct {
    mixed3 origin, first, second;
} ParentSums;

INLINE void add_parent(const Bunch *bunch, SiteRule rule, int k, int atom, ParentSums *sums) {
    const mixed3 weights = vload3(k, rule.numbers + RULE_WEIGHTS);
    const mixed3 position = load_position(bunch->positions, bunch->corrections, atom);
    sums->origin = fma((mixed3)weights.x, position, sums->origin);
    sums->first = fma((mixed3)weights.y, position, sums->first);
    sums->second = fma((mixed3)weights.z, position, sums->second);
}

INLINE ParentSums sum_parents(const Bunch *bunch, const Site *site) {
    ParentSums sums = {(mixed3)0, (mixed3)0, (mixed3)0};
    UNROLL for (int k = 0; k < NEAR_PARENTS; k++) {
        add_parent(bunch, rule_of(bunch, site), k, site->near_parents[k], &sums);
    }
    for (int k = NEAR_PARENTS; k < site->parent_count; k++)
        add_parent(bunch, rule_of(bunch, site), k, far_parent_of(bunch, site, k), &sums);
    return sums;
}

INLINE Axes axes_in(ParentSums sums) {
    return (Axes){convert_real3(sums.first), convert_real3(sums.second)};
}

INLINE void place_site(const Bunch *bunch, const Site *site) {
    const ParentSums sums = sum_parents(bunch, site);
    const real3 offset = offset_of_site(rule_of(bunch, site), axes_in(sums));
    store_position(bunch->positions, bunch->corrections, site->atom, sums.origin + convert_mixed3(offset));
}

/* The parents' positions must be written before the call's first barrier. */
INLINE void place_bunch(const Bunch *bunch) {
    for (int level = 0; level < bunch->level_count; level++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_OWN_SITES(i, *bunch) {
            const Site site = bunch->sites[i];
            if (site.level == level)
                place_site(bunch, &site);
        }
    }
}

INLINE void pull_parent(SiteRule rule, int k, real3 force, Axes pulls, __global long *sum, int stride) {
    const real3 share = combine(rule_vector(rule, RULE_WEIGHTS + 3 * k), force, pulls.first, pulls.second);
    const long3 scaled = convert_long3_sat_rte(share * SITE_FORCE_SCALE);
    add_long(sum, scaled.x);
    add_long(sum + stride, scaled.y);
    add_long(sum + 2 * stride, scaled.z);
}

INLINE void spread_site(const Bunch *bunch, const Site *site, __global long *forces, int stride) {
    __global const long *own = forces + site->atom;
    const real3 force = convert_real3((long3)(own[0], own[stride], own[2 * stride])) * (1 / SITE_FORCE_SCALE);
    const SiteRule rule = rule_of(bunch, site);
    const Axes pulls = pull_on_axes(rule, axes_in(sum_parents(bunch, site)), force);
    UNROLL for (int k = 0; k < NEAR_PARENTS; k++) {
        if (k < site->parent_count)
            pull_parent(rule, k, force, pulls, forces + site->near_parents[k], stride);
    }
    for (int k = NEAR_PARENTS; k < site->parent_count; k++)
        pull_parent(rule, k, force, pulls, forces + far_parent_of(bunch, site, k), stride);
}

/* A site keeps its own force, as in OpenMM. This ends with a barrier. */
INLINE void spread_bunch(const Bunch *bunch, __global long *forces, int stride) {
    for (int level = bunch->level_count - 1; level >= 0; level--) {
        FOR_OWN_SITES(i, *bunch) {
            const Site site = bunch->sites[i];
            if (site.level == level)
                spread_site(bunch, &site, forces, stride);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

#endif
