/* Spreads weights onto a fixed-point grid. A work-group's atoms are neighbours, so it sums them in a tile of
 * local memory first. An atom outside the tile adds the same integers directly: the grid does not depend on
 * order. The host picks `scale` so that a whole work-group at one point cannot overflow the tile. */

/* Double precision needs more than a tile's 32 bits. */
#define TILE_CAPACITY (REAL_IS_DOUBLE ? 1 : TILE_POINTS)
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

INLINE void spread_directly(const Stencil *s, real weight, int3 size, __global long *grid) {
    const int3 first = wrapped(s->cell, size);
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            const int line = wrapped_once(first.x + x, size.x) * size.y + wrapped_once(first.y + y, size.y);
            const real share = weight * s->value[x].x * s->value[y].y;
            UNROLL for (int z = 0; z < SPLINE_ORDER; z++) {
                add_long(grid + (line * size.z + wrapped_once(first.z + z, size.z)),
                         convert_long_rte(share * s->value[z].z));
            }
        }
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
spread(__global const real4 *restrict positions, __global const real4 *restrict lj, int atom_count, int power,
       real scale, Box box, int4 size, __global long *restrict grid, ulong pass,
       __global const ulong *restrict status) {
    __local int cells[TILE_CAPACITY], offsets[3 * TILE_EDGE], limits[6];
    if (status[STATUS_HALT] == pass)
        return;
    const int item = (int)get_local_id(0), slot = min((int)get_global_id(0), atom_count - 1);
    const real4 position = positions[slot];
    const real weight = get_global_id(0) < atom_count ? scale * mesh_weight(position, lj, slot, power) : 0;
    const Stencil stencil = stencil_at(position.xyz, box, size.xyz);

    const Tile tile = choose_tile(stencil.cell, weight != 0 && !REAL_IS_DOUBLE, limits);
    const int volume = tile.size.x * tile.size.y * tile.size.z;
    for (int index = item; index < volume; index += GROUP_SIZE)
        cells[index] = 0;
    map_tile(tile, size.xyz, offsets);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (weight != 0) {
        if (!REAL_IS_DOUBLE && is_in_tile(stencil.cell, tile))
            spread_in_tile(&stencil, weight, tile, cells);
        else
            spread_directly(&stencil, weight, size.xyz, grid);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint2 reciprocals = tile_reciprocals(tile);
    for (int index = item; index < volume; index += GROUP_SIZE) {
        const int sum = cells[index];
        if (sum != 0)
            add_long(grid + grid_index(index, tile, reciprocals, offsets), sum);
    }
}
