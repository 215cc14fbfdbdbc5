/* Seeded random numbers that are the same on every machine. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} rng;

double random_between(rng *random, double low, double high);
int random_below(rng *random, int count);
void random_vector(rng *random, double length, double vector[3]);

#endif
