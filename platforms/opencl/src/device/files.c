#include "device/files.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* By renaming, since the ranks of a parallel job all write at once. */
void cp_replace_file(const char *path, const void *content, size_t bytes) {
    char draft[PATH_CAPACITY];
    if (path[0] == '\0' || snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= (int)sizeof draft)
        return;
    make_folders(draft);
    const int file = mkstemp(draft);
    if (file < 0)
        return;
    const bool is_written = write(file, content, bytes) == (ssize_t)bytes;
    if (close(file) != 0 || !is_written || rename(draft, path) != 0)
        (void)unlink(draft);
}
