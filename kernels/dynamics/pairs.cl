/* Pairs of atoms whose centre of mass and relative motion have a thermostat each, and the wall that keeps
 * them together. */
#if HAS_PAIRS

/* Velocities or accelerations, each with its inverse mass in w. */
typedef struct {
    mixed4 centre, relative; /* the second is the partner's less the atom's own */
    mixed partner_share;     /* of the mass */
} Modes;

INLINE Modes modes_of(mixed4 own, mixed4 partner) {
    const mixed4 relative = (mixed4)(partner.xyz - own.xyz, partner.w + own.w);
    const mixed share = own.w / relative.w;
    return (Modes){(mixed4)(own.xyz + relative.xyz * share, partner.w * share), relative, share};
}

INLINE mixed3 thermalize_paired(const Step *step, int atom, mixed4 velocity) {
    const Role role = role_of(step, atom);
    const mixed4 partner = first_value(step, role.partner);
    const Modes modes = modes_of(velocity, partner);
#if HAS_CHAINS
    __global const mixed *scales = scales_of(step, role.subsystem);
    const mixed3 centre = modes.centre.xyz * scales[0], relative = modes.relative.xyz * scales[1];
#else
    const Modes pushes =
        modes_of(acceleration_of(step, atom, velocity.w), acceleration_of(step, role.partner, partner.w));
    __global const Thermostat *thermostat = step->thermostat;
    const mixed3 own_normal = normal_at(step, role.first_random + 1) * (mixed)(role.is_first ? 1 : -1);
    const mixed3 centre =
        damp(modes.centre, thermostat->decay, thermostat->noise, normal_at(step, role.first_random)) +
        pushes.centre.xyz * thermostat->kick;
    const mixed3 relative =
        damp(modes.relative, thermostat->relative_decay, thermostat->relative_noise, own_normal) +
        pushes.relative.xyz * thermostat->relative_kick;
#endif
    return centre - relative * modes.partner_share;
}

/* A pair that has passed the wall is taken back to it. It then moves the other way at the thermal speed of
 * its first atom, for the time that it had spent beyond. Its centre of mass is not affected. */
INLINE void bounce(const Step *step, Role role, Motion *own, Motion *partner) {
    const mixed wall = step->thermostat->wall_distance;
    const mixed3 span = partner->position.xyz - own->position.xyz;
    if (!(wall > 0 && inner(span, span) > wall * wall))
        return;
#if HAS_CHAINS
    const mixed energy = BATH(const Chain, step, chains)[2 * role.subsystem + 1].thermal_energy;
#else
    const mixed energy = step->thermostat->relative_thermal_energy;
#endif
    const Modes modes = modes_of(own->velocity, partner->velocity);
    const mixed distance = sqrt(inner(span, span)), excess = distance - wall;
    const mixed3 axis = span / distance;
    const mixed rate = inner(modes.relative.xyz, axis);
    const mixed speed = sqrt(energy * (role.is_first ? own : partner)->velocity.w);
    const mixed new_rate = rate < 0 ? speed : -speed;
    const mixed time = fmin(excess / fabs(rate), step->thermostat->step_size);
    const mixed3 shift = axis * (new_rate * time - excess), turn = axis * (new_rate - rate);
    own->position.xyz -= shift * modes.partner_share;
    own->velocity.xyz -= turn * modes.partner_share;
    partner->position.xyz += shift * (1 - modes.partner_share);
    partner->velocity.xyz += turn * (1 - modes.partner_share);
}

/* Moves the partner of an atom that is not yet stored, and returns the partner's momentum. */
INLINE long3 carry_partner(const Step *step, int atom, Motion *own) {
    const Role role = role_of(step, atom);
    if (role.partner < 0)
        return 0;
    Motion partner = motion_of(step, free_outcome(step, role.partner));
    bounce(step, role, own, &partner);
    return store_motion(step, role.partner, partner);
}

#endif
