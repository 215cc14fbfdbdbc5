/* Exceptions, and what the mesh or the reaction field owes their pairs. Each exception is linked from both of
 * its atoms, so a work-item sums the force on one atom without atomics and takes half of each energy. */

typedef struct {
    __global const real4 *positions; /* the host's, since an exception may not be periodic */
    __global const real *charges;
    __global const real4 *lj;
    __global const int2 *links;       /* the other atom, and the exception */
    __global const real4 *parameters; /* f q q, sigma, 4 epsilon */
    __global const Box *box;
    bool periodic_box, periodic_exceptions, feel_reaction_field;
} Exceptions;

INLINE real3 tally_link(Tally *tally, int column, real scale, Interaction term, real3 separation) {
    tally->column[column] += REAL(0.5) * scale * term.energy;
    if (TALLY == TALLY_DETAILS)
        tally_virial(tally, separation, REAL(0.5) * scale * term.force, 0);
    return scale * term.force * separation;
}

INLINE real3 own_terms(Tally *tally, real4 parameters, real3 separation) {
    const Distance r = distance_from(squared_length(separation));
    real3 force = (real3)0;
    if (parameters.x != 0) {
        const Interaction term = {r.inverse * r.inverse_squared, r.inverse};
        force += tally_link(tally, COLUMN_COULOMB_14, parameters.x, term, separation);
    }
    if (parameters.z != 0) {
        const real ratio6 = cube(parameters.y * parameters.y * r.inverse_squared);
        const Interaction term = {ratio6 * (12 * ratio6 - 6) * r.inverse_squared, ratio6 * (ratio6 - 1)};
        force += tally_link(tally, COLUMN_LJ_14, parameters.z, term, separation);
    }
    return force;
}

INLINE real3 link_force(const Physics *physics, const Exceptions *all, int atom, int2 link, Tally *tally) {
    const PairConstants potential = physics->potential;
    const real4 parameters = all->parameters[link.y];
    const real charges = all->charges[atom] * all->charges[link.x];
    const real3 raw = all->positions[atom].xyz - all->positions[link.x].xyz;
    const real3 separation = all->periodic_exceptions ? image_near(raw, (real3)0, *all->box) : raw;
    const real r_squared = squared_length(separation);

    real3 force = own_terms(tally, parameters, separation);
    if (COULOMB == COULOMB_EWALD || COULOMB == COULOMB_EWALD_TABLE) {
        const Interaction term = coulomb_mesh_removal(potential.alpha, r_squared);
        force += tally_link(tally, COLUMN_COULOMB, charges, term, separation);
    } else if (all->feel_reaction_field) {
        const real3 nearest = all->periodic_box ? image_near(raw, (real3)0, *all->box) : raw;
        Interaction term = reaction_field(potential, squared_length(nearest));
        term.energy += potential.coulomb_shift;
        if (ADDS_CUTOFF_STEPS) {
            const real end = potential.cutoff_squared;
            const real height = reaction_field(potential, end).energy + potential.coulomb_shift;
            term.force += step_force(height, distance_from(squared_length(nearest)), end);
        }
        if (squared_length(nearest) < potential.cutoff_squared)
            force += tally_link(tally, COLUMN_COULOMB, charges, term, nearest);
    }
    if (GRID != GRID_NONE) {
        const Interaction term = dispersion_mesh_removal(potential.dispersion_alpha, r_squared);
        force += tally_link(tally, COLUMN_LJ, grid_c6(all->lj[atom], all->lj[link.x]), term, separation);
    }
    return force;
}

/* A task is an atom and the first of up to LINKS_PER_TASK of its links. */
INLINE void take_exception_task(const PairScalars *in, const Physics *physics, __global const real4 *slots,
                                __global const real4 *host_positions, __global const real4 *columns,
                                __global const int *link_starts, int number, Output *output) {
    const Exceptions all = {.positions = host_positions,
                            .charges = SECTION(const real, columns, in->charges),
                            .lj = SECTION(const real4, columns, in->lj),
                            .links = SECTION(const int2, link_starts, in->links.links),
                            .parameters = SECTION(const real4, link_starts, in->links.parameters),
                            .box = box_in(slots, in->sections.box),
                            .periodic_box = in->periodic != 0,
                            .periodic_exceptions = in->periodic_exceptions != 0,
                            .feel_reaction_field = in->feel_reaction_field != 0};
    const int2 task = SECTION(const int2, link_starts, in->links.tasks)[number];
    const int end = min(task.y + LINKS_PER_TASK, link_starts[task.x + 1]);
    real3 force = (real3)0;
    const int slot = output->atom_of_slot[in->stride + task.x];
    int2 next = all.links[task.y]; /* a turn ahead, so that a link waits for only one round of loads */
    for (int k = task.y; k < end; k++) {
        const int2 link = next;
        next = all.links[min(k + 1, end - 1)];
        force += link_force(physics, &all, task.x, link, &output->tally);
    }
    output_force(output, slot, force);
}
