/* Makes a cp_expression, with its tabulated functions as look-ups and arithmetic. Nothing is simplified. */
#include "formula/formula.h"

#include "device/shared.h"

#include <math.h>
#include <stdlib.h>

enum { POWERS = 4, MAX_AXES = 3 };

struct cp_builder {
    Formula formula;
    double *table;
    int table_size;
};

cp_status cp_builder_create(cp_builder **builder, cp_error *error) {
    return ALLOCATE(error, *builder, 0);
}

void cp_builder_destroy(cp_builder *builder) {
    if (builder == NULL)
        return;
    cp_formula_free(&builder->formula);
    free(builder->table);
    free(builder);
}

cp_status cp_builder_view(const cp_builder *builder, cp_expression *expression, cp_error *error) {
    const Formula *f = &builder->formula;
    *expression = (cp_expression){f->count, builder->table_size, f->nodes, builder->table};
    return f->lacks_memory ? OUT_OF_MEMORY(error) : CP_OK;
}

static int apply(Formula *f, cp_operation operation, int a, int b) {
    return cp_formula_intern(f, (cp_node){.operation = operation, .arguments = {a, b}});
}

static int apply_constant(Formula *f, cp_operation operation, int a, double b) {
    return apply(f, operation, a, cp_formula_constant(f, b));
}

static int select_or(Formula *f, int condition, int chosen, double otherwise) {
    const cp_node node = {CP_OP_SELECT, {condition, chosen, cp_formula_constant(f, otherwise)}, 0, 0};
    return cp_formula_intern(f, node);
}

/* The result, or NaN if one of the arguments has a table's NaN. */
static int pass_on_nan(Formula *f, int result, const int *arguments, int count) {
    for (int k = 0; k < count && !f->lacks_memory; k++) {
        if (!(f->inputs[arguments[k]] & ON_NAN_TABLE))
            continue;
        /* NVIDIA's compiler takes step(abs(x)) for 1. */
        const int up_to_zero = apply(f, CP_OP_STEP, apply(f, CP_OP_NEGATE, arguments[k], 0), 0);
        const int from_zero = apply(f, CP_OP_STEP, arguments[k], 0);
        result = select_or(f, apply(f, CP_OP_ADD, from_zero, up_to_zero), result, NAN);
    }
    return result;
}

int cp_builder_add(cp_builder *builder, cp_node node) {
    const int suspects = node.operation == CP_OP_SELECT ? 1 : cp_operation_of(node.operation).arity;
    return pass_on_nan(&builder->formula, cp_formula_intern(&builder->formula, node), node.arguments,
                       hides_nan(node.operation) ? suspects : 0);
}

static bool is_discrete(const cp_table *table) {
    return table->axes[0].power_step == 0;
}

static double count_values(const cp_table *table) {
    double count = 1;
    for (int k = 0; k < table->axis_count; k++)
        count *= is_discrete(table) ? table->axes[k].size : POWERS * (table->axes[k].size - 1.0);
    return count;
}

cp_status cp_builder_check_room(const cp_builder *builder, const cp_table *table, cp_error *error) {
    REQUIRE(table->axis_count >= 1 && table->axis_count <= MAX_AXES,
            "a tabulated function has %d axes, but the limits are 1 and 3", table->axis_count);
    REQUIRE(builder->table_size + count_values(table) <= CP_MAX_TABLE_SIZE,
            "the tabulated functions need more than %d coefficients", CP_MAX_TABLE_SIZE);
    return CP_OK;
}

cp_status cp_builder_add_table(cp_builder *builder, cp_table *table, const double *values, size_t count,
                               cp_error *error) {
    TRY(cp_builder_check_room(builder, table, error));
    REQUIRE((double)count == count_values(table), "a tabulated function has %zu values, but needs %.0f",
            count, count_values(table));
    double *grown = realloc(builder->table, ((size_t)builder->table_size + count + 1) * sizeof *grown);
    if (grown == NULL)
        return OUT_OF_MEMORY(error);
    builder->table = grown;
    table->start = builder->table_size;
    table->holds_nan = false;
    for (size_t k = 0; k < count; k++) {
        grown[builder->table_size++] = values[k];
        table->holds_nan |= isnan(values[k]) != 0;
    }
    return CP_OK;
}

