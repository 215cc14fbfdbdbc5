#ifndef TESTS_FOLDER_H
#define TESTS_FOLDER_H

/* It does not exist yet, and is removed when the test ends. */
const char *new_folder(void);

#endif
