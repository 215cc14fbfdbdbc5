#include "self_check/record.h"

#include "device/hash.h"

#include <inttypes.h>
#include <stdio.h>

#define RIGHT "right"
#define WRONG "wrong: "

void cp_record_locate(Record *record, const char *folder) {
    const uint64_t hash = hash_text(0, record->subject);
    if (folder == NULL || snprintf(record->path, sizeof record->path, "%s/self-check-%016" PRIx64, folder,
                                   hash) >= (int)sizeof record->path)
        record->path[0] = '\0';
}

/* False unless the line is whole. */
static bool read_line(FILE *file, char *line, int capacity) {
    char *end = fgets(line, capacity, file) != NULL ? strchr(line, '\n') : NULL;
    if (end != NULL)
        *end = '\0';
    return end != NULL;
}

bool cp_record_read(const Record *record, Verdict *verdict) {
    FILE *file = fopen(record->path, "re");
    if (file == NULL)
        return false;
    char subject[sizeof record->subject + 1], line[sizeof WRONG + sizeof verdict->mismatch];
    const bool is_ours = read_line(file, subject, sizeof subject) && strcmp(subject, record->subject) == 0 &&
                         read_line(file, line, sizeof line);
    (void)fclose(file);
    *verdict = (Verdict){0};
    if (is_ours && strncmp(line, WRONG, strlen(WRONG)) == 0)
        return snprintf(verdict->mismatch, sizeof verdict->mismatch, "%.255s", line + strlen(WRONG)) > 0;
    return is_ours && strcmp(line, RIGHT) == 0;
}

void cp_record_write(const Record *record, const Verdict *verdict) {
    char text[sizeof record->subject + sizeof WRONG + sizeof verdict->mismatch + 1];
    const char *word = verdict->mismatch[0] == '\0' ? RIGHT : WRONG;
    (void)snprintf(text, sizeof text, "%s\n%s%s\n", record->subject, word, verdict->mismatch);
    cp_replace_file(record->path, text, strlen(text));
}
