/* The halt of a run, and what the refresh hands on to the rest of its pass. */

/* A kernel that changes the state between evaluations then does nothing. The CPU will launch it again. */
INLINE bool is_halted(__global StateBlock *state) {
    return state->halt != 0;
}

/* The box of the pass that filled these slots. The state's own may change while other queues, or later
 * queries, still work on them. */
INLINE __global const Box *box_in(__global const real4 *slots, Offset place) {
    return SECTION(const Box, slots, place);
}

INLINE bool is_raised(__global const ulong *status, int flag) {
    return status[flag] == status[STATUS_PASS];
}

INLINE void raise_status(__global ulong *status, int flag) {
    raise_flag(status + flag, status[STATUS_PASS]);
}
