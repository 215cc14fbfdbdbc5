/* An exception's pair, with its parameters factored out. pairs/exceptions.cl has the same terms with forces.
 */

typedef struct {
    real squared_length;
    real per_charges, per_grid_c6; /* what the meshes or the reaction field owe it */
} Link;

INLINE Link link_between(const VisitScalars *in, __global const real4 *slots,
                         __global const real4 *host_positions, int atom, int other) {
    const real3 raw = host_positions[atom].xyz - host_positions[other].xyz;
    const real3 nearest = in->periodic ? image_near(raw, (real3)0, *box_in(slots, in->sections.box)) : raw;
    Link link = {squared_length(in->periodic_exceptions ? nearest : raw), 0, 0};
    if (COULOMB == COULOMB_EWALD || COULOMB == COULOMB_EWALD_TABLE)
        link.per_charges = coulomb_mesh_removal(in->potential.alpha, link.squared_length).energy;
    else if (in->feel_reaction_field && squared_length(nearest) < in->potential.cutoff_squared)
        link.per_charges =
            reaction_field(in->potential, squared_length(nearest)).energy + in->potential.coulomb_shift;
    if (GRID != GRID_NONE)
        link.per_grid_c6 =
            dispersion_mesh_removal(in->potential.dispersion_alpha, link.squared_length).energy;
    return link;
}
