/* How many particles of a set have each combination of parameters. */
#ifndef CLUSTERPAIR_TERMS_CLASSES_H
#define CLUSTERPAIR_TERMS_CLASSES_H

#include "device/pool.h"

#include <stdint.h>

typedef struct {
    uint64_t key; /* a hash of the parameters, by which the class is known */
    int members;
    int lowest_particle; /* that it has had */
    double parameters[];
} Class;

/* The first `sorted` rows are in the order of their keys. Additions to other classes wait behind them. */
typedef struct {
    char *rows;
    int parameter_count;
    int count, sorted, capacity;
    int promised; /* rows for the additions to come */
} Classes;

static inline size_t class_bytes(const Classes *classes) {
    return sizeof(Class) + (size_t)classes->parameter_count * sizeof(double);
}

static inline Class *class_at(const Classes *classes, int number) {
    return (Class *)(classes->rows + (size_t)number * class_bytes(classes));
}

/* Makes room for this many more calls of cp_classes_add(). Reservations add up until the first such call. */
cp_status cp_classes_reserve(Pool *pool, Classes *classes, int additions, cp_error *error);
/* `members` is 1 for a particle that comes, and -1 for one that goes. */
void cp_classes_add(Classes *classes, int particle, const double *parameters, int members);
/* Leaves one row for each class that has members. */
void cp_classes_settle(Classes *classes);

#endif
