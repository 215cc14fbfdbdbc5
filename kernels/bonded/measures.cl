/* Distances, angles and dihedrals. Each is taken of arms, which lead from one place to the next. Its `push`
 * sets the forces on those places, given the energy's slope by the measure. Where their direction is
 * undefined, because places coincide or lie in a line, they are zero. */

INLINE real inverse_or_zero(real x) {
    return x == 0 ? 0 : 1 / x;
}

INLINE void find_arms(const real3 *at, int count, bool is_periodic, __global const Box *box, real3 *arms) {
    UNROLL for (int i = 0; i + 1 < count; i++) {
        arms[i] = at[i + 1] - at[i];
        if (is_periodic)
            arms[i] = image_near(arms[i], (real3)0, *box);
    }
}

INLINE real distance_of(const real3 *arms) {
    return sqrt(squared_length(arms[0]));
}

INLINE void push_distance(const real3 *arms, real slope, real3 *forces) {
    const real length = distance_of(arms);
    forces[0] = arms[0] * (length == 0 ? 0 : slope / length);
    forces[1] = -forces[0];
}

INLINE real angle_of(const real3 *arms) {
    return atan2(sqrt(squared_length(cross(arms[1], arms[0]))), -dot(arms[0], arms[1]));
}

INLINE void push_angle(const real3 *arms, real slope, real3 *forces) {
    const real3 normal = cross(arms[1], arms[0]);
    const real area = sqrt(squared_length(normal)), torque = area == 0 ? 0 : slope;
    forces[0] = cross(arms[0], normal) * (torque * inverse_or_zero(area * squared_length(arms[0])));
    forces[2] = cross(arms[1], normal) * (torque * inverse_or_zero(area * squared_length(arms[1])));
    forces[1] = -forces[0] - forces[2];
}

/* The dihedral's cosine and sine, times a length that is zero where it is undefined. */
INLINE real2 scaled_turn_of(const real3 *arms) {
    const real3 far = cross(arms[1], arms[2]);
    return (real2)(dot(cross(arms[0], arms[1]), far), sqrt(squared_length(arms[1])) * dot(arms[0], far));
}

/* As a point on the unit circle, so that no inverse function loses digits near 0 or pi. */
INLINE real2 turn_of(const real3 *arms) {
    const real2 turn = scaled_turn_of(arms);
    const real radius = sqrt(dot(turn, turn));
    return radius == 0 ? (real2)(1, 0) : turn / radius;
}

/* Over -pi and up to pi, whatever the sign of a zero. */
INLINE real dihedral_of(const real3 *arms) {
    const real2 turn = scaled_turn_of(arms);
    return turn.y != 0 ? atan2(turn.y, turn.x) : turn.x < 0 ? PI : 0;
}

INLINE void push_dihedral(const real3 *arms, real slope, real3 *forces) {
    const real3 near = cross(arms[0], arms[1]), far = cross(arms[1], arms[2]);
    const real near_squared = squared_length(near), far_squared = squared_length(far);
    const real axis_squared = squared_length(arms[1]);
    const real torque = near_squared == 0 || far_squared == 0 ? 0 : slope * sqrt(axis_squared);
    forces[0] = near * (torque * inverse_or_zero(near_squared));
    forces[3] = far * (-torque * inverse_or_zero(far_squared));
    const real3 shared = (forces[3] * dot(arms[2], arms[1]) - forces[0] * dot(arms[0], arms[1])) *
                         inverse_or_zero(axis_squared);
    forces[1] = shared - forces[0];
    forces[2] = -shared - forces[3];
}
