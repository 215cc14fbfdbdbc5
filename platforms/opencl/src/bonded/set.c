#include "bonded/set.h"

#include "device/shared.h"
#include "formula/custom_unused.h"
#include "model/check.h"

#include <string.h>

/* So that a periodicity, and the number of a cell, fit a float. */
enum { MAX_PERIODICITY = 1 << 24, MAX_CELLS = 1 << 24, MAX_POINTS = 1 << 16, CELL_COEFFICIENTS = 16 };

static const struct {
    int point_count, parameter_count, packed_count;
    const char *call;
} BUILT_IN[] = {
    [CP_HARMONIC_BONDS] = {2, 2, 4, "harmonic_bond(arms, vload4(0, data.parameters), forces)"},
    [CP_HARMONIC_ANGLES] = {3, 2, 4, "harmonic_angle(arms, vload4(0, data.parameters), forces)"},
    [CP_PERIODIC_TORSIONS] = {4, 3, 4, "periodic_torsion(arms, vload4(0, data.parameters), forces)"},
    [CP_RB_TORSIONS] = {4, 6, 6, "rb_torsion(arms, data, forces)"},
    [CP_MAPPED_TORSIONS] = {8, 1, 2, "mapped_torsions(arms, data, forces)"}};

static cp_status check_counts(const cp_bonded_set *m, cp_error *error) {
    REQUIRE(is_within((int)m->kind, 0, CP_FORMULA_TERMS) && is_within(m->group, CP_NO_GROUP, 31),
            "bonded terms must have a known kind and a group from 0 to 31, not %d and %d", (int)m->kind,
            m->group);
    REQUIRE(m->kind == CP_FORMULA_TERMS ? is_within(m->point_count, 1, MAX_POINTS) && m->parameter_count >= 0
                                        : m->point_count == BUILT_IN[m->kind].point_count &&
                                              m->parameter_count == BUILT_IN[m->kind].parameter_count,
            "a bonded term of this kind cannot have %d particles and %d parameters", m->point_count,
            m->parameter_count);
    REQUIRE(is_within(m->term_count, 0, MAX_BONDED_TERMS), "there are %d bonded terms, but the limit is %d",
            m->term_count, MAX_BONDED_TERMS);
    REQUIRE(m->term_count == 0 || (m->points != NULL && (m->parameters != NULL || m->parameter_count == 0)),
            "the particles or the parameters of the bonded terms are missing");
    return CP_OK;
}

cp_status cp_set_check_points(const cp_bonded_set *model, int limit, cp_error *error) {
    for (size_t k = 0; k < (size_t)model->term_count * model->point_count; k++)
        REQUIRE(is_within(model->points[k], 0, limit - 1), "bonded term %zu names particle %d of %d",
                k / model->point_count, model->points[k], limit);
    return CP_OK;
}

static cp_status check_parameters(const cp_bonded_set *model, int count, const double *parameters,
                                  cp_error *error) {
    const bool is_mapped = model->kind == CP_MAPPED_TORSIONS;
    for (int i = 0; i < count && (is_mapped || model->kind == CP_PERIODIC_TORSIONS); i++) {
        const double first = parameters[(size_t)i * model->parameter_count];
        REQUIRE(is_mapped || (fabs(first) <= MAX_PERIODICITY && first == floor(first)),
                "a torsion's periodicity must be a whole number, at most %d, but one is %.10g",
                MAX_PERIODICITY, first);
        REQUIRE(!is_mapped || (first >= 0 && first < model->map_count && first == floor(first)),
                "a torsion names map %.10g of %d", first, model->map_count);
    }
    return CP_OK;
}

