/* Writes a batch's program: each term's source under a prefix of its own, and the lists that the traversal
 * expands. */
#include "pairs/pairs.h"

static void write_term(Text *source, const Term *term, const char *family, int number) {
    cp_text_add(source,
                "#define TERM(name) %s%d_##name\n#define TERM_COLUMN %d\n#define TERM_CONSTANTS %zu\n",
                family, number, term->column, term->first_constant);
    term->kind->write_source(term, source);
    cp_text_add(source, "#undef TERM\n#undef TERM_COLUMN\n#undef TERM_CONSTANTS\n");
}

static bool is_lennard_jones(const Batch *batch, const Term *term) {
    return batch->nonbonded != NULL && term == &batch->nonbonded->term;
}

static void write_terms(Text *source, const Batch *batch) {
    /* Coulomb and the exceptions need the nonbonded source, even where its own term is idle. */
    if (batch->nonbonded != NULL && !is_lennard_jones(batch, batch->row_terms[0]))
        write_term(source, &batch->nonbonded->term, "idle", 0);
    for (int k = 0; k < batch->row_term_count; k++)
        write_term(source, batch->row_terms[k], "row", k);
    for (int k = 0; k < batch->group_term_count; k++)
        write_term(source, batch->group_terms[k], "group", k);

    cp_text_add(source, "/* prefix, tally column, joins Coulomb, may be inert, has derivatives */\n#define "
                        "FOR_EACH_ROW_TERM(X)");
    for (int k = 0; k < batch->row_term_count; k++) {
        const Term *term = batch->row_terms[k];
        const bool joins =
            k == 0 && batch->nonbonded != NULL && term->cutoff == batch->nonbonded->term.cutoff;
        cp_text_add(source, " X(row%d, %d, %d, %d, %d)", k, term->tally_column, joins,
                    term->inert.column >= 0, term->derivative_count > 0);
    }
    cp_text_add(source, "\n/* prefix, number, tally column */\n#define FOR_EACH_GROUP_TERM(X)");
    for (int k = 0; k < batch->group_term_count; k++)
        cp_text_add(source, " X(group%d, %d, %d)", k, k, batch->group_terms[k]->tally_column);
    cp_text_add(source, "\n");
}

static cp_status build(Runtime *runtime, const Batch *batch, bool is_split, int derivative_count,
                       const char *terms, Kernel *kernel) {
    const bool has_groups = batch->group_term_count > 0, has_coulomb = batch->nonbonded != NULL;
    const char *const sources[] = {cp_source_device_team,
                                   cp_source_atoms_layout,
                                   cp_source_list_layout,
                                   cp_source_terms_layout,
                                   cp_source_pairs_layout,
                                   cp_source_terms_term,
                                   terms,
                                   cp_source_pairs_output,
                                   cp_source_pairs_cutoff_step,
                                   has_coulomb ? cp_source_pairs_exceptions : "",
                                   has_groups ? cp_source_list_scan : "",
                                   has_groups ? cp_source_pairs_groups : "",
                                   cp_source_list_probes,
                                   cp_source_list_row,
                                   cp_source_list_prune,
                                   cp_source_pairs_interact,
                                   cp_source_pairs_pairs};
    const bool records = batch->variant == RECORDING_VARIANT, adds_steps = batch->variant == PRESSURE_VARIANT;
    const Define defines[] = {
        {"HAS_ROWS", batch->list != NULL},
        {"HAS_GROUPS", has_groups},
        {"HAS_COULOMB", has_coulomb},
        {"HAS_CUSTOM_ROWS", batch->row_term_count > is_lennard_jones(batch, batch->row_terms[0])},
        {"POINTS_TELL_INERT", points_tell_inert(batch)},
        {"FIT_VALUES", has_coulomb ? fit_values(&batch->nonbonded->flavour) : 1},
        {"DERIVATIVE_COUNT", derivative_count},
        {"TALLY", records      ? TALLY_NOTHING
                  : adds_steps ? TALLY_DETAILS
                               : batch->variant},
        {"ADDS_CUTOFF_STEPS", adds_steps},
        {"RECORDS_PAIRS", records},
        {"IS_SPLIT", is_split}};
    const Export exports[] = {{"pairs", kernel}};
    return cp_build(runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

cp_status cp_pairs_build(Runtime *runtime, const Batch *batch, bool is_split, int derivative_count,
                         Kernel *kernel) {
    Text terms = {0};
    write_terms(&terms, batch);
    cp_status status = cp_text_check(&terms, runtime->error);
    if (status == CP_OK)
        status = build(runtime, batch, is_split, derivative_count, terms.characters, kernel);
    cp_text_free(&terms);
    return status;
}
