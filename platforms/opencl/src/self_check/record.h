/* A verdict in a file: a line that says what was checked, and then "right" or "wrong: " and the mismatch. A
 * file that cannot be read or written only means that the check runs again. */
#ifndef CLUSTERPAIR_SELF_CHECK_RECORD_H
#define CLUSTERPAIR_SELF_CHECK_RECORD_H

#include "device/files.h"
#include "self_check/trial.h"

typedef struct {
    char subject[1024];
    char path[PATH_CAPACITY]; /* empty if there is none */
} Record;

/* Sets the path from the subject. `folder` may be NULL. */
void cp_record_locate(Record *record, const char *folder);

bool cp_record_read(const Record *record, Verdict *verdict);
void cp_record_write(const Record *record, const Verdict *verdict);

#endif
