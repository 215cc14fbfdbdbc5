/* A custom force's long-range correction and its derivatives. Particles with the same parameters form a
 * class, and each pair of classes is integrated once for each value of the globals that matter. */
#ifndef CLUSTERPAIR_TERMS_TAIL_H
#define CLUSTERPAIR_TERMS_TAIL_H

#include "model/set_pairs.h"
#include "terms/classes.h"
#include "terms/integral.h"

/* An integral is known by a 64-bit hash of all that it depends on. */
typedef struct {
    uint64_t key;
    double integral;
} Memo;

/* The energies of whole corrections, by a hash of all that they depend on. So any forces on one thread may
 * share them. A zeroed one is empty. */
enum { KNOWN_TAIL_PLACES = 1 << 12 };
typedef struct KnownTails {
    int count;
    Memo places[KNOWN_TAIL_PLACES];
} KnownTails;

typedef struct {
    Pool *pool; /* which owns its arrays */
    const cp_custom_model *model;
    SetPairs set_pairs; /* none if all pairs count */
    Classes *classes;   /* two for each pair of sets, or one of all the particles */
    int set_count;
    size_t *starts; /* with pairs of sets, where each particle's sets start among the memberships */
    int *memberships;
    Integrand *integrands; /* the energy's, then the derivatives' */
    double *sums;          /* of each, times the volume */
    int output_count;
    Memo *memos;
    size_t memo_count;                           /* a power of two */
    uint64_t sums_key;                           /* 0 unless the sums are up to date */
    uint64_t content_key, content_table_version; /* a hash of all but the globals, or 0; and of which table */
} Tail;

/* `roots` are the energy and the model's derivatives. The formula and the model must outlive the tail, but
 * not the model's groups. */
cp_status cp_tail_create(Pool *pool, const Formula *formula, const cp_custom_model *model, const int *roots,
                         Tail *tail, cp_error *error);

/* Makes sure that the particle's move needs no memory. Reserve for all that move before the first does. */
cp_status cp_tail_reserve(Tail *tail, int particle, cp_error *error);
/* Call it before the model gets the particle's new parameters. */
void cp_tail_move(Tail *tail, int particle, const double *parameters);

/* Gives the first of the sums. Without `known`, it leaves them all up to date. */
cp_status cp_tail_sum(Tail *tail, const double *global_values, uint64_t table_version, KnownTails *known,
                      double *energy, cp_error *error);

#endif
