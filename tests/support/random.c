#include "random.h"

#include <math.h>

/* SplitMix64, whose streams differ well even for seeds 1, 2, 3. */
static uint64_t next_bits(rng *random) {
    random->state += 0x9e3779b97f4a7c15ULL;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31);
}

double random_between(rng *random, double low, double high) {
    return low + (high - low) * ldexp((double)(next_bits(random) >> 11), -53);
}

int random_below(rng *random, int count) {
    return (int)(next_bits(random) % (uint64_t)count);
}

void random_vector(rng *random, double length, double vector[3]) {
    double z = random_between(random, -1, 1);
    double angle = random_between(random, 0, 2 * M_PI);
    vector[0] = length * sqrt(1 - z * z) * cos(angle);
    vector[1] = length * sqrt(1 - z * z) * sin(angle);
    vector[2] = length * z;
}
