/* The built-in terms. Each function returns the energy and sets the forces. bonded/set.c packs their
 * parameters. */

/* What a set's generated function reads beside its points. */
typedef struct {
    __global const real *parameters; /* of this term */
    __global const real *uniforms, *table;
    __global const Box *box;
} TermData;

INLINE long to_host_force(real force) {
    return (long)(SATURATED(force, SATURATED_FORCE) * FINE_SCALE);
}

INLINE real harmonic_bond(const real3 *arms, real4 parameters, real3 *forces) {
    const real stretch = distance_of(arms) - parameters.y, slope = parameters.x * stretch;
    push_distance(arms, slope, forces);
    return slope * stretch / 2;
}

INLINE real harmonic_angle(const real3 *arms, real4 parameters, real3 *forces) {
    const real bend = angle_of(arms) - parameters.y, slope = parameters.x * bend;
    push_angle(arms, slope, forces);
    return slope * bend / 2;
}

INLINE real2 add_turns(real2 a, real2 b) {
    return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE real periodic_torsion(const real3 *arms, real4 parameters, real3 *forces) {
    real2 turn = turn_of(arms), total = (real2)(parameters.y, -parameters.z);
    for (int bits = (int)parameters.w; bits > 0; bits /= 2) {
        total = bits % 2 ? add_turns(total, turn) : total;
        turn = add_turns(turn, turn);
    }
    push_dihedral(arms, -parameters.x * parameters.w * total.y, forces);
    return parameters.x * (1 + total.x);
}

INLINE real rb_torsion(const real3 *arms, TermData data, real3 *forces) {
    const real2 turn = turn_of(arms);
    real energy = 0, rate = 0;
    UNROLL for (int power = 5; power >= 0; power--) {
        rate = energy - rate * turn.x;
        energy = data.parameters[power] - energy * turn.x;
    }
    push_dihedral(arms, rate * turn.y, forces);
    return energy;
}

/* The second dihedral's arms start at the fifth. */
INLINE real mapped_torsions(const real3 *arms, TermData data, real3 *forces) {
    const real size = data.parameters[1], density = size / (2 * PI);
    real2 place = (real2)(dihedral_of(arms), dihedral_of(arms + 4)) * density;
    place += (real2)(place.x < 0 ? size : 0, place.y < 0 ? size : 0);
    /* These two also keep a NaN inside the map. */
    const real2 cell = fmax(fmin(floor(place), size - 1), (real)0);
    const real a = place.x - cell.x, b = place.y - cell.y;
    const int first_row = 4 * ((int)data.parameters[0] + (int)cell.x + (int)size * (int)cell.y);
    real4 cubic = 0, cubic_slope = 0; /* in b, and its slope by a */
    UNROLL for (int power = 3; power >= 0; power--) {
        cubic_slope = cubic_slope * a + cubic;
        cubic = cubic * a + vload4(first_row + power, data.table);
    }
    const real4 powers = (real4)(1, b, b * b, b * b * b);
    push_dihedral(arms, dot(cubic_slope, powers) * density, forces);
    push_dihedral(arms + 4, (cubic.y + b * (2 * cubic.z + 3 * b * cubic.w)) * density, forces + 4);
    return dot(cubic, powers);
}
