/* Interpolates the mesh's force on GATHER_ATOMS atoms. With several GATHER_LANES, an atom has a work-item for
 * each of its stencil's points along z, so that neighbouring work-items read neighbouring memory. They add up
 * through local memory, in a fixed order. With GATHERS_FROM_TILE a work-item takes a whole atom. */

typedef struct {
#if GATHERS_FROM_TILE
    real cells[TILE_CAPACITY];
    int limits[6];
#else
    real4 parts[GATHER_LANES > 1 ? GATHER_ATOMS *GATHER_LANES : 1];
#endif
} GatherSpace;

/* The grid, or a tile of it. */
typedef struct {
    bool is_tile;
    int3 first, size; /* the first is the stencil's first point */
    __global const real *grid;
    __local const real *cells;
} Field;

INLINE int along(Field field, int point, int size) {
    return field.is_tile ? point : wrapped_once(point, size);
}

/* The part of the potential's gradient, in grid units, that comes from the stencil's plane `z`. */
INLINE real3 plane_gradient(const Stencil *s, int z, Field field) {
    const int3 first = field.first, size = field.size;
    int lines[SPLINE_ORDER];
    UNROLL for (int k = 0; k < SPLINE_ORDER; k++) {
        lines[k] = along(field, first.y + k, size.y) * size.z + along(field, first.z + z, size.z);
    }
    real3 gradient = (real3)0;
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        const int sheet = along(field, first.x + x, size.x) * size.y * size.z;
        real value = 0, slope = 0;
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            const real point =
                field.is_tile ? field.cells[sheet + lines[y]] : field.grid[(uint)(sheet + lines[y])];
            value += point * s->value[y].y;
            slope += point * s->slope[y].y;
        }
        gradient += (real3)(value * s->slope[x].x, slope * s->value[x].x, value * s->value[x].x);
    }
    const real z_value = GATHER_LANES > 1 || !field.is_tile ? z_of(s->value, z) : s->value[z].z,
               z_slope = GATHER_LANES > 1 || !field.is_tile ? z_of(s->slope, z) : s->slope[z].z;
    return gradient * (real3)(z_value, z_value, z_slope);
}

INLINE Field whole_grid(const Stencil *s, int3 size, __global const real *potential) {
    return (Field){.first = wrapped(s->cell, size), .size = size, .grid = potential};
}

/* An atom's place on the mesh. A slot past the last atom has no weight. */
typedef struct {
    Stencil stencil;
    real weight;
} Gatherer;

INLINE Gatherer gatherer_at(int slot, Weights weights, __global const real4 *slots, Box box) {
    const int known = min(slot, weights.atom_count - 1);
    const real4 position = SECTION(const real4, slots, weights.points)[known];
    return (Gatherer){stencil_at(position.xyz, box, INT3(weights.size), weights.curvature),
                      slot == known ? mesh_weight(weights, slots, known, position) : 0};
}

#if GATHERS_FROM_TILE

INLINE void fill_tile(Tile tile, __global const real *potential, int3 size, __local real *cells) {
    const int volume = tile.size.x * tile.size.y * tile.size.z;
    WALK_TILE(tile, volume, size, walk) {
        real values[2 * SHEETS_AT_ONCE];
        int places[2 * SHEETS_AT_ONCE];
        UNROLL for (int k = 0; k < 2 * SHEETS_AT_ONCE; k++) {
            const int2 here = take_step(&walk, size);
            values[k] = here.x < volume ? potential[here.y] : 0;
            places[k] = here.x;
        }
        UNROLL for (int k = 0; k < 2 * SHEETS_AT_ONCE; k++) {
            if (places[k] < volume)
                cells[places[k]] = values[k];
        }
    }
}

INLINE real3 gather_slope(int first_slot, Weights weights, __global const real4 *slots, Box box,
                          __global const real *potential, __local GatherSpace *space) {
    const int3 size = INT3(weights.size);
    const Gatherer own = gatherer_at(first_slot + (int)get_local_id(0), weights, slots, box);
    const Tile tile = choose_tile(own.stencil.cell, own.weight != 0, space->limits);
    fill_tile(tile, potential, size, space->cells);
    barrier(CLK_LOCAL_MEM_FENCE);
    real3 sum = (real3)0;
    if (is_in_tile(own.stencil.cell, tile)) {
        const Field field = {true, own.stencil.cell - tile.origin, tile.size, .cells = space->cells};
        UNROLL for (int z = 0; z < SPLINE_ORDER; z++) {
            sum += plane_gradient(&own.stencil, z, field);
        }
    } else if (own.weight != 0) {
        ROLLED for (int z = 0; z < SPLINE_ORDER; z++) {
            sum += plane_gradient(&own.stencil, z, whole_grid(&own.stencil, size, potential));
        }
    }
    return own.weight * sum;
}

#else

INLINE real3 gather_slope(int first_slot, Weights weights, __global const real4 *slots, Box box,
                          __global const real *potential, __local GatherSpace *space) {
    const uint item = (uint)get_local_id(0);
    real3 sum = (real3)0;
    ROLLED for (uint part = item; part < GATHER_ATOMS * GATHER_LANES; part += GROUP_SIZE) {
        const Gatherer own = gatherer_at(first_slot + (int)(part / GATHER_LANES), weights, slots, box);
        const Field field = whole_grid(&own.stencil, INT3(weights.size), potential);
        sum = (real3)0;
        UNROLL for (int k = 0; k < SPLINE_ORDER / GATHER_LANES; k++) {
            /* Charges are seldom 0, and without the test the loads need not wait for the weight. */
            if (weights.power == WEIGHT_IS_CHARGE || own.weight != 0)
                sum += own.weight * plane_gradient(&own.stencil, k + (int)(part % GATHER_LANES), field);
        }
        if (GATHER_LANES > 1)
            space->parts[part] = (real4)(sum, 0);
    }
#if GATHER_LANES > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = (real3)0;
    UNROLL for (int lane = 0; lane < GATHER_LANES; lane++) {
        if (item < GATHER_ATOMS)
            sum += space->parts[item * GATHER_LANES + lane].xyz;
    }
#endif
    return sum;
}

#endif

/* The slot whose force this work-item gets, if it is among the first GATHER_ATOMS. */
INLINE int gathered_slot(int job) {
    return job * GATHER_ATOMS + (int)get_local_id(0);
}

/* Every work-item must call this. Atoms are weighted as by mesh_weight(). */
INLINE real3 gather_force(int job, Weights weights, __global const real4 *slots,
                          __global const real *potential, __local GatherSpace *space) {
    const Box box = *box_in(slots, weights.box);
    const real3 slope = gather_slope(job * GATHER_ATOMS, weights, slots, box, potential, space);
    return transform_transposed(-slope * convert_real3(INT3(weights.size)), box.inverse);
}
