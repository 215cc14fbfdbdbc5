/* How a work-group judges coupled constraints. */

/* A patch aims this far below the tolerance, so that two pieces still meet it at their seam. */
#define AIM REAL(0.25)
/* What is left of a length's miss makes the energy drift, in proportion. At AIM it would match OpenMM's.
 * Rounding or redundant constraints may put this out of reach, so it gets one more round at most. */
#define FINE_AIM REAL(0.0625)
#define SUM_PARTS 8

typedef struct {
    real4 terms[PATCH_SIZE], parts[SUM_PARTS];
} SumSpace;

INLINE __global const PatchEntry *entries_of(const Step *step, Patch patch) {
    return TABLE(const PatchEntry, step, entries) + patch.first_entry;
}

/* Intel's compiler aborts unless a barrier's flags are written out. */
INLINE void barrier_for(cl_mem_fence_flags fence) {
    if (fence & CLK_GLOBAL_MEM_FENCE)
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

/* Every work-item gets the four sums. Two barriers, where a tree would take eight. */
INLINE real4 patch_sum(real4 term, __local SumSpace *space, cl_mem_fence_flags fence) {
    const int item = (int)get_local_id(0);
    space->terms[item] = term;
    barrier_for(fence);
    if (item < 4 * SUM_PARTS) {
        real part = 0;
        UNROLL for (int k = 0; k < PATCH_SIZE / SUM_PARTS; k++) {
            part += ((__local const real *)space->terms)[item + 4 * SUM_PARTS * k];
        }
        ((__local real *)space->parts)[item] = part;
    }
    barrier_for(fence);
    real4 sum = 0;
    UNROLL for (int k = 0; k < SUM_PARTS; k++) {
        sum += space->parts[k];
    }
    return sum;
}

typedef struct {
    real along_span; /* the change of head minus tail that would mend it, dotted with the span */
    real excess;     /* the miss over what is allowed */
    bool is_broken;
} Miss;

/* `span` has the constraint's length in w. No tolerance is tighter than the rounding of the values. */
INLINE Miss find_miss(const StepWork *work, bool on_lengths, mixed4 span, mixed3 tail, mixed3 head) {
    const mixed3 change = head - tail, now = span.xyz + change;
    const real length = (real)span.w;
    const real size = largest_magnitude(convert_real3(tail)) + largest_magnitude(convert_real3(head));
    const real rounding = 16 * (real)MIXED_EPSILON * (size + (on_lengths ? length : 0));
    const real tolerance = (real)(on_lengths ? work->length_tolerance : work->rate_tolerance);
    const real miss =
        (real)(on_lengths ? (span.w * span.w - inner(now, now)) * 0.5F : -inner(span.xyz, change));
    /* A constraint that has turned feels less of an impulse. The limit keeps a wild one's correction small.
     */
    const real3 before = convert_real3(span.xyz);
    const real felt =
        on_lengths ? fmax(dot(before, convert_real3(now)) / dot(before, before), REAL(0.25)) : 1;
    const real excess = fabs(miss) / (length * fmax(tolerance * length, rounding));
    return (Miss){miss / felt, excess,
                  on_lengths && excess > 1 && fabs(miss) > BROKEN_MISS * length * length};
}

/* A sum of these tells of the worst miss: it is 0 if all meet the aim, under 1 if all are within AIM, and
 * infinite if one is broken. */
INLINE real grade_of(Miss miss, real aim) {
    return miss.is_broken ? (real)INFINITY : miss.excess > AIM ? 1 : miss.excess > aim ? REAL(1e-20) : 0;
}

/* Whether the pieces of a network agree, each having solved its own surroundings. */
INLINE bool seams_hold(const Step *step, Network network, __local SumSpace *sums) {
    __global const Outcome *outcomes = TABLE(const Outcome, step, outcomes);
    real broken = 0;
    for (int k = (int)get_local_id(0); k < network.seam_count; k += PATCH_SIZE) {
        const Ends ends = TABLE(const Ends, step, ends)[network.first_seam + k];
        __global const Outcome *tail = outcomes + ends.tail, *head = outcomes + ends.head;
        const mixed4 span = (mixed4)(head->position.xyz - tail->position.xyz,
                                     TABLE(const mixed, step, lengths)[network.first_seam + k]);
        broken += find_miss(&step->work, SOLVES_LENGTHS, span, tail->value.xyz, head->value.xyz).excess > 1;
    }
    return patch_sum((real4)broken, sums, CLK_LOCAL_MEM_FENCE).x == 0;
}
