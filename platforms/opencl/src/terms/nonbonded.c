#include "terms/nonbonded.h"

#include "device/rehearsal.h"
#include "model/method.h"
#include "terms/modifier.h"
#include "terms/splitting.h"

#include <stdio.h>

static void write_source(const Term *term, Text *source) {
    const Nonbonded *self = (const Nonbonded *)term;
    cp_write_coulomb(&self->flavour, source);
    cp_write_lennard_jones(&self->parameters.model, &self->flavour, self->parameters.has_power4, source);
}

static void write_name(const Term *term, char *name, size_t capacity) {
    const Nonbonded *self = (const Nonbonded *)term;
    const Flavour *flavour = &self->flavour;
    (void)snprintf(name, capacity, "%s, %s%s%s%s%s", flavour->coulomb_label, flavour->rule_label,
                   self->parameters.has_power4 ? ", 12-6-4" : "",
                   cp_lj_modifier(&self->parameters.model).label, flavour->grid_label,
                   flavour->has_lj_cutoff ? ", twin-cutoff" : "");
}

typedef struct {
    const Nonbonded *self;
    Site site;
} Upload;

static cp_status write_particles(void *context, int first, int end, double *scratch) {
    const Upload *upload = context;
    const Nonbonded *self = upload->self;
    const Parameters *p = &self->parameters;
    const int count = end - first;
    double *charges = scratch, *lj = scratch + count;
    for (int k = 0; k < count; k++) {
        const cp_particle *particle = &p->model.particles[first + k];
        charges[k] = packed_charge(particle->charge);
        cp_pack_lennard_jones(&p->model, &self->flavour, p->type_is_active, particle, lj + 4 * (size_t)k);
    }
    TRY(cp_atoms_write_scalars(upload->site.queue, upload->site.atoms, self->term.points, first, count,
                               charges));
    return cp_atoms_write_values(upload->site.queue, upload->site.atoms, self->term.column, first, count, lj);
}

static cp_status write_exceptions(void *context, int first, int end, double *scratch) {
    const Upload *upload = context;
    const Links *links = &upload->self->term.links;
    const Queue *queue = upload->site.queue;
    for (int k = first; k < end; k++) {
        const cp_exception *e = &upload->self->parameters.model.exceptions[k];
        pack_exception(e->charge_product, e->sigma, e->epsilon, scratch + 4 * (size_t)(k - first));
    }
    return cp_buffer_write_reals(queue, &links->buffer,
                                 links->sections.parameters + 4 * (size_t)first * queue->runtime->real_size,
                                 4 * (size_t)(end - first), scratch);
}

static cp_status prepare(Term *term, Site site, const double *globals) {
    Nonbonded *self = (Nonbonded *)term;
    Parameters *p = &self->parameters;
    cp_error *error = site.queue->runtime->error;
    Upload upload = {self, site};
    bool are_new = false;
    TRY(cp_parameters_set_globals(p, &self->flavour, globals, &are_new, error));
    TRY(cp_blocks_write(&p->stale_particles, 5, write_particles, &upload, error));
    TRY(cp_blocks_write(&p->stale_exceptions, 4, write_exceptions, &upload, error));
    if (p->table_is_stale)
        TRY(cp_upload_type_table(&p->model, site.queue, &self->type_table));
    if (p->offsets_are_stale)
        TRY(cp_offsets_upload(site.queue, &self->offsets, &p->model));
    p->table_is_stale = p->offsets_are_stale = false;
    if (are_new)
        TRY(cp_offsets_apply(site, &self->offsets, term, &self->flavour, p->globals, p->model.global_count));
    p->globals_apply = !is_rehearsing(site.queue->runtime);
    return CP_OK;
}

static cp_status add_constants(Term *term, cp_selection selection, Constants *sum, cp_error *error) {
    (void)error;
    const Nonbonded *self = (const Nonbonded *)term;
    const cp_model *model = &self->parameters.model;
    const Totals *totals = &self->parameters.totals;
    const Flavour *flavour = &self->flavour;
    double correction = 0, plasma = 0;
    if (selection.direct) {
        correction = self->parameters.dispersion_correction / sum->volume;
        if (flavour->exclusions_feel_field)
            sum->terms[CP_TERM_COULOMB] += field_self_energy(flavour, totals->charge_squared);
    }
    if (selection.reciprocal && uses_ewald(model)) {
        plasma = background_energy(flavour, sum->volume, totals->charge, totals->charge);
        sum->terms[CP_TERM_COULOMB_RECIPROCAL] += plasma + ewald_self_energy(flavour, totals->charge_squared);
        if (model->method == CP_LJPME)
            sum->terms[CP_TERM_LJ_RECIPROCAL] += dispersion_self_energy(flavour, totals->grid_c6);
    }
    sum->terms[CP_TERM_DISPERSION_CORRECTION] += correction;
    /* An energy that goes as 1 / V is its own virial along each axis. */
    sum->virial += plasma + correction;
    return CP_OK;
}

static void note_parameters(Nonbonded *self) {
    self->term.is_idle = self->parameters.active_count == 0 && !self->parameters.has_lj_offsets;
    self->term.revision = self->parameters.has_power4;
}

static cp_status update(Term *term, cp_force model, const cp_changes *changes, cp_error *error) {
    Nonbonded *self = (Nonbonded *)term;
    REQUIRE(model.nonbonded != NULL, "a nonbonded force takes only a nonbonded model");
    TRY(cp_parameters_update(&self->parameters, model.nonbonded, changes, error));
    note_parameters(self);
    return CP_OK;
}

static void destroy(UNUSED void *user, void *term) {
    Nonbonded *self = (Nonbonded *)term;
    cp_links_free_cpu_copy(&self->term.links);
    cp_pool_release(&self->parameters.memory);
}

cp_status cp_nonbonded_create(const Queue *queue, const cp_model *model, Atoms *atoms, Nonbonded **created) {
    static const TermKind kind = {write_source, write_name, prepare, add_constants, update};
    Runtime *runtime = queue->runtime;
    TRY(ALLOCATE_FOR(runtime, *created, 1));
    Nonbonded *self = *created;
    TRY(cp_pool_hold(&runtime->pool, destroy, NULL, self, runtime->error));
    self->term = (Term){.kind = &kind,
                        .cutoff = pair_cutoff(model->method, model->cutoff),
                        .tally_column = COLUMN_LJ,
                        .column = claim_values(atoms, 1),
                        .inert = {0, 1},
                        .points = claim_points(atoms)};
    cp_choose_coulomb(model, is_double(runtime), &self->flavour);
    cp_choose_lennard_jones(model, is_double(runtime), &self->flavour);
    TRY(cp_parameters_create(model, &self->parameters, runtime->error));
    note_parameters(self);
    TRY(cp_links_create(exception_pairs(model), model->particle_count, &self->term.links, runtime->error));
    TRY(cp_links_upload(queue, &self->term.links, 4 * (size_t)model->exception_count * runtime->real_size));
    if (self->flavour.coulomb == COULOMB_EWALD_TABLE)
        TRY(cp_upload_coulomb_table(&self->flavour, queue, &self->coulomb_table));
    return CP_OK;
}
