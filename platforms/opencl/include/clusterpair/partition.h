/* Disjoint sets of numbers, each named by its least member. An array holds for each number the way down to a
 * lesser one of its set, or zero. So a zeroed array has every number by itself. */
#ifndef CLUSTERPAIR_PARTITION_H
#define CLUSTERPAIR_PARTITION_H

static inline int least_in_set(int *partition, int number) {
    while (partition[number] != 0) {
        partition[number] += partition[number - partition[number]]; /* halves the path */
        number -= partition[number];
    }
    return number;
}

static inline void join_sets(int *partition, int one, int other) {
    const int a = least_in_set(partition, one), b = least_in_set(partition, other);
    partition[a > b ? a : b] = a > b ? a - b : b - a;
}

#endif
