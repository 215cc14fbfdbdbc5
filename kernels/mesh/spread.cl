/* Spreads weights onto a fixed-point grid. A work-group's atoms are neighbours, so it sums them in a tile of
 * local memory first. An atom outside the tile adds the same integers directly: the grid does not depend on
 * order. The CPU picks the scale so that a whole work-group at one point cannot overflow the tile. */

/* Double precision needs more than a tile's 32 bits. */
#define TILE_CAPACITY (REAL_IS_DOUBLE ? 1 : TILE_CELLS)
#define TILE_EDGE 64

typedef struct {
    int3 origin, size;
} Tile;

/* Covers the work-group's atoms, or as much around their middle as fits. */
INLINE Tile choose_tile(int3 cell, bool present, __local int *limits) {
    const int item = (int)get_local_id(0);
    if (item < 6)
        limits[item] = INT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (present) {
        atomic_min(limits, cell.x);
        atomic_min(limits + 1, cell.y);
        atomic_min(limits + 2, cell.z);
        atomic_min(limits + 3, -cell.x);
        atomic_min(limits + 4, -cell.y);
        atomic_min(limits + 5, -cell.z);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (limits[0] == INT_MAX)
        return (Tile){(int3)0, (int3)0};
    const int3 low = vload3(0, limits), whole = SPLINE_ORDER - vload3(1, limits) - low;
    int3 size = min(whole, (int3)TILE_EDGE);
    while (size.x * size.y * size.z > TILE_CAPACITY)
        size = min(size, (int3)(max(size.x, max(size.y, size.z)) - 1));
    return (Tile){low + (whole - size) / 2, size};
}

INLINE void spread_in_tile(const Stencil *s, real weight, Tile tile, __local int *cells) {
    const int3 first = s->cell - tile.origin;
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            __local int *line = cells + ((first.x + x) * tile.size.y + first.y + y) * tile.size.z + first.z;
            const real share = weight * s->value[x].x * s->value[y].y;
            UNROLL for (int z = 0; z < SPLINE_ORDER; z++) {
                atomic_add(line + z, convert_int_rte(share * s->value[z].z));
            }
        }
    }
}

/* An atom outside the tile. Its own work-item would take longer over it than the rest take over the whole
 * tile. */
typedef struct {
    real x[SPLINE_ORDER], y[SPLINE_ORDER], z[SPLINE_ORDER]; /* x has the weight in it */
    int first[3];
} Stray;

/* The strays take the tile's place once it is spent. */
typedef union {
    int cells[TILE_CAPACITY];
    Stray strays[GROUP_SIZE];
} Room;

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

/* offsets[axis * TILE_EDGE + k] becomes what the tile's point k along that axis adds to a grid index. */
INLINE void map_tile(Tile tile, int3 size, __local int *offsets) {
    const int k = (int)get_local_id(0);
    if (k < TILE_EDGE) {
        const int3 point = wrapped(tile.origin + k, size);
        offsets[k] = point.x * size.y * size.z;
        offsets[TILE_EDGE + k] = point.y * size.z;
        offsets[2 * TILE_EDGE + k] = point.z;
    }
}

/* Dividing by multiplication is exact while index * divisor < 2^20. */
INLINE uint2 tile_reciprocals(Tile tile) {
    return convert_uint2((1 << 20) / max(tile.size.yz, (int2)1) + 1);
}

INLINE int grid_index(int index, Tile tile, uint2 reciprocals, __local const int *offsets) {
    const int line = (int)((uint)index * reciprocals.y >> 20), x = (int)((uint)line * reciprocals.x >> 20);
    return offsets[x] + offsets[TILE_EDGE + line - x * tile.size.y] +
           offsets[2 * TILE_EDGE + index - line * tile.size.z];
}

INLINE bool is_in_tile(int3 cell, Tile tile) {
    return all(cell >= tile.origin) && all(cell + SPLINE_ORDER <= tile.origin + tile.size);
}

KERNEL(GROUP_SIZE)
spread(SpreadScalars in, __global const real4 *restrict slots, __global long *restrict grid,
       __global const ulong *restrict status) {
    __local Room room;
    __local int offsets[3 * TILE_EDGE], limits[6], stray_count;
    __local int *cells = room.cells;
    if (is_raised(status, STATUS_HALT))
        return;
    const int atom_count = in.weights.atom_count;
    const int item = (int)get_local_id(0), slot = min((int)get_global_id(0), atom_count - 1);
    const int3 size = INT3(in.weights.size);
    const real4 position = SECTION(const real4, slots, in.weights.points)[slot];
    const real weight =
        (int)get_global_id(0) < atom_count ? in.scale * mesh_weight(in.weights, slots, slot, position) : 0;
    const Stencil stencil =
        stencil_at(position.xyz, *box_in(slots, in.weights.box), size, in.weights.curvature);

    const Tile tile = choose_tile(stencil.cell, weight != 0 && !REAL_IS_DOUBLE, limits);
    const int volume = tile.size.x * tile.size.y * tile.size.z;
    for (int index = item; index < volume; index += GROUP_SIZE)
        cells[index] = 0;
    map_tile(tile, size, offsets);
    if (item == 0)
        stray_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int stray_number = -1;
    if (weight != 0) {
        if (!REAL_IS_DOUBLE && is_in_tile(stencil.cell, tile))
            spread_in_tile(&stencil, weight, tile, cells);
        else
            stray_number = atomic_inc(&stray_count);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint2 reciprocals = tile_reciprocals(tile);
    for (int index = item; index < volume; index += GROUP_SIZE) {
        const int sum = cells[index];
        if (sum != 0)
            add_long(grid + grid_index(index, tile, reciprocals, offsets), sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (stray_number >= 0)
        leave_stray(&stencil, weight, size, room.strays + stray_number);
    barrier(CLK_LOCAL_MEM_FENCE);
    spread_strays(room.strays, stray_count, size, grid);
}
