#include "formula/formula_source.h"

#include <math.h>

/* As an integer times a power of two, which is exact and needs no locale's decimal point. */
void cp_write_number(Text *source, Dialect dialect, double value) {
    const char *sign = value < 0 ? "-" : "";
    if (!isfinite(value)) {
        cp_text_add(source, "%s%s", sign, isnan(value) ? "NAN" : "INFINITY");
        return;
    }
    int exponent = 0;
    const double mantissa = ldexp(frexp(fabs(value), &exponent), 53);
    cp_text_add(source, "%s%s(0x%llxp%d)", sign, dialect.literal, (unsigned long long)mantissa,
                exponent - 53);
}

void cp_write_declaration(Text *source, Dialect dialect, const Formula *formula, int node) {
    cp_text_add(source, "    __attribute__((unused)) const %s n%d = ", type_of_node(dialect, formula, node),
                node);
}

/* The functions are those of kernels/terms/quick.cl. Returns false if the node has none. */
static bool write_quick_call(Text *source, const Formula *formula, const cp_node *node) {
    const cp_node *inner = &formula->nodes[node->arguments[0]];
    const bool is_inverse_root = node->operation == CP_OP_RECIPROCAL && inner->operation == CP_OP_SQRT;
    const char *name = is_inverse_root                       ? "inverse_root"
                       : node->operation == CP_OP_RECIPROCAL ? "inverse"
                       : node->operation == CP_OP_SQRT       ? "root"
                       : node->operation == CP_OP_EXP        ? "exp"
                       : node->operation == CP_OP_LOG        ? "log"
                                                             : NULL;
    if (name != NULL)
        cp_text_add(source, "quick_%s(n%d)", name, (is_inverse_root ? inner : node)->arguments[0]);
    return name != NULL;
}

void cp_write_node(Text *source, Dialect dialect, const Formula *formula, int node) {
    const cp_node *own = &formula->nodes[node];
    const int a = own->arguments[0];
    cp_write_declaration(source, dialect, formula, node);
    if (own->operation == CP_OP_CONSTANT) {
        cp_write_number(source, dialect, own->value);
    } else if (own->operation == CP_OP_PLACE) {
        cp_text_add(source,
                    "(uint)convert_int_sat(round(n%d)) < %dU ? (uint)convert_int_sat(round(n%d)) * %dU : %dU",
                    a, own->index, a, (int)own->value, NOWHERE);
    } else if (own->operation == CP_OP_LOOK_UP) {
        cp_text_add(source, "%s[%d + min(n%d, %dU)]", dialect.table, own->index, a,
                    dialect.table_size - own->index);
    } else if (!formula->is_quick || !write_quick_call(source, formula, own)) {
        for (const char *at = cp_operation_of(own->operation).source; *at != '\0'; at++) {
            if (*at >= 'A' && *at <= 'C')
                cp_text_add(source, "n%d", own->arguments[*at - 'A']);
            else
                cp_text_add(source, "%c", *at);
        }
    }
    cp_text_add(source, ";\n");
}
