/* Interpolates the mesh's force on each atom. A work-item sums its atom's whole stencil, so the result does
 * not depend on the device's width. */

INLINE real3 mesh_force(real3 position, real weight, Box box, int3 size, __global const real *potential) {
    const Stencil s = stencil_at(position, box, size);
    const int3 first = wrapped(s.cell, size);
    real3 gradient = (real3)0;
    UNROLL for (int x = 0; x < SPLINE_ORDER; x++) {
        real3 plane = (real3)0;
        UNROLL for (int y = 0; y < SPLINE_ORDER; y++) {
            const int line = wrapped_once(first.x + x, size.x) * size.y + wrapped_once(first.y + y, size.y);
            real value = 0, slope = 0;
            UNROLL for (int z = 0; z < SPLINE_ORDER; z++) {
                const real point = potential[line * size.z + wrapped_once(first.z + z, size.z)];
                value += point * s.value[z].z;
                slope += point * s.slope[z].z;
            }
            plane += (real3)(value * s.value[y].y, value * s.slope[y].y, slope * s.value[y].y);
        }
        gradient += plane * (real3)(s.slope[x].x, s.value[x].x, s.value[x].x);
    }
    return -weight * transform_transposed(gradient * convert_real3(size), box.inverse);
}
