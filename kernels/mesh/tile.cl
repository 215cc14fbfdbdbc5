/* A tile is the part of the grid around a work-group's atoms, which are neighbours, in local memory. An atom
 * outside it uses the grid itself. */

/* Double precision needs more than a tile's 32 bits. */
#define TILE_CAPACITY (REAL_IS_DOUBLE ? 4 : TILE_CELLS)
#define TILE_EDGE 64
#define SHEETS_AT_ONCE 4 /* so that their loads overlap */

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

INLINE bool is_in_tile(int3 cell, Tile tile) {
    return all(cell >= tile.origin) && all(cell + SPLINE_ORDER <= tile.origin + tile.size);
}

/* A work-item goes along x, at one of the places in a sheet of the tile. */
typedef struct {
    int place, sheet_cells; /* in the tile */
    int x, across;          /* on the grid; the second is what y and z add to an index */
} Walk;

INLINE Walk start_walk(Tile tile, int place, int3 size) {
    const int y = (int)(((float)place + 0.5F) / (float)tile.size.z);
    const int3 point = wrapped(tile.origin + (int3)(0, y, place - y * tile.size.z), size);
    return (Walk){place, tile.size.y * tile.size.z, point.x, point.y * size.z + point.z};
}

/* The walk's place in the tile, and its index on the grid, before the step. */
INLINE int2 take_step(Walk *walk, int3 size) {
    const int2 here = (int2)(walk->place, walk->x * size.y * size.z + walk->across);
    walk->place += walk->sheet_cells;
    walk->x = walk->x + 1 == size.x ? 0 : walk->x + 1;
    return here;
}

/* The statement that follows takes some steps. One past the tile has a place of `volume` or more. */
#define WALK_TILE(tile, volume, grid_size, walk)                                                             \
    for (int start = (int)get_local_id(0); start < (tile).size.y * (tile).size.z; start += GROUP_SIZE)       \
        for (Walk walk = start_walk(tile, start, grid_size); walk.place < (volume);)