static cp_status join_maps(const cp_bonded_set *model, TermFunction *function, int (**places)[2],
                           cp_error *error) {
    REQUIRE(model->map_count == 0 || (model->map_count > 0 && model->maps != NULL), "the maps are missing");
    TRY(ALLOCATE_IN(&function->memory, error, *places, model->map_count));
    int cells = 0;
    for (int k = 0; k < model->map_count; k++) {
        const cp_torsion_map *map = &model->maps[k];
        REQUIRE(map->size > 0 && map->coefficients != NULL && square(map->size) < MAX_CELLS - cells,
                "map %d is empty, or the maps have %d cells or more", k, MAX_CELLS);
        (*places)[k][0] = cells;
        (*places)[k][1] = map->size;
        cells += map->size * map->size;
    }
    function->table_size = CELL_COEFFICIENTS * cells;
    TRY(ALLOCATE_IN(&function->memory, error, function->table, function->table_size));
    TRY(ALLOCATE_IN(&function->memory, error, function->given_maps, model->map_count));
    for (int k = 0; k < model->map_count; k++) {
        const int size = model->maps[k].size;
        double *coefficients = function->table + CELL_COEFFICIENTS * (*places)[k][0];
        memcpy(coefficients, model->maps[k].coefficients, sizeof(double[CELL_COEFFICIENTS]) * size * size);
        function->given_maps[k] = (cp_torsion_map){size, coefficients};
    }
    return CP_OK;
}

static cp_status create_function(const cp_bonded_set *model, TermFunction *function, int (**maps)[2],
                                 cp_error *error) {
    if (model->kind == CP_FORMULA_TERMS)
        TRY(cp_formula_terms_create(model, function, error));
    else
        cp_text_add(&function->body,
                    "    real3 arms[%d];\n    find_arms(at, %d, %d, data.box, arms);\n    return %s;\n",
                    model->point_count - 1, model->point_count, model->is_periodic,
                    BUILT_IN[model->kind].call);
    if (model->kind == CP_MAPPED_TORSIONS)
        TRY(join_maps(model, function, maps, error));
    return cp_text_check(&function->body, error);
}

static void release_function(TermFunction *function) {
    cp_text_free(&function->body);
    cp_formula_free(&function->formula);
    cp_pool_release(&function->memory);
}

static void release(UNUSED void *user, void *object) {
    BondedSet *set = object;
    release_function(&set->function);
    cp_pool_release(&set->memory);
    free(set);
}

static bool takes_images(const cp_bonded_set *model) {
    bool does = model->kind != CP_FORMULA_TERMS && model->is_periodic;
    for (int k = 0; model->kind == CP_FORMULA_TERMS && k < model->formula.measure_count; k++)
        does |= model->formula.measures[k].is_periodic;
    return does;
}

