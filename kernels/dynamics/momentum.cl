/* A work-group adds its atoms' momentum to the slot that the next launch reads. */
#define MOMENTUM_PARTS 8

typedef struct {
    long terms[3][STEP_GROUP_SIZE], parts[3][MOMENTUM_PARTS];
} MomentumSpace;

INLINE void leave_momentum(__global StepStatus *status, int slot, long3 momentum,
                           __local MomentumSpace *space) {
    const int item = (int)get_local_id(0), axis = item / MOMENTUM_PARTS, part = item % MOMENTUM_PARTS;
    space->terms[0][item] = momentum.x;
    space->terms[1][item] = momentum.y;
    space->terms[2][item] = momentum.z;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (axis < 3) {
        long sum = 0;
        UNROLL for (int k = 0; k < STEP_GROUP_SIZE; k += MOMENTUM_PARTS) {
            sum += space->terms[axis][part + k];
        }
        space->parts[axis][part] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < 3) {
        long sum = 0;
        UNROLL for (int k = 0; k < MOMENTUM_PARTS; k++) {
            sum += space->parts[item][k];
        }
        add_long((__global long *)&status->momentum[(slot + 1) % MOMENTUM_SLOTS][item], sum);
        if (get_group_id(0) == 0)
            status->momentum[(slot + 2) % MOMENTUM_SLOTS][item] = 0;
    }
}
