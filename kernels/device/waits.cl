/* Work-groups that wait for others of the same launch. OpenCL does not promise that those go on meanwhile, so
 * a wait is bounded, and all that uses it can also run as separate launches. */

/* Each is a round trip to memory, so this is many seconds. */
#ifndef MAX_POLLS
#define MAX_POLLS (TEAM_USES_PTX ? 1U << 26 : UINT_MAX)
#endif

#ifndef COUNTED /* a test makes it 0 */
#define COUNTED 1
#endif

#if TEAM_USES_PTX

/* Unlike a fence, this leaves the compute unit's cache to its other work-groups. */
INLINE void add_to_count(__global uint *count, int amount) {
    __asm__ volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(count), "r"(amount * COUNTED)
                     : "memory");
}

INLINE uint poll(__global uint *count) {
    uint value;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(count) : "memory");
    return value;
}

INLINE void see_counted_work(__global uint *count) {
    __asm__ volatile("{ .reg .u32 seen; ld.acquire.gpu.global.u32 seen, [%0]; }" ::"l"(count) : "memory");
}

#else /* on a CPU, for the tests */

INLINE void add_to_count(__global uint *count, int amount) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_add(count, amount * COUNTED);
}

INLINE uint poll(__global uint *count) {
    return *(volatile __global uint *)count;
}

INLINE void see_counted_work(__global uint *count) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

#endif

/* Whoever awaits the count then sees what this work-group has written. */
INLINE void report_group(__global uint *count) {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        add_to_count(count, 1);
}

/* Every work-item must call this. Once one wait has been given up, so are the others, and `stalled` is set
 * for all who await this work-group. */
INLINE void await_count(__global uint *count, int target, __global uint *stalled) {
    if (get_local_id(0) == 0) {
        for (uint polls = 1; poll(count) < (uint)target; polls++) {
            if (polls == MAX_POLLS || (polls % 1024 == 0 && poll(stalled) != 0)) {
                atomic_xchg(stalled, 1);
                break;
            }
        }
        see_counted_work(count);
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}
