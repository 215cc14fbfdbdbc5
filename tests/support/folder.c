#include "folder.h"

#include "check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void *folder) {
    CHECK(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

const char *new_folder(void) {
    char *parent = test_alloc(64, 1), *folder = test_alloc(128, 1);
    snprintf(parent, 64, "/tmp/clusterpair-XXXXXX");
    CHECK(mkdtemp(parent));
    test_defer(remove_folder, parent);
    snprintf(folder, 128, "%s/cache/clusterpair", parent);
    return folder;
}
