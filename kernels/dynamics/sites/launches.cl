/* The sites' own launches, for the batches from `first_batch` on. They serve where no move does the work. */
#define SITE_PARAMETERS                                                                                      \
    StepWork work, int first_batch, __global StepStatus *status, __global real4 *positions,                  \
        __global real4 *corrections, __global long *forces, __global StateBlock *states

#define OWN_BATCH batch_of(&work, first_batch + (int)get_group_id(0), status, positions, corrections, states)

KERNEL(SHAPE_GROUP_SIZE) place_sites(SITE_PARAMETERS) {
    const Batch batch = OWN_BATCH;
    if (!is_halted(states))
        place_batch(&batch);
}

KERNEL(SHAPE_GROUP_SIZE) spread_site_forces(SITE_PARAMETERS) {
    const Batch batch = OWN_BATCH;
    if (!is_halted(states))
        spread_batch(&batch, forces, work.force_stride);
}
