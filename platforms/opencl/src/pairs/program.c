/* Writes a bundle's program: each term's source under a prefix of its own, and the lists that the traversal
 * expands. */
#include "pairs/pairs.h"

static void write_term(Text *source, const Term *term, const char *family, int number) {
    cp_text_add(source,
                "#define TERM(name) %s%d_##name\n#define TERM_COLUMN %d\n#define TERM_CONSTANTS %zu\n"
                "#define TERM_SUMS %d\n",
                family, number, term->column, term->first_constant, term->first_sum);
    term->kind->write_source(term, source);
    cp_text_add(source, "#undef TERM\n#undef TERM_COLUMN\n#undef TERM_CONSTANTS\n#undef TERM_SUMS\n");
}

static void write_terms(Text *source, const Bundle *bundle) {
    /* Coulomb and the exceptions need the nonbonded source, even where its own term is idle. */
    if (bundle->nonbonded != NULL && !is_lennard_jones(bundle, bundle->row_terms[0]))
        write_term(source, &bundle->nonbonded->term, "idle", 0);
    for (int k = 0; k < bundle->row_term_count; k++)
        write_term(source, bundle->row_terms[k], "row", k);
    for (int k = 0; k < bundle->group_term_count; k++)
        write_term(source, bundle->group_terms[k], "group", k);

    cp_text_add(source, "/* prefix, tally column, joins Coulomb, may be inert, has derivatives */\n#define "
                        "FOR_EACH_ROW_TERM(X)");
    for (int k = 0; k < bundle->row_term_count; k++) {
        const Term *term = bundle->row_terms[k];
        const bool joins =
            k == 0 && bundle->nonbonded != NULL && term->cutoff == bundle->nonbonded->term.cutoff;
        if (!term->is_many_body)
            cp_text_add(source, " X(row%d, %d, %d, %d, %d)", k, term->tally_column, joins,
                        term->inert.column >= 0, term->derivative_count > 0);
    }
    cp_text_add(source, "\n/* prefix, first sum */\n#define FOR_EACH_MANY_BODY_TERM(X)");
    for (int k = 0; k < bundle->row_term_count; k++) {
        if (bundle->row_terms[k]->is_many_body)
            cp_text_add(source, " X(row%d, %d)", k, bundle->row_terms[k]->first_sum);
    }
    cp_text_add(source, "\n/* prefix, number, tally column */\n#define FOR_EACH_GROUP_TERM(X)");
    for (int k = 0; k < bundle->group_term_count; k++)
        cp_text_add(source, " X(group%d, %d, %d)", k, k, bundle->group_terms[k]->tally_column);
    cp_text_add(source, "\n");
}

void cp_pairs_draft(const PairKernels *pairs, const Bundle *bundle, Draft *draft) {
    const bool has_list = has_lists(pairs->atoms);
    bool has_many_body = false;
    for (int k = 0; k < bundle->row_term_count; k++)
        has_many_body |= bundle->row_terms[k]->is_many_body;
    const bool has_groups = bundle->group_term_count > 0, has_coulomb = bundle->nonbonded != NULL;
    DRAFT_INCLUDE(draft, cp_source_device_team, cp_source_atoms_layout, cp_source_atoms_slots,
                  cp_source_list_layout, cp_source_terms_layout, cp_source_pairs_layout,
                  cp_source_terms_quick, cp_source_terms_term,
                  has_many_body ? cp_source_terms_many_body : "");
    write_terms(&draft->text, bundle);
    DRAFT_INCLUDE(draft, cp_source_pairs_output, cp_source_pairs_cutoff_step,
                  has_coulomb ? cp_source_pairs_exceptions : "", has_groups ? cp_source_list_scan : "",
                  has_groups ? cp_source_pairs_groups : "", cp_source_list_probes, cp_source_list_row,
                  cp_source_pairs_partner, has_many_body ? cp_source_pairs_many_body : "",
                  cp_source_pairs_interact, has_list ? cp_source_list_prune : "",
                  has_list ? cp_source_pairs_listed : cp_source_pairs_all_pairs, cp_source_pairs_pairs);
    const bool records = bundle->variant == RECORDING_VARIANT,
               adds_steps = bundle->variant == PRESSURE_VARIANT;
    DRAFT_DEFINE(
        draft, {"HAS_ROWS", bundle->list != NULL}, {"HAS_LIST", has_list},
        {"HAS_CUTOFF", pairs->atoms->longest_cutoff < MAX_COORDINATE},
        {"RENEWS_SLOTS", renews_slots(pairs->atoms, bundle)}, {"HAS_MANY_BODY", has_many_body},
        {"SWEEP", bundle->sweep}, {"HAS_GROUPS", has_groups}, {"HAS_COULOMB", has_coulomb},
        {"HAS_CUSTOM_ROWS", has_custom_rows(bundle)}, {"POINTS_TELL_INERT", points_tell_inert(bundle)},
        {"FIT_VALUES", has_coulomb ? fit_values(&bundle->nonbonded->flavour) : 1},
        {"DERIVATIVE_COUNT", bundle->derivative_count},
        {"TALLY", records      ? TALLY_NOTHING
                  : adds_steps ? TALLY_DETAILS
                               : bundle->variant},
        {"ADDS_CUTOFF_STEPS", adds_steps}, {"RECORDS_PAIRS", records}, {"IS_SPLIT", pairs->is_split});
}
