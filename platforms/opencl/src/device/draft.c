#include "device/draft.h"

void cp_draft_include(Draft *draft, const char *const *sources, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_new = sources[i][0] != '\0';
        for (size_t k = 0; k < draft->source_count && k < MAX_DRAFT_ITEMS; k++)
            is_new &= draft->sources[k] != sources[i];
        if (!is_new)
            continue;
        if (draft->source_count < MAX_DRAFT_ITEMS)
            draft->sources[draft->source_count] = sources[i];
        draft->source_count++;
        cp_text_add(&draft->text, "%s", sources[i]);
    }
}

void cp_draft_define(Draft *draft, const Define *defines, size_t count) {
    for (size_t i = 0; i < count; i++, draft->define_count++) {
        if (draft->define_count < MAX_DRAFT_ITEMS)
            draft->defines[draft->define_count] = defines[i];
    }
}

void cp_draft_limit_registers(Draft *draft, int registers, int group_size) {
    DRAFT_DEFINE(draft, {"-cl-nv-maxrregcount", registers}, {"UNSTATED_GROUP_SIZE", group_size});
    draft->group_size = group_size;
}

static cp_status build(Runtime *runtime, TeamKind team, const Draft *draft, const Export *exports,
                       size_t count) {
    TRY(cp_text_check(&draft->text, runtime->error));
    if (draft->source_count > MAX_DRAFT_ITEMS || draft->define_count > MAX_DRAFT_ITEMS)
        return FAIL(runtime->error, CP_UNSUPPORTED, "the program of %s has too many parts", exports->name);
    const char *text = draft->text.characters;
    return cp_build_for_team(runtime, team,
                             (Recipe){&text, 1, draft->defines, draft->define_count, exports, count});
}

cp_status cp_draft_build(Runtime *runtime, TeamKind team, Draft *draft, const Export *exports, size_t count) {
    const cp_status status = build(runtime, team, draft, exports, count);
    for (size_t i = 0; i < count && draft->group_size > 0; i++)
        exports[i].kernel->group_size = draft->group_size;
    cp_text_free(&draft->text);
    return status;
}
