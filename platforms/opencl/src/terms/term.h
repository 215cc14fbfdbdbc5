/* One force's pair potential, as the rest of the engine sees it. A module that fills these two structures
 * needs nothing from the sort, the lists or the traversal; term.cl has the device's side. */
#ifndef CLUSTERPAIR_TERMS_TERM_H
#define CLUSTERPAIR_TERMS_TERM_H

#include "atoms/atoms.h"
#include "device/text.h"
#include "list/links.h"

typedef struct Term Term;
typedef struct KnownTails KnownTails;

/* Where a term's data go. */
typedef struct {
    Queue *queue;
    Atoms *atoms;
    const Buffer *constants;
} Site;

/* What does not depend on the positions. */
typedef struct {
    double volume;
    bool wants_energy;
    double terms[CP_TERM_COUNT], custom_energy;
    double virial;           /* along each axis */
    double *derivatives;     /* or NULL */
    KnownTails *known_tails; /* or NULL, as it must be with derivatives */
} Constants;

static inline double energy_of(const Constants *sum) {
    double energy = 0;
    for (int term = 0; term < CP_TERM_COUNT; term++)
        energy += sum->terms[term];
    return energy + sum->custom_energy;
}

/* Fill it by position, so that a member that is forgotten does not compile. */
typedef struct {
    void (*write_source)(const Term *term, Text *source);
    void (*write_name)(const Term *term, char *name, size_t capacity);
    /* Brings the device up to date, with the defaults if `globals` is NULL. */
    cp_status (*prepare)(Term *term, Site site, const double *globals);
    /* At the globals that were last prepared. */
    cp_status (*add_constants)(Term *term, cp_selection selection, Constants *sum, cp_error *error);
    /* Touches no device, and changes nothing if it fails. */
    cp_status (*update)(Term *term, cp_force model, const cp_changes *changes, cp_error *error);
} TermKind;

struct Term {
    const TermKind *kind;
    double cutoff;
    int tally_column;
    int column;           /* the first of its value columns */
    InertTest inert;      /* counted from that column */
    int derivative_count; /* one more than the last output that it adds to */
    size_t constant_count;
    Links links;

    /* A many-body term has the functions of kernels/terms/many_body.cl in the place of term.cl's. */
    bool is_many_body;
    bool has_sums;           /* and so needs a sweep before its energy's, and one after */
    bool ignores_exclusions; /* so any list will do */
    bool reads_positions;    /* the host's */
    int first_sum;

    /* An update may change these two. */
    bool is_idle; /* zero for every pair */
    int revision; /* the same whenever its source is */

    /* The engine sets these, unless the term claims `points` for its charge. */
    int points; /* a point column for its charge, or else for the value that tells an inert atom; or -1 */
    size_t first_constant;
};

#endif
