/* Spreads weights onto a fixed-point grid. A work-group sums its atoms in a tile first. An atom outside the
 * tile adds the same integers directly: the grid does not depend on order. The CPU picks the scale so that a
 * whole work-group at one point cannot overflow the tile. With several SPREAD_LANES, an atom has a work-item
 * for each of its stencil's points along z. */

#define SPREAD_ATOMS (GROUP_SIZE / SPREAD_LANES)

INLINE void spread_in_tile(const Stencil *s, real weight, int lane, Tile tile, __local int *cells) {
    const int3 first = s->cell - tile.origin;
    const real own_value = z_of(s->value, lane);
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            __local int *line =
                cells + ((first.x + x) * tile.size.y + first.y + y) * tile.size.z + first.z + lane;
            const real share = weight * s->value[x].x * s->value[y].y;
            UNROLL for (int z = 0; z < SPLINE_ORDER / SPREAD_LANES; z++) {
                atomic_add(line + z, convert_int_rte(share * (SPREAD_LANES > 1 ? own_value : s->value[z].z)));
            }
        }
    }
}

INLINE void add_tile(Tile tile, int volume, __local const int *cells, int3 size, __global long *grid) {
    WALK_TILE(tile, volume, size, walk) {
        int sums[SHEETS_AT_ONCE], indices[SHEETS_AT_ONCE];
        UNROLL for (int k = 0; k < SHEETS_AT_ONCE; k++) {
            const int2 here = take_step(&walk, size);
            sums[k] = here.x < volume ? cells[here.x] : 0;
            indices[k] = here.y;
        }
        UNROLL for (int k = 0; k < SHEETS_AT_ONCE; k++) {
            if (sums[k] != 0)
                add_long(grid + indices[k], sums[k]);
        }
    }
}

/* An atom outside the tile. Its own work-item would take longer over it than the rest take over the whole
 * tile. */
typedef struct {
    real x[SPLINE_ORDER], y[SPLINE_ORDER], z[SPLINE_ORDER]; /* x has the weight in it */
    int first[3];
} Stray;

typedef struct {
    /* The strays take the tile's place once it is spent. */
    union {
        int cells[TILE_CAPACITY];
        int4 fours[TILE_CAPACITY / 4];
        Stray strays[SPREAD_ATOMS];
    } room;
    int limits[6], stray_count;
} SpreadSpace;

INLINE void leave_stray(const Stencil *s, real weight, int3 size, __local Stray *stray) {
    UNROLL for (int k = 0; k < SPLINE_ORDER; k++) {
        stray->x[k] = weight * s->value[k].x;
        stray->y[k] = s->value[k].y;
        stray->z[k] = s->value[k].z;
    }
    vstore3(wrapped(s->cell, size), 0, stray->first);
}

/* Each work-item takes one point of every stray's stencil. */
INLINE void spread_strays(__local const Stray *strays, int count, int3 size, __global long *grid) {
    const int item = (int)get_local_id(0), line = item / SPLINE_ORDER;
    const int x = line / SPLINE_ORDER, y = line % SPLINE_ORDER, z = item % SPLINE_ORDER;
    for (int k = 0; k < count && x < SPLINE_ORDER; k++) {
        __local const Stray *stray = strays + k;
        const int sheet =
            wrapped_once(stray->first[0] + x, size.x) * size.y + wrapped_once(stray->first[1] + y, size.y);
        add_long(grid + (sheet * size.z + wrapped_once(stray->first[2] + z, size.z)),
                 convert_long_rte(stray->x[x] * stray->y[y] * stray->z[z]));
    }
}

INLINE void spread_atoms(int job, SpreadScalars in, __global const real4 *slots, __global long *grid,
                         __local SpreadSpace *space) {
    const int item = (int)get_local_id(0), lane = (int)((uint)item % SPREAD_LANES);
    const int own = job * SPREAD_ATOMS + (int)((uint)item / SPREAD_LANES);
    const bool has_atom = own < in.weights.atom_count && item < SPREAD_ATOMS * SPREAD_LANES;
    const int slot = min(own, in.weights.atom_count - 1);
    const int3 size = INT3(in.weights.size);
    const real4 position = SECTION(const real4, slots, in.weights.points)[slot];
    const real weight = has_atom ? in.scale * mesh_weight(in.weights, slots, slot, position) : 0;
    const Stencil stencil =
        stencil_at(position.xyz, *box_in(slots, in.weights.box), size, in.weights.curvature);

    const Tile tile = choose_tile(stencil.cell, weight != 0 && !REAL_IS_DOUBLE, space->limits);
    const int volume = tile.size.x * tile.size.y * tile.size.z;
    for (int index = item; 4 * index < volume; index += GROUP_SIZE)
        space->room.fours[index] = 0;
    if (item == 0)
        space->stray_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int stray_number = -1;
    if (weight != 0) {
        if (!REAL_IS_DOUBLE && is_in_tile(stencil.cell, tile))
            spread_in_tile(&stencil, weight, lane, tile, space->room.cells);
        else if (lane == 0)
            stray_number = atomic_inc(&space->stray_count);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    add_tile(tile, volume, space->room.cells, size, grid);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (stray_number >= 0)
        leave_stray(&stencil, weight, size, space->room.strays + stray_number);
    barrier(CLK_LOCAL_MEM_FENCE);
    spread_strays(space->room.strays, space->stray_count, size, grid);
}

#if !IS_JOINT
KERNEL(GROUP_SIZE)
spread(SpreadScalars in, __global const real4 *restrict slots, __global long *restrict grid,
       __global const ulong *restrict status) {
    __local SpreadSpace space;
    if (!is_raised(status, STATUS_HALT))
        spread_atoms((int)get_group_id(0), in, slots, grid, &space);
}
#endif
