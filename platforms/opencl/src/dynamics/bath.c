#include "dynamics/bath.h"

#include "dynamics/constraints/graph.h"
#include "dynamics/run.h"

#include <string.h>

/* An atom that has its place among the step's work-items cannot ride with another. */
static cp_status find_tied_atoms(Pool *scratch, const Run *run, bool **is_tied, cp_error *error) {
    const cp_topology *topology = &run->topology;
    TRY(ALLOCATE_IN(scratch, error, *is_tied, topology->atom_count));
    for (int k = 0; k < topology->constraint_count; k++)
        for (int end = 0; end < 2; end++)
            (*is_tied)[topology->constraints[k].atoms[end]] = true;
    for (int k = 0; k < topology->site_count; k++)
        for (int p = 0; p < topology->sites[k].parent_count; p++)
            (*is_tied)[topology->site_parents[topology->sites[k].first_parent + p].atom] = true;
    return CP_OK;
}

static cp_status check_paired_atom(const cp_topology *topology, const Role *roles, int atom,
                                   cp_error *error) {
    REQUIRE(atom >= 0 && atom < topology->atom_count, "a pair names particle %d, but there are %d", atom,
            topology->atom_count);
    if (is_frozen(topology->masses[atom]))
        return FAIL(error, CP_UNSUPPORTED, "particle %d is in a thermostated pair, but cannot move", atom);
    if (roles[atom].partner >= 0)
        return FAIL(error, CP_UNSUPPORTED, "particle %d is in two thermostated pairs", atom);
    return CP_OK;
}

static cp_status pair_roles(Pool *scratch, Run *run, const cp_atom_pair *pairs, int count, Role **result,
                            cp_error *error) {
    const cp_topology *topology = &run->topology;
    REQUIRE(count == 0 || (count > 0 && pairs != NULL), "the pairs are missing");
    TRY(cp_step_plan(&run->solver, error)); /* which checks the constraints */
    bool *is_tied;
    TRY(find_tied_atoms(scratch, run, &is_tied, error));
    TRY(ALLOCATE_IN(scratch, error, *result, topology->atom_count));
    Role *roles = *result;
    for (int atom = 0; atom < topology->atom_count; atom++)
        roles[atom] = (Role){.partner = -1, .subsystem = -1};
    for (int k = 0; k < count; k++) {
        const int first = pairs[k].first, second = pairs[k].second;
        REQUIRE(first != second, "particle %d is paired with itself", first);
        TRY(check_paired_atom(topology, roles, first, error));
        TRY(check_paired_atom(topology, roles, second, error));
        if (is_tied[first] && is_tied[second])
            return FAIL(error, CP_UNSUPPORTED,
                        "particles %d and %d of a thermostated pair both have constraints or virtual sites",
                        first, second);
        /* As OpenMM does, the pairs draw after as many random numbers as there are single atoms. */
        const int first_random = topology->atom_count - 2 * (count - k);
        roles[first] = (Role){second, -1, first_random, true, !is_tied[first]};
        roles[second] = (Role){first, -1, first_random, false, is_tied[first]};
    }
    return CP_OK;
}

cp_status cp_simulation_check_pairs(Run *run, const cp_atom_pair *pairs, int count, cp_error *error) {
    Pool scratch = {0};
    Role *roles;
    return count == 0
               ? CP_OK
               : cp_pool_release_after(&scratch, pair_roles(&scratch, run, pairs, count, &roles, error));
}

static cp_status assign_subsystems(const cp_topology *topology, const cp_bath_layout *layout, Role *roles,
                                   cp_error *error) {
    const int *subsystems = layout->subsystem_of_atom;
    REQUIRE(subsystems != NULL, "the atoms' subsystems are missing");
    for (int atom = 0; atom < topology->atom_count; atom++) {
        const int own = subsystems[atom], partner = roles[atom].partner;
        REQUIRE(own >= -1 && own < layout->subsystem_count,
                "particle %d is in subsystem %d, but there are %d", atom, own, layout->subsystem_count);
        REQUIRE(partner < 0 || (own >= 0 && subsystems[partner] == own),
                "particles %d and %d are a pair, but do not share a subsystem", atom, partner);
        roles[atom].subsystem = is_frozen(topology->masses[atom]) ? -1 : own;
    }
    for (int k = 0; k < topology->constraint_count; k++) {
        const int *atoms = topology->constraints[k].atoms;
        REQUIRE(
            subsystems[atoms[0]] == subsystems[atoms[1]] || !can_move(topology, &topology->constraints[k]),
            "a constraint joins particles %d and %d, which are in different subsystems", atoms[0], atoms[1]);
    }
    return CP_OK;
}

