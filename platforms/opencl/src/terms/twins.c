#include "terms/twins.h"

/* So that the store stays small beside the tables, and its search quick. */
enum { MAX_TWINS = 8, MAX_ROWS = 1 << 18 };

static double largest_place(const Formula *formula, int node) {
    const cp_node *own = &formula->nodes[node];
    return own->operation == CP_OP_PLACE
               ? (own->index - 1) * own->value
               : largest_place(formula, own->arguments[0]) + largest_place(formula, own->arguments[1]);
}

const Twin *cp_twin_of(const Twins *twins, int node) {
    for (const Twin *twin = twins->items; twin < twins->items + twins->count; twin++)
        if (twin->nodes[0] == node || twin->nodes[1] == node)
            return twin;
    return NULL;
}

static bool is_single(const Formula *formula, const bool *is_marked, const Twins *twins, int node) {
    return is_marked[node] && formula->nodes[node].operation == CP_OP_LOOK_UP &&
           cp_twin_of(twins, node) == NULL;
}

static void match(const Formula *formula, const bool *is_marked, int node, Twins *twins) {
    const int place = formula->nodes[node].arguments[0];
    const double count = largest_place(formula, place) + 1;
    for (int other = node + 1; count <= MAX_ROWS && other < formula->count; other++) {
        if (is_single(formula, is_marked, twins, other) && formula->nodes[other].arguments[0] == place) {
            twins->items[twins->count++] = (Twin){{node, other}, twins->row_count, (int)count};
            twins->row_count += (int)count + 1;
            return;
        }
    }
}

cp_status cp_twins_find(Pool *pool, const Formula *formula, const bool *is_marked, Twins *twins,
                        cp_error *error) {
    TRY(ALLOCATE_IN(pool, error, twins->items, MAX_TWINS));
    for (int node = 0; node < formula->count && twins->count < MAX_TWINS; node++)
        if (is_single(formula, is_marked, twins, node))
            match(formula, is_marked, node, twins);
    return CP_OK;
}

void cp_twins_pack(const Twins *twins, const Formula *formula, const double *table, double (*rows)[2]) {
    for (const Twin *twin = twins->items; twin < twins->items + twins->count; twin++)
        for (int side = 0; side < 2; side++)
            for (int place = 0; place < twin->count; place++)
                rows[twin->first + place][side] = table[formula->nodes[twin->nodes[side]].index + place];
}