/* Adds an axis to the place of those before it. */
static int add_place(Formula *f, int axis, int sum, int coordinate, int count, int step) {
    const int place = cp_formula_intern(f, (cp_node){CP_OP_PLACE, {coordinate}, count, step});
    return axis == 0 ? place : apply(f, CP_OP_PLACE_SUM, sum, place);
}

static int look_up(Formula *f, const cp_table *table, int place, int offset) {
    const int value = cp_formula_intern(f, (cp_node){CP_OP_LOOK_UP, {place}, table->start + offset, 0});
    if (table->holds_nan && !f->lacks_memory)
        f->inputs[value] |= ON_NAN_TABLE;
    return value;
}

static int look_up_point(Formula *f, const cp_table *table, const int *arguments) {
    int place = 0, step = 1;
    for (int k = 0; k < table->axis_count; step *= table->axes[k++].size) {
        if (table->axes[k].size == 0)
            return cp_formula_constant(f, 0);
        place = add_place(f, k, place, arguments[k], table->axes[k].size, step);
    }
    return look_up(f, table, place, 0);
}

/* By Horner's rule in this axis, with polynomials in the later axes for coefficients. */
static int polynomial(Formula *f, const cp_table *table, int axis, int place, int offset,
                      const int *fractions) {
    if (axis >= smaller(table->axis_count, MAX_AXES))
        return look_up(f, table, place, offset);
    int sum = cp_formula_constant(f, 0);
    for (int power = POWERS - 1; power >= 0; power--) {
        const int coefficient =
            polynomial(f, table, axis + 1, place, offset + power * table->axes[axis].power_step, fractions);
        sum = apply(f, CP_OP_ADD, apply(f, CP_OP_MULTIPLY, sum, fractions[axis]), coefficient);
    }
    return sum;
}

static int interpolate(Formula *f, const cp_table *table, const int *arguments) {
    int fractions[MAX_AXES] = {0}, place = 0, step = 1 << 2 * table->axis_count,
        is_inside = cp_formula_constant(f, 1);
    for (int k = 0; k < table->axis_count; k++) {
        const double min = table->axes[k].min, max = table->axes[k].max;
        const int cells = table->axes[k].size - 1;
        const int from_min = apply_constant(f, CP_OP_SUBTRACT, arguments[k], min);
        int share = apply_constant(f, CP_OP_MULTIPLY, from_min, 1 / (max - min));
        if (table->is_periodic) {
            share = apply(f, CP_OP_SUBTRACT, share, apply(f, CP_OP_FLOOR, share, 0));
        } else {
            const int to_max = apply(f, CP_OP_SUBTRACT, cp_formula_constant(f, max), arguments[k]);
            const int margin = apply(f, CP_OP_MIN, from_min, to_max);
            is_inside = apply(f, CP_OP_MULTIPLY, is_inside, apply(f, CP_OP_STEP, margin, 0));
        }
        const int in_cells = apply_constant(f, CP_OP_MULTIPLY, share, cells);
        const int last = cp_formula_constant(f, cells - 1);
        const int cell = apply(f, CP_OP_MIN, apply(f, CP_OP_FLOOR, in_cells, 0), last);
        fractions[k] = apply(f, CP_OP_SUBTRACT, in_cells, cell);
        place = add_place(f, k, place, cell, cells, step);
        step *= cells;
    }
    return select_or(f, is_inside, polynomial(f, table, 0, place, 0, fractions), 0);
}

int cp_builder_call(cp_builder *builder, const cp_table *table, const int *arguments) {
    Formula *f = &builder->formula;
    const int value = (is_discrete(table) ? look_up_point : interpolate)(f, table, arguments);
    return pass_on_nan(f, value, arguments, table->axis_count);
}