static cp_status fill(BondedSet *set, const cp_bonded_set *model, cp_error *error) {
    TRY(create_function(model, &set->function, &set->maps, error));
    TRY(check_parameters(model, model->term_count, model->parameters, error));
    const size_t count = (size_t)model->term_count;
    const int global_count = model->kind == CP_FORMULA_TERMS ? model->formula.global_count : 0;
    bool failed = false;
    set->parameters = cp_pool_copy(&set->memory, model->parameters, count * model->parameter_count,
                                   sizeof(double), &failed);
    set->model = *model;
    set->model.is_periodic = takes_images(model);
    set->model.points =
        cp_pool_copy(&set->memory, model->points, count * model->point_count, sizeof(int), &failed);
    set->model.parameters = set->parameters;
    set->model.maps = NULL;
    set->model.formula = (cp_term_formula){.global_count = global_count};
    set->globals = cp_pool_copy(&set->memory, model->formula.global_defaults, (size_t)global_count,
                                sizeof(double), &failed);
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

cp_status cp_set_create(Pool *owner, const cp_bonded_set *model, int point_limit, BondedSet **set,
                        cp_error *error) {
    BondedSet *created = NULL;
    TRY(check_counts(model, error));
    if (model->group != CP_NO_GROUP)
        TRY(cp_set_check_points(model, point_limit, error));
    TRY(ALLOCATE(error, created, 0));
    TRY(cp_pool_hold(owner, release, NULL, created, error));
    const cp_status status = fill(created, model, error);
    if (status == CP_OK)
        *set = created;
    else
        cp_pool_drop(owner, created);
    return status;
}

cp_bonded_set cp_set_description(const BondedSet *set) {
    cp_bonded_set whole = set->model;
    whole.maps = set->function.given_maps;
    whole.formula = set->function.given_formula;
    whole.formula.global_defaults = set->globals;
    return whole;
}

cp_status cp_set_update_terms(BondedSet *set, int first, int count, const double *parameters,
                              cp_error *error) {
    const cp_bonded_set *model = &set->model;
    const size_t each = (size_t)model->parameter_count;
    REQUIRE(first >= 0 && count >= 0 && count <= model->term_count - first,
            "there are no %d bonded terms from number %d on, but %d in all", count, first, model->term_count);
    if (count * each == 0)
        return CP_OK;
    REQUIRE(parameters != NULL, "the parameters of the bonded terms are missing");
    TRY(check_parameters(model, count, parameters, error));
    memmove(set->parameters + first * each, parameters, count * each * sizeof *parameters);
    set->revision++;
    return CP_OK;
}

cp_status cp_set_update_functions(BondedSet *set, const cp_bonded_set *model, cp_error *error) {
    cp_bonded_set merged = set->model;
    REQUIRE(model->map_count == merged.map_count &&
                model->formula.global_count == merged.formula.global_count,
            "the number of maps or of globals has changed");
    merged.maps = model->maps;
    merged.formula = model->formula;
    TermFunction function = {0};
    int (*maps)[2] = NULL;
    const cp_status status = create_function(&merged, &function, &maps, error);
    release_function(status == CP_OK ? &set->function : &function);
    TRY(status);
    set->function = function;
    set->maps = maps;
    set->revision++;
    set->model.is_periodic = takes_images(&merged);
    return CP_OK;
}

bool cp_set_has_globals(const BondedSet *set, const double *values) {
    const size_t bytes = set->model.formula.global_count * sizeof *values;
    return bytes == 0 || memcmp(set->globals, values, bytes) == 0;
}

cp_status cp_set_take_globals(BondedSet *set, const double *values, cp_error *error) {
    const int count = set->model.formula.global_count;
    TRY(cp_check_hidden_globals(&set->function.formula, set->function.energy, values, count, error));
    for (int k = 0; k < count; k++)
        set->globals[k] = values[k];
    set->globals_revision++;
    return CP_OK;
}

void cp_set_write_function(const BondedSet *set, const char *name, int number, Text *source) {
    cp_text_add(
        source,
        "INLINE real %s_%d(const real3 *at, TermData data, real3 *forces, mixed *derivatives) {\n%s}\n", name,
        number, set->function.body.characters);
}

bool cp_sets_share_function(const BondedSet *a, const BondedSet *b) {
    const Text *one = &a->function.body, *other = &b->function.body;
    return one->length == other->length && memcmp(one->characters, other->characters, one->length) == 0;
}

int cp_set_packed_count(const BondedSet *set) {
    return set->model.kind == CP_FORMULA_TERMS ? set->model.parameter_count
                                               : BUILT_IN[set->model.kind].packed_count;
}

void cp_set_pack_term(const BondedSet *set, int term, double *packed) {
    const double *own = set->parameters + (size_t)term * set->model.parameter_count;
    const size_t bytes = cp_set_packed_count(set) * sizeof *packed;
    switch (set->model.kind) {
    case CP_HARMONIC_BONDS:
    case CP_HARMONIC_ANGLES:
        memcpy(packed, (double[]){own[1], own[0], 0, 0}, bytes);
        break;
    case CP_PERIODIC_TORSIONS:
        memcpy(packed, (double[]){own[2], cos(own[1]), sin(own[0] < 0 ? -own[1] : own[1]), fabs(own[0])},
               bytes);
        break;
    case CP_MAPPED_TORSIONS:
        memcpy(packed, (double[]){set->maps[(int)own[0]][0], set->maps[(int)own[0]][1]}, bytes);
        break;
    case CP_RB_TORSIONS:
    case CP_FORMULA_TERMS:
        memcpy(packed, own, bytes);
        break;
    }
}

void cp_set_pack_uniforms(const BondedSet *set, double *uniforms) {
    const TermFunction *function = &set->function;
    cp_formula_evaluate_globals(&function->formula, set->globals, function->table, function->values);
    for (int k = 0; k < function->uniform_count; k++)
        uniforms[k] = function->values[function->uniforms[k]];
}
