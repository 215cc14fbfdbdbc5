/* A formula's nodes as OpenCL C. Node k becomes the variable nk, so the source holds no text of the user's.
 */
#ifndef CLUSTERPAIR_FORMULA_FORMULA_SOURCE_H
#define CLUSTERPAIR_FORMULA_FORMULA_SOURCE_H

#include "device/text.h"
#include "formula/formula.h"

typedef struct {
    const char *type;
    const char *literal; /* a macro that gives a literal that type, such as "REAL", or "" for double */
    const char *table;   /* an array of table_size values and then a zero */
    int table_size;
} Dialect;

void cp_write_number(Text *source, Dialect dialect, double value);

/* Writes "const TYPE nk = ", for the caller to finish: so it gives a leaf, or a node that it has already, a
 * value. */
void cp_write_declaration(Text *source, Dialect dialect, const Formula *formula, int node);

/* Writes the statement of a constant, or of an operation whose arguments have been declared. */
void cp_write_node(Text *source, Dialect dialect, const Formula *formula, int node);

static inline const char *type_of_node(Dialect dialect, const Formula *formula, int node) {
    return gives_place(formula->nodes[node].operation) ? "uint" : dialect.type;
}

#endif