static cp_status send_roles(Pool *scratch, cp_bath *bath, const cp_bath_layout *layout, cp_error *error) {
    const cp_topology *topology = bath->step->topology;
    Role *roles;
    TRY(pair_roles(scratch, bath->run, layout->pairs, layout->pair_count, &roles, error));
    if (layout->subsystem_count > 0)
        TRY(assign_subsystems(topology, layout, roles, error));
    return cp_buffer_write(queue_for(bath->step->atoms.runtime, error), &bath->buffer, 0,
                           topology->atom_count * sizeof *roles, roles);
}

static size_t subsystem_bytes(const cp_bath *bath) {
    return bath->work.subsystem_count > 0 ? bath->step->topology->atom_count * sizeof(int) : 0;
}

cp_bath_layout cp_bath_layout_of(const cp_bath *bath) {
    return (cp_bath_layout){(const cp_atom_pair *)((const char *)bath->layout.data + subsystem_bytes(bath)),
                            bath->pair_count, bath->layout.data, bath->work.subsystem_count,
                            bath->longest_chain};
}

static cp_status keep_layout(cp_bath *bath, const cp_bath_layout *layout, cp_error *error) {
    const size_t first = subsystem_bytes(bath), rest = bath->pair_count * sizeof *layout->pairs;
    TRY(cp_storage_reserve(&bath->step->atoms.runtime->pool, &bath->layout, first + rest, error));
    if (first > 0)
        memcpy(bath->layout.data, layout->subsystem_of_atom, first);
    if (rest > 0)
        memcpy((char *)bath->layout.data + first, layout->pairs, rest);
    bath->run->update_count++;
    return CP_OK;
}

cp_status cp_bath_rearrange(cp_bath *bath, const cp_bath_layout *layout, cp_error *error) {
    REQUIRE(layout->pair_count == bath->pair_count && layout->subsystem_count == bath->work.subsystem_count,
            "a bath cannot change its number of pairs or subsystems");
    Pool scratch = {0};
    TRY(cp_pool_release_after(&scratch, send_roles(&scratch, bath, layout, error)));
    return keep_layout(bath, layout, error);
}

static cp_status reserve(cp_bath *bath, cp_error *error) {
    const cp_step *step = bath->step;
    const Queue *queue = queue_for(step->atoms.runtime, error);
    const int atom_count = step->topology->atom_count;
    const size_t number = queue->runtime->mixed_size, chains = 2 * (size_t)bath->work.subsystem_count;
    const size_t rows = larger(step_groups(step->constants.counts),
                               divide_up(atom_count, step_group_size(step->constants.counts)));
    const size_t bead_bytes = chains * bath->longest_chain * 2 * number;
    const Section sections[] = {{&bath->work.chains, chains * sizeof(Chain)},
                                {&bath->work.beads, bead_bytes},
                                {&bath->work.old_beads, bead_bytes},
                                {&bath->work.energies, rows * chains * number},
                                {&bath->work.scales, (2 * rows + chains) * number},
                                {0}};
    TRY(ALLOCATE_FOR(queue->runtime, bath->chains, chains));
    TRY(cp_buffer_reserve_sections(queue->runtime, &bath->buffer, atom_count * sizeof(Role), sections));
    return cp_buffer_clear(queue, &bath->buffer, bath->buffer.bytes);
}

cp_status cp_simulation_add_bath(Run *run, const cp_bath_layout *layout, cp_bath **bath, cp_error *error) {
    *bath = NULL;
    REQUIRE(layout->subsystem_count == 0 || (layout->subsystem_count > 0 && layout->longest_chain > 0),
            "a bath cannot have %d subsystems with chains of up to %d beads", layout->subsystem_count,
            layout->longest_chain);
    TRY(cp_step_plan(&run->solver, error));
    cp_bath *created = NULL;
    TRY(ALLOCATE_FOR(run->atoms.runtime, created, 1));
    *created = (cp_bath){.run = run,
                         .step = &run->solver,
                         .work.subsystem_count = layout->subsystem_count,
                         .pair_count = layout->pair_count,
                         .longest_chain = larger(layout->longest_chain, 1),
                         .next = run->baths};
    TRY(reserve(created, error));
    TRY(cp_bath_rearrange(created, layout, error));
    *bath = run->baths = created;
    return CP_OK;
}
