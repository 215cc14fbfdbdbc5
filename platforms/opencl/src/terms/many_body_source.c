#include "terms/many_body.h"

#include "terms/writer.h"

#include <string.h>

static void write_return(const Writer *w, int *function) {
    const int *n = further_roots(w->custom, function);
    cp_text_add(w->source, "#if DERIVATIVE_COUNT > 0\n");
    cp_write_derivatives(w, function);
    cp_text_add(w->source,
                "#endif\n    return (Yield){{n%d, n%d}, (real4)(n%d, n%d, n%d, n%d), (real4)(n%d, n%d, n%d, "
                "n%d)};\n}\n",
                function[ROOT_FORCE], function[ROOT_ENERGY], n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]);
}

static void write_sweep(const Writer *w, int sweep) {
    static const char *const forms[] = {"pair", "far_pair"}, *const sides[] = {"first", "second"},
                             *const types[] = {"First", "Second"};
    const int size = yield_size(w->custom);
    int *near = function_at(w->custom, 2 * sweep), *far = function_at(w->custom, 2 * sweep + 1);
    cp_text_add(w->source, "#if SWEEP == %d\nenum { TERM(HAS_FAR_FORM) = %d };\n", sweep,
                memcmp(near, far, (size_t)size * sizeof *near) != 0);
    cp_write_sides(w, (Roots){near, 2 * (int)(far - near)}, (Roots){far, size});
    cp_text_add(w->source, "INLINE real TERM(least_range)(void) {\n    return ");
    cp_write_number(w->source, w->dialect, sweep != SWEEP_ENERGY ? w->custom->far_fit.start : 0);
    cp_text_add(w->source, ";\n}\n");
    for (int k = 0; k < 2; k++) {
        const int *range = further_roots(w->custom, far) + RANGES + k;
        cp_text_add(w->source, "INLINE real TERM(%s_range)(const Physics *physics, TERM(%s) %s) {\n",
                    sides[k], types[k], sides[k]);
        cp_write_pair_nodes(w, (Roots){range, 1});
        cp_text_add(w->source, "    return n%d;\n}\n", *range);
    }
    for (int k = 0; k < 2; k++) {
        cp_text_add(w->source,
                    "INLINE Yield TERM(%s)(const Physics *physics, TERM(First) first, TERM(Second) second, "
                    "Distance r, bool is_excluded, real *derivatives) {\n",
                    forms[k]);
        cp_write_pair_nodes(w, (Roots){k ? far : near, size});
        write_return(w, k ? far : near);
    }
    cp_text_add(w->source, "#endif\n");
}

cp_status cp_many_body_write_source(Pool *pool, Pool *scratch, Custom *self, cp_error *error) {
    const Term *term = &self->term;
    Writer w;
    TRY(cp_writer_open(pool, scratch, self, &w, error));
    cp_text_add(w.source, "enum { TERM(HAS_SUMS) = %d, TERM(READS_POSITIONS) = %d };\n", term->has_sums,
                term->reads_positions);
    cp_write_cutoff(&w);
    for (int sweep = 0; sweep < SWEEP_COUNT; sweep++)
        write_sweep(&w, sweep);
    int *own = function_at(self, OWN_FUNCTION);
    cp_text_add(w.source, "INLINE Yield TERM(own)(const Physics *physics, int slot, real *derivatives) {\n");
    cp_write_atom_nodes(&w, (Roots){own, yield_size(self)});
    write_return(&w, own);
    return CP_OK;
}
