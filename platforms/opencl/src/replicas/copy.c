/* Gives a replica's simulation what its source was given, but for the derivatives, which no step reads. */
#include "replicas/replica.h"

#include "dynamics/bath.h"
#include "dynamics/program/state.h"
#include "evaluation/state.h"

#include <stdatomic.h>

static cp_status copy_pair_forces(Pool *scratch, Run *run, const PairForces *pairs, cp_error *error) {
    if (pairs->count == 0)
        return CP_OK;
    cp_pair_force *forces;
    cp_custom_model *customs;
    TRY(ALLOCATE_IN(scratch, error, forces, pairs->count));
    TRY(ALLOCATE_IN(scratch, error, customs, pairs->count));
    for (int k = 0; k < pairs->count; k++) {
        const Member *member = &pairs->members[k];
        forces[k] = (cp_pair_force){cp_pair_forces_model(pairs, k), member->direct_groups,
                                    member->reciprocal_groups, false};
        if (forces[k].model.custom == NULL)
            continue;
        customs[k] = *forces[k].model.custom;
        customs[k].derivative_count = 0;
        forces[k].model.custom = &customs[k];
    }
    const cp_options *given = &pairs->engines[0][0]->options;
    const cp_options options = {
        .lanes = given->lanes, .single_queue = true, .list_capacity = given->list_capacity};
    return cp_simulation_set_pair_forces(run, forces, pairs->count, CP_ALL_FORCES, &options, error);
}

static cp_status copy_collective(Pool *scratch, Run *run, const Parts *parts, const CollectiveForce *force,
                                 cp_error *error) {
    HostPart *const *own = parts->parts + force->variables.first;
    const int count = force->variables.end - force->variables.first;
    cp_variable *variables;
    TRY(ALLOCATE_IN(scratch, error, variables, count));
    for (int k = 0; k < count; k++)
        variables[k] =
            (cp_variable){own[k]->set_number, own[k]->members.given_centroids, own[k]->members.given_rmsd};
    const cp_collective copy = {__builtin_ctz(force->group_bit), count, variables,
                                force->has_function ? own[count]->set_number : CP_NO_SET};
    return cp_simulation_add_collective(run, &copy, &(int){0}, error);
}

static cp_status copy_collision_groups(Pool *scratch, Run *run, const Run *source, cp_error *error) {
    const Buffer *buffer = &source->collider.groups;
    if (buffer->memory == NULL)
        return CP_OK;
    int *groups;
    TRY(ALLOCATE_IN(scratch, error, groups, source->topology.atom_count));
    TRY(cp_buffer_read(queue_for(source->atoms.runtime, error), buffer, 0, buffer->bytes, groups));
    return cp_simulation_set_collision_groups(run, groups, error);
}

static cp_status copy_forces(Pool *scratch, Run *run, const Run *source, cp_error *error) {
    const Bonded *bonded = &source->potential.terms.bonded;
    const Parts *parts = &source->potential.terms.collective.parts;
    TRY(copy_pair_forces(scratch, run, &source->potential.pairs, error));
    for (int k = 0; k < bonded->set_count; k++) {
        const cp_bonded_set set = cp_set_description(bonded->sets[k]);
        TRY(cp_simulation_add_bonded_set(run, &set, &(int){0}, error));
    }
    for (int k = 0; k < parts->force_count; k++)
        TRY(copy_collective(scratch, run, parts, &parts->forces[k], error));
    for (int k = 0; k < source->barostat_count; k++) {
        const Barostat *barostat = &source->barostats[k];
        TRY(cp_simulation_add_barostat(run, &barostat->settings, barostat->molecule_of_atom,
                                       barostat->scaler.molecule_count, &(int){0}, error));
    }
    return copy_collision_groups(scratch, run, source, error);
}

static cp_status update_set(Run *run, int number, const BondedSet *source, cp_error *error) {
    if (source->revision == 0)
        return CP_OK;
    const cp_bonded_set set = cp_set_description(source);
    if (set.kind == CP_FORMULA_TERMS || set.kind == CP_MAPPED_TORSIONS)
        TRY(cp_simulation_update_bonded_functions(run, number, &set, error));
    return cp_simulation_update_bonded_terms(run, number, 0, set.term_count, set.parameters, error);
}

static cp_status update_references(Run *run, const Parts *parts, cp_error *error) {
    for (int force = 0; force < parts->force_count; force++) {
        const Range variables = parts->forces[force].variables;
        for (int k = variables.first; k < variables.end; k++)
            if (parts->parts[k]->set == NULL)
                TRY(cp_simulation_update_rmsd(run, force, k - variables.first,
                                              &parts->parts[k]->members.given_rmsd, error));
    }
    return CP_OK;
}

static cp_status update_parameters(Replica *replica, const Run *source, cp_error *error) {
    const PairForces *pairs = &source->potential.pairs;
    const Bonded *bonded = &source->potential.terms.bonded;
    for (int k = 0; k < pairs->count; k++)
        TRY(cp_simulation_update_pair_force(replica->run, k, cp_pair_forces_model(pairs, k), NULL, error));
    for (int k = 0; k < bonded->set_count; k++)
        TRY(update_set(replica->run, k, bonded->sets[k], error));
    TRY(update_references(replica->run, &source->potential.terms.collective.parts, error));
    if (replica->bath == NULL)
        return CP_OK;
    const cp_bath_layout layout = cp_bath_layout_of(replica->origin.bath);
    return cp_bath_rearrange(replica->bath, &layout, error);
}

static cp_status copy_integrator(Replica *replica, const cp_integrator *integrator, cp_error *error) {
    if (integrator->program != NULL && replica->program == NULL) {
        const cp_program_description description = description_of(&integrator->program->analysis);
        const cp_program_callbacks callbacks = cp_replica_program_callbacks(replica);
        TRY(cp_simulation_add_program(replica->run, &description, &callbacks, &replica->program, error));
        replica->origin.program = integrator->program;
    }
    if (integrator->bath != NULL && replica->bath == NULL) {
        const cp_bath_layout layout = cp_bath_layout_of(integrator->bath);
        TRY(cp_simulation_add_bath(replica->run, &layout, &replica->bath, error));
        replica->origin.bath = integrator->bath;
    }
    return CP_OK;
}

static bool are_two(const void *one, const void *other) {
    return one != NULL && other != NULL && one != other;
}

static bool can_serve(const Origin *origin, const Run *source, const cp_integrator *integrator) {
    return origin->edition == source->edition &&
           (integrator == NULL ||
            !(are_two(origin->program, integrator->program) || are_two(origin->bath, integrator->bath)));
}

cp_status cp_replica_copy(Replica *replica, const cp_host *seat, Run *source, const cp_integrator *integrator,
                          cp_error *error) {
    static atomic_llong last_edition;
    if (source->edition == 0)
        source->edition = atomic_fetch_add(&last_edition, 1) + 1;
    if (!can_serve(&replica->origin, source, integrator)) {
        Pool scratch = {0};
        cp_replica_close(replica);
        TRY(cp_replica_open(replica, seat, source, error));
        TRY(cp_pool_release_after(&scratch, copy_forces(&scratch, replica->run, source, error)));
    } else if (replica->origin.update_count != source->update_count) {
        TRY(update_parameters(replica, source, error));
    }
    replica->origin.edition = source->edition;
    replica->origin.update_count = source->update_count;
    return integrator != NULL ? copy_integrator(replica, integrator, error) : CP_OK;
}
