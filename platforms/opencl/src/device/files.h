/* Files in a cache that several processes share. */
#ifndef CLUSTERPAIR_DEVICE_FILES_H
#define CLUSTERPAIR_DEVICE_FILES_H

#include <stddef.h>

enum { PATH_CAPACITY = 4096 };

/* Makes the folders too. A reader sees the old file or the new one, and a failure leaves the old. */
void cp_replace_file(const char *path, const void *content, size_t bytes);

#endif
