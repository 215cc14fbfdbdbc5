/* Andersen's collisions, where no move takes them in. Like a move, it can remove the drift first, and leave
 * the momentum. */
KERNEL(STEP_GROUP_SIZE)
collide_atoms(StepWork work, int leaves_momentum, __global StepStatus *status, __global mixed4 *velocities,
              __global char *groups, __global const float4 *random, __global StateBlock *state) {
    __local MomentumSpace space;
    if (is_halted(state))
        return;
    const int atom = (int)get_global_id(0);
    const Step step = {.work = work, .status = status, .extra = groups, .random = random};
    long3 momentum = 0;
    if (atom < work.atom_count) {
        mixed4 velocity = velocities[atom];
        velocity.xyz -= load_drift(&step);
        collide(&step, atom, &velocity);
        velocities[atom] = velocity;
        momentum = momentum_of(&step, atom, velocity);
    }
    if (leaves_momentum)
        leave_momentum(status, work.momentum_slot, momentum, &space);
}
