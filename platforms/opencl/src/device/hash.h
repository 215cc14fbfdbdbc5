/* A 64-bit hash for tables on the CPU, and for files. */
#ifndef CLUSTERPAIR_DEVICE_HASH_H
#define CLUSTERPAIR_DEVICE_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15 + 1;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t at = 0; at < count; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, count - at < sizeof word ? count - at : sizeof word);
        hash = hash_word(hash, word);
    }
    return hash;
}

static inline uint64_t hash_reals(uint64_t hash, const double *values, int count) {
    return hash_bytes(hash, values, (size_t)count * sizeof *values);
}

/* With its end, so that two texts in a row differ from the same characters cut elsewhere. */
static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

#endif
