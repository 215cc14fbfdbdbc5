/* Changes and sums of the host's positions and velocities that would otherwise pass through the CPU. */

KERNEL(GROUP_SIZE)
place_positions(AtomRange range, __global const mixed *restrict values, __global const int *restrict order,
                __global real4 *restrict positions, __global real4 *restrict corrections) {
    const int atom = (int)get_global_id(0);
    if (atom < range.atom_count)
        store_position(positions, corrections, atom, vload3(order[atom], values));
}

KERNEL(GROUP_SIZE)
list_positions(AtomRange range, __global mixed *restrict values, __global const int *restrict order,
               __global const real4 *restrict positions, __global const real4 *restrict corrections) {
    const int atom = (int)get_global_id(0);
    if (atom < range.atom_count)
        vstore3(load_position(positions, corrections, atom), order[atom], values);
}

KERNEL(GROUP_SIZE)
place_velocities(AtomRange range, __global const mixed *restrict values, __global const int *restrict order,
                 __global mixed4 *restrict velocities) {
    const int atom = (int)get_global_id(0);
    if (atom < range.atom_count)
        vstore3(vload3(order[atom], values), 0, (__global mixed *)(velocities + atom));
}

/* A float holds any place, by CP_MAX_ATOMS. */
KERNEL(GROUP_SIZE)
pack_atoms(AtomRange range, __global mixed4 *restrict packed, __global const int *restrict order,
           __global const real4 *restrict positions, __global const real4 *restrict corrections,
           __global const mixed4 *restrict velocities) {
    const int atom = (int)get_global_id(0);
    if (atom >= range.atom_count)
        return;
    packed[2 * order[atom]] = (mixed4)(load_position(positions, corrections, atom), (mixed)atom);
    packed[2 * order[atom] + 1] = velocities[atom];
}

KERNEL(GROUP_SIZE)
unpack_atoms(Unpacking work, __global const mixed4 *restrict packed, __global int *restrict order,
             __global real4 *restrict positions, __global real4 *restrict corrections,
             __global mixed4 *restrict velocities) {
    const int item = (int)get_global_id(0);
    if (item >= work.atom_count)
        return;
    const int particle = work.takes_places ? item : order[item];
    const mixed4 position = packed[2 * particle], velocity = packed[2 * particle + 1];
    const int atom = work.takes_places ? (int)position.w : item;
    if (work.takes_places)
        order[atom] = particle;
    store_position(positions, corrections, atom, position.xyz);
    velocities[atom] = (mixed4)(velocity.xyz, work.takes_places ? velocity.w : velocities[atom].w);
}

KERNEL(GROUP_SIZE)
find_runaways(AtomRange range, __global const int *restrict order, __global const real4 *restrict positions,
              __global const mixed4 *restrict velocities, __global Runaways *restrict first) {
    const int atom = (int)get_global_id(0);
    if (atom >= range.atom_count)
        return;
    if (!is_usable(positions[atom].xyz))
        atomic_min(&first->too_far, order[atom]);
    if (is_too_fast(velocities[atom]))
        atomic_min(&first->too_fast, order[atom]);
}

INLINE mixed3 minus_cells(mixed3 p, int4 cell, Triangle box) {
    p = fma((mixed3)(-cell.x), (mixed3)(box.ax, 0, 0), p);
    p = fma((mixed3)(-cell.y), (mixed3)(box.bx, box.by, 0), p);
    return fma((mixed3)(-cell.z), (mixed3)(box.cx, box.cy, box.cz), p);
}

KERNEL(GROUP_SIZE)
unwrap(Unwrapping work, __global const int4 *restrict cells, __global real4 *restrict positions,
       __global real4 *restrict corrections) {
    const int atom = (int)get_global_id(0);
    if (atom >= work.atom_count)
        return;
    const mixed3 p = minus_cells(load_position(positions, corrections, atom), cells[atom], work.box);
    store_position(positions, corrections, atom, minus_cells(p, cells[atom], work.box_remainder));
}

/* Each work-group writes one part of the potential energy, and one of the kinetic. */
KERNEL(GROUP_SIZE)
add_energies(EnergyRange range, __global const mixed *restrict cells,
             __global const mixed4 *restrict velocities, __global mixed2 *restrict parts) {
    __local mixed scratch[2][GROUP_SIZE];
    mixed potential = 0, twice = 0;
    for (int cell = (int)get_global_id(0); cell < range.cell_count; cell += (int)get_global_size(0))
        potential += cells[cell];
    for (int atom = (int)get_global_id(0); atom < range.atom_count; atom += (int)get_global_size(0)) {
        const mixed4 v = velocities[atom];
        twice += v.w != 0 ? (v.x * v.x + v.y * v.y + v.z * v.z) / v.w : 0;
    }
    potential = group_sum(potential, scratch[0], GROUP_SIZE);
    twice = group_sum(twice, scratch[1], GROUP_SIZE);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)] = (mixed2)(potential, twice / 2);
}

KERNEL(GROUP_SIZE)
add_kinetic_parts(int part_count, __global const mixed2 *restrict parts, __global mixed *restrict total) {
    __local mixed scratch[GROUP_SIZE];
    mixed sum = 0;
    for (int part = (int)get_local_id(0); part < part_count; part += GROUP_SIZE)
        sum += parts[part].y;
    sum = group_sum(sum, scratch, GROUP_SIZE);
    if (get_local_id(0) == 0)
        *total = sum;
}
