#include "device/batch/source.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define BLANKS " \n\\"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool holds(const char *start, const char *end, const char *word) {
    while (start < end && !starts_with(start, word))
        start++;
    return start < end;
}

static const char *copy(Text *text, const char *start, const char *end) {
    cp_text_add(text, "%.*s", (int)(end - start), start);
    return end;
}

/* With its continuations, and without its newline. */
static const char *end_of_line(const char *line) {
    const char *end = line + strcspn(line, "\n");
    return *end != '\0' && end > line && end[-1] == '\\' ? end_of_line(end + 1) : end;
}

static void declare(Text *text, const char *start, const char *end) {
    while (end > start && strchr(BLANKS, end[-1]) != NULL)
        end--;
    const char *name = end;
    while (name > start && strchr(NAME_CHARACTERS, name[-1]) != NULL)
        name--;
    copy(text, start, end);
    if (name == start) /* a macro */
        cp_text_add(text, " ");
    else if (!holds(start, end, "*"))
        cp_text_add(text, " = TAKE_VALUE(%.*s); ", (int)(name - start), start);
    else
        cp_text_add(text, " = TAKE_BUFFER(%s_arena); ",
                    holds(start, end, "const ") && holds(start, end, "restrict") ? "read" : "written");
}

static void declare_all(Text *text, const char *place, const char *end) {
    while ((place += strspn(place, BLANKS ",")) < end) {
        if (*place == '#') {
            cp_text_add(text, "\n");
            place = copy(text, place, end_of_line(place) + 1);
        } else {
            const char *next = place + strcspn(place, ",#");
            declare(text, place, next < end ? next : end);
            place = next;
        }
    }
}

/* Returns the start of the body. */
static const char *rewrite_head(Text *text, const char *head) {
    const char *name = starts_with(head, "KERNEL(") ? strchr(head, ')') : head;
    const char *place = copy(text, head, strchr(name, '(') + 1), *end = strchr(place, ')');
    cp_text_add(text, "BATCH_PARAMETERS");
    while (starts_with(place += strspn(place, BLANKS ","), "COMMON ")) {
        cp_text_add(text, ", ");
        place = copy(text, place, place + strcspn(place, ",)"));
    }
    cp_text_add(text, ") { FIND_ROW; ");
    declare_all(text, place, end);
    return strchr(end, '{') + 1;
}

/* The end of the name, if the line defines a list of parameters; or NULL. */
static const char *find_parameter_macro(const char *line) {
    static const char define[] = "#define ", suffix[] = "_PARAMETERS ";
    if (!starts_with(line, define))
        return NULL;
    const char *name = line + strlen(define), *end = name + strspn(name, NAME_CHARACTERS);
    return holds(name, end, suffix) && holds(end, end_of_line(end), "__global") ? end + 1 : NULL;
}

void cp_rewrite_for_batch(const char *source, Text *rewritten) {
    const char *copied = source;
    for (const char *line = source; *line != '\0';) {
        const char *list = find_parameter_macro(line), *end = end_of_line(line);
        if (starts_with(line, "KERNEL(") || starts_with(line, "TEAM_KERNEL")) {
            copy(rewritten, copied, line);
            copied = rewrite_head(rewritten, line);
            end = end_of_line(copied);
        } else if (list != NULL && !starts_with(line, "#define BATCH_")) {
            copy(rewritten, copied, list);
            declare_all(rewritten, list, end);
            copied = end;
        }
        line = end + (*end != '\0');
    }
    cp_text_add(rewritten, "%s", copied);
}
