#include "queries/partners.h"

/* A job is a chain of loads, so a GPU splits a few atoms' work. An atom is near about ten super-clusters. */
enum { TEAMS_PER_UNIT = 8, MAX_SHARES = 16 };

const Links *cp_links_of(const Force *force) {
    return force->nonbonded != NULL ? &force->term->links
           : force->list != NULL    ? force->list->exclusions
                                    : NULL;
}

const Nonbonded *cp_nonbonded_of(const Force *force) {
    static const Nonbonded none;
    return force->nonbonded != NULL ? force->nonbonded : &none;
}

static void write_term(const Force *force, const Flavour *flavour, Text *source) {
    const Term *term = force->term;
    cp_text_add(source,
                "#define TERM(name) term_##name\n#define TERM_COLUMN %d\n#define TERM_CONSTANTS %zu\n",
                term->column, term->first_constant);
    if (flavour == NULL) {
        term->kind->write_source(term, source);
        return;
    }
    cp_write_coulomb(flavour, source);
    cp_write_lennard_jones(&force->nonbonded->parameters.model, flavour, false, source);
}

cp_status cp_partners_build(Runtime *runtime, const Force *force, const Flavour *flavour, const char *body,
                            const Export *exports, size_t export_count) {
    Text term = {0};
    write_term(force, flavour, &term);
    const char *const sources[] = {cp_source_device_team,
                                   QUERY_LAYOUTS,
                                   cp_source_pairs_layout,
                                   cp_source_terms_quick,
                                   cp_source_terms_term,
                                   term.characters,
                                   cp_source_pairs_output,
                                   cp_source_list_scan,
                                   cp_source_queries_partners,
                                   force->nonbonded != NULL ? cp_source_queries_links : "",
                                   body};
    const Define defines[] = {{"HAS_COULOMB", force->nonbonded != NULL},
                              {"HAS_JOBS", cp_links_of(force) == NULL},
                              {"FIT_VALUES", fit_values(&cp_nonbonded_of(force)->flavour)},
                              {"DERIVATIVE_COUNT", force->term->derivative_count}};
    cp_status status = cp_text_check(&term, runtime->error);
    if (status == CP_OK)
        status = cp_build(runtime, (Recipe){ITEMS(sources), ITEMS(defines), exports, export_count});
    cp_text_free(&term);
    return status;
}

VisitScalars cp_partners_scalars(const View *view, const Force *force, int lead_count) {
    const Runtime *runtime = view->runtime;
    const Atoms *atoms = view->atoms;
    const Nonbonded *nonbonded = cp_nonbonded_of(force);
    const Links *links = cp_links_of(force);
    VisitScalars scalars = {.sections = atoms->sections,
                            .links = links != NULL ? links->sections : (LinkSections){0},
                            .points = column_place(runtime, atoms, nonbonded->term.points),
                            .atom_count = atoms->count,
                            .stride = atoms->stride,
                            .periodic = atoms->periodic,
                            .type_count = nonbonded->parameters.model.type_count,
                            .periodic_exceptions =
                                atoms->periodic && nonbonded->parameters.model.periodic_exceptions,
                            .feel_reaction_field = nonbonded->flavour.exclusions_feel_field,
                            .lead_count = lead_count,
                            .share_count = 1,
                            .rule = nonbonded->flavour.rule,
                            .grid = nonbonded->flavour.grid,
                            .first_job_word = force->group_jobs.first_word,
                            .potential = nonbonded->flavour.potential};
    const int wanted_teams = runtime->device.is_gpu ? TEAMS_PER_UNIT * (int)runtime->device.compute_units : 0;
    while (scalars.share_count < MAX_SHARES && scalars.share_count * lead_count < wanted_teams)
        scalars.share_count *= 2;
    return scalars;
}
