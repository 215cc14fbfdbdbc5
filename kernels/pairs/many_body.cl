/* The many-body terms' part in interact.cl, which expands these macros for each. */

/* An energy without its forces needs no chain rule. */
#define ADDS_UP_SUMS(term)                                                                                   \
    (term##_HAS_SUMS &&                                                                                      \
     (SWEEP == SWEEP_SUMS ||                                                                                 \
      (SWEEP == SWEEP_ENERGY && (output->wants_forces || TALLY == TALLY_DETAILS || DERIVATIVE_COUNT > 0))))

#define OR_HAS_FAR_FORM(term, first_sum) || term##_HAS_FAR_FORM
#define ADD_J_RANGE(term, first_sum)                                                                         \
    range = fmax(range + term##_second_range(physics, j->term), term##_least_range());
#define LOAD_MANY_BODY(term, first_sum) j.term = term##_second(physics, slot);

/* A force that comes from where an atom is has the symmetric part of position (x) force for its virial. */
INLINE void tally_moment(Tally *tally, const Physics *physics, int slot, real3 force) {
    if (TALLY != TALLY_DETAILS)
        return;
    const real3 p = host_position(physics, slot);
    mixed *virial = tally->column + COLUMN_VIRIAL;
    virial[0] += p.x * force.x;
    virial[1] += p.y * force.y;
    virial[2] += p.z * force.z;
    virial[3] += (p.x * force.y + p.y * force.x) / 2;
    virial[4] += (p.x * force.z + p.z * force.x) / 2;
    virial[5] += (p.y * force.z + p.z * force.y) / 2;
}

#define ADD_MANY_BODY(term, first_sum)                                                                       \
    {                                                                                                        \
        real derivatives[DERIVATIVE_ROOM] = {0};                                                             \
        const bool is_excluded = (j->code & pair.bit) != 0,                                                  \
                   counts = (j->unpaired & pair.bit) == 0 &&                                                 \
                            (!HAS_CUTOFF || pair.r.squared < term##_cutoff_squared(physics));                \
        const Yield own =                                                                                    \
            is_far ? term##_far_pair(physics, work->term[i], j->term, pair.r, is_excluded, derivatives)      \
                   : term##_pair(physics, work->term[i], j->term, pair.r, is_excluded, derivatives);         \
        pair.other_force += counts ? own.interaction.force : 0;                                              \
        j->many_body_energy += counts ? own.interaction.energy : 0;                                          \
        row->term##_sums[i] += counts ? own.first.w : 0;                                                     \
        j->term##_sum += counts ? own.second.w : 0;                                                          \
        FOR_EACH_DERIVATIVE(k) j->derivatives[k] += counts ? derivatives[k] : 0;                             \
        if (term##_READS_POSITIONS && counts) {                                                              \
            row->force[i] += own.first.xyz;                                                                  \
            j->reaction -= own.second.xyz;                                                                   \
            tally_moment(&output->tally, physics, row->cluster * CLUSTER_SIZE + i, own.first.xyz);           \
            tally_moment(&output->tally, physics, (int)(j->code & INDEX_MASK), own.second.xyz);              \
        }                                                                                                    \
    }

#define DELIVER_J_SUM(term, first_sum)                                                                       \
    if (active && ADDS_UP_SUMS(term))                                                                        \
        add_atom_sum(output->sums, first_sum + SWEEP, slot, j.term##_sum);

#define FINISH_MANY_BODY(term, first_sum)                                                                    \
    real term##_sum = ADDS_UP_SUMS(term) ? reduce_over_lanes(team, row->term##_sums) : 0;                    \
    if (SWEEP == SWEEP_ENERGY && is_first && has_atom) {                                                     \
        real derivatives[DERIVATIVE_ROOM] = {0};                                                             \
        const Yield own = term##_own(physics, slot, derivatives);                                            \
        output->tally.column[COLUMN_CUSTOM] += own.interaction.energy;                                       \
        FOR_EACH_DERIVATIVE(k) output->derivatives[k] += derivatives[k];                                     \
        term##_sum += own.first.w;                                                                           \
        force += own.first.xyz;                                                                              \
        if (term##_READS_POSITIONS)                                                                          \
            tally_moment(&output->tally, physics, slot, own.first.xyz);                                      \
    }                                                                                                        \
    if (has_atom && ADDS_UP_SUMS(term))                                                                      \
        add_atom_sum(output->sums, first_sum + SWEEP, slot, term##_sum);
