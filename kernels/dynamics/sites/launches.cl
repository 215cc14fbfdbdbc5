/* The sites' own launches, for the bunches from `first_bunch` on. They serve where no move does the work. */
#define SITE_PARAMETERS                                                                                      \
    StepWork work, int first_bunch, __global StepStatus *status, __global real4 *positions,                  \
        __global real4 *corrections, __global long *forces, __global StateBlock *state

#define OWN_BUNCH bunch_of(&work, first_bunch + (int)get_group_id(0), status, positions, corrections, state)

KERNEL(SHAPE_GROUP_SIZE) place_sites(SITE_PARAMETERS) {
    const Bunch bunch = OWN_BUNCH;
    if (!is_halted(state))
        place_bunch(&bunch);
}

KERNEL(SHAPE_GROUP_SIZE) spread_site_forces(SITE_PARAMETERS) {
    const Bunch bunch = OWN_BUNCH;
    if (!is_halted(state))
        spread_bunch(&bunch, forces, work.force_stride);
}
