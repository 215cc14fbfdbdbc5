/* The parts of a custom term's source. Each node is computed as seldom as its inputs allow: on the CPU when
 * the globals change, once for an atom, or for each pair. */
#ifndef CLUSTERPAIR_TERMS_WRITER_H
#define CLUSTERPAIR_TERMS_WRITER_H

#include "formula/formula_source.h"
#include "terms/custom.h"

typedef struct {
    const int *nodes;
    int count;
} Roots;

/* It points into itself, so it cannot be moved. */
typedef struct {
    Custom *custom;
    const Formula *formula;
    Text *source;
    Dialect dialect;
    char table[64];
    int count;
    bool *in_pair, *is_needed, *is_given; /* for each node */
} Writer;

/* Chooses the term's uniforms and twins, which `pool` then owns. */
cp_status cp_writer_open(Pool *pool, Pool *scratch, Custom *custom, Writer *w, cp_error *error);

/* TERM(First), TERM(Second) and their functions, with all that these roots need of each atom. The leading
 * ones are those of them that most pairs take. */
void cp_write_sides(const Writer *w, Roots roots, Roots leading);
/* Statements that give the roots their values, from `first`, `second`, `r` and `is_excluded`. */
void cp_write_pair_nodes(const Writer *w, Roots roots);
/* The same from `slot`, for roots of one atom. */
void cp_write_atom_nodes(const Writer *w, Roots roots);
/* Of roots that are laid out as in custom.h. */
void cp_write_derivatives(const Writer *w, const int *roots);
void cp_write_cutoff(const Writer *w);

#endif
