/* Which simulations can have replicas, which of those belong together, and how many. */
#include "replicas/replica.h"

#include "dynamics/bath.h"
#include "dynamics/program/state.h"
#include "evaluation/state.h"
#include "terms/custom.h"

#include <string.h>

/* With so many in all, the largest GPU is full. */
enum { ATOMS_WORTH_SHARING = 1 << 22, MOST_REPLICAS = 1 << 12 };
/* For the buffers that a replica borrows, and those that a source makes only when it first steps. */
enum { BYTES_AN_ATOM = 512, BYTES_A_REPLICA = 1 << 18 };
/* The lists grow, and a batch's memory doubles. */
enum { ROOM_TO_GROW = 4 };

static const Force *force_of(const PairForces *pairs, int number) {
    const Member *member = &pairs->members[number];
    return &pairs->engines[0][member->family]->forces.items[member->place];
}

static bool is_inside(const Program *program, int instruction, int block) {
    int own = program->instructions[instruction].block;
    while (own > block)
        own = program->instructions[own].block;
    return own == block;
}

/* Such a move waits in a buffer of the program's, which does not travel. */
static bool may_stay_unconstrained(const Program *program, int move) {
    const Computation *computation = program->instructions[move].computation;
    if (computation == NULL || !computation->displacement.is_written)
        return false;
    for (int i = move + 1; i < program->count; i++)
        if (program->instructions[i].action == CP_CONSTRAIN_POSITIONS &&
            is_inside(program, move, program->instructions[i].block))
            return false;
    return true;
}

static const char *why_no_program(const Program *program) {
    if (program->needs_derivatives)
        return "its integrator reads derivatives of the energy";
    for (int i = 0; i < program->count; i++) {
        const Instruction *own = &program->instructions[i];
        if (own->is_shared && own->result != CP_STEP_SIZE)
            return "its integrator sets a parameter of the Context";
        if (may_stay_unconstrained(program, i))
            return "its integrator may leave a move to be constrained in a later step";
    }
    return NULL;
}

const char *cp_why_no_replica(const Run *run, const cp_integrator *integrator) {
    const PairForces *pairs = &run->potential.pairs;
    if (pairs->device_count > 1)
        return "it runs on several devices";
    if (run->health.outermost != &run->health)
        return "it is a part of another simulation";
    for (int k = 0; k < pairs->count; k++) {
        const Reciprocal *reciprocal = &force_of(pairs, k)->reciprocal;
        if (reciprocal->coulomb.uses_host_fft || reciprocal->dispersion.uses_host_fft)
            return "its PME grid needs OpenMM's Fourier transform";
    }
    return integrator != NULL && integrator->program != NULL ? why_no_program(&integrator->program->analysis)
                                                             : NULL;
}

static bool is_same_text(const Text *a, const Text *b) {
    return a->length == b->length && memcmp(a->characters, b->characters, a->length) == 0;
}

static bool is_same_mesh(const Mesh *a, const Mesh *b) {
    return a->size.x == b->size.x && a->size.y == b->size.y && a->size.z == b->size.z;
}

static bool are_forces_alike(const Force *a, const Force *b) {
    if (a->term->kind != b->term->kind || a->term->cutoff != b->term->cutoff)
        return false;
    if (a->nonbonded == NULL)
        return is_same_text(&((const Custom *)a->term)->source, &((const Custom *)b->term)->source);
    return a->nonbonded->parameters.model.method == b->nonbonded->parameters.model.method &&
           is_same_mesh(&a->reciprocal.coulomb, &b->reciprocal.coulomb) &&
           is_same_mesh(&a->reciprocal.dispersion, &b->reciprocal.dispersion);
}

static bool are_potentials_alike(const Potential *a, const Potential *b) {
    const Bonded *one = &a->terms.bonded, *other = &b->terms.bonded;
    bool are = one->set_count == other->set_count &&
               a->terms.collective.parts.part_count == b->terms.collective.parts.part_count;
    for (int k = 0; are && k < a->pairs.count; k++)
        are = are_forces_alike(force_of(&a->pairs, k), force_of(&b->pairs, k));
    for (int k = 0; are && k < one->set_count; k++)
        are = one->sets[k]->model.term_count == other->sets[k]->model.term_count &&
              cp_sets_share_function(one->sets[k], other->sets[k]);
    return are;
}

static bool are_programs_alike(const Program *a, const Program *b) {
    bool are =
        a->count == b->count && a->variable_count == b->variable_count && a->global_count == b->global_count;
    for (int i = 0; are && i < a->count; i++) {
        const Instruction *one = &a->instructions[i], *other = &b->instructions[i];
        are = one->action == other->action &&
              (one->computation == NULL || cp_computations_match(one->computation, other->computation));
    }
    return are;
}

static bool are_baths_alike(const cp_bath *a, const cp_bath *b) {
    if (a == NULL || b == NULL)
        return a == b;
    return a->work.subsystem_count == b->work.subsystem_count && a->longest_chain == b->longest_chain;
}

static bool are_integrators_alike(const cp_integrator *a, const cp_integrator *b) {
    if (a->program == NULL || b->program == NULL)
        return a->program == b->program && a->scheme == b->scheme;
    return are_programs_alike(&a->program->analysis, &b->program->analysis);
}

bool cp_can_trade_states(const Run *a, const cp_integrator *integrator_a, const Run *b,
                         const cp_integrator *integrator_b) {
    const PairForces *one = &a->potential.pairs, *other = &b->potential.pairs;
    bool can = a->topology.atom_count == b->topology.atom_count && a->barostat_count == b->barostat_count &&
               one->count == other->count && host_of(a)->precision == host_of(b)->precision;
    for (int k = 0; can && k < one->count; k++)
        can = one->members[k].family == other->members[k].family;
    return can && (integrator_a == NULL || integrator_b == NULL ||
                   (are_integrators_alike(integrator_a, integrator_b) &&
                    are_baths_alike(integrator_a->bath, integrator_b->bath)));
}

bool cp_are_alike(const Run *a, const cp_integrator *integrator_a, const Run *b,
                  const cp_integrator *integrator_b) {
    return (integrator_a == NULL) == (integrator_b == NULL) &&
           cp_can_trade_states(a, integrator_a, b, integrator_b) &&
           host_of(a)->device == host_of(b)->device &&
           a->topology.constraint_count == b->topology.constraint_count &&
           a->topology.site_count == b->topology.site_count &&
           are_potentials_alike(&a->potential, &b->potential);
}

int cp_replicas_capacity(const Run *run) {
    const PairForces *pairs = &run->potential.pairs;
    const Runtime *runtime = run->atoms.runtime;
    const int atom_count = run->atoms.buffers.atom_count;
    size_t bytes = BYTES_A_REPLICA + (size_t)BYTES_AN_ATOM * atom_count + runtime->device_bytes;
    for (int family = 0; family < pairs->family_count; family++)
        bytes += pairs->engines[0][family]->runtime.device_bytes;
    const cl_ulong fitting = runtime->device.max_buffer_bytes / (ROOM_TO_GROW * bytes);
    const int useful = smaller(ATOMS_WORTH_SHARING / atom_count, MOST_REPLICAS);
    return larger(fitting < (cl_ulong)useful ? (int)fitting : useful, 1);
}
