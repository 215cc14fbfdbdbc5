/* Refuses a model that the engine cannot evaluate. */
#include "error.h"
#include "method.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition, ...)                                                                              \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return FAIL(error, CP_BAD_INPUT, __VA_ARGS__);                                                   \
    } while (0)

/* In nm. Far outside any use, and powers of them stay finite in single precision. */
#define MIN_CUTOFF 1e-3
#define MAX_CUTOFF 1e9
#define MAX_TABULATED_RANGE 100 /* alpha times the cutoff */

static bool is_within(int value, int low, int high) {
    return value >= low && value <= high;
}

static cp_status check_counts(const cp_model *m, cp_error *error) {
    REQUIRE(is_within(m->particle_count, 1, CP_MAX_ATOMS),
            "there are %d particles, but the limits are 1 and %d", m->particle_count, CP_MAX_ATOMS);
    REQUIRE(is_within(m->exception_count, 0, CP_MAX_EXCEPTIONS),
            "there are %d exceptions, but the limit is %d", m->exception_count, CP_MAX_EXCEPTIONS);
    REQUIRE(is_within(m->type_count, 0, CP_MAX_TYPES), "there are %d types, but the limit is %d",
            m->type_count, CP_MAX_TYPES);
    REQUIRE(m->global_count >= 0 && m->particle_offset_count >= 0 && m->exception_offset_count >= 0,
            "a count of global parameters or offsets is negative");
    REQUIRE(m->particles && (m->exceptions || !m->exception_count) && (m->type_pairs || !m->type_count) &&
                (m->global_defaults || !m->global_count) &&
                (m->particle_offsets || !m->particle_offset_count) &&
                (m->exception_offsets || !m->exception_offset_count),
            "an array of the model is NULL, but its count is not zero");
    return CP_OK;
}

static cp_status check_choices(const cp_model *m, cp_error *error) {
    const struct {
        const char *name;
        int value, last;
    } choices[] = {{"nonbonded method", (int)m->method, CP_LJPME},
                   {"cutoff electrostatics", (int)m->cutoff_electrostatics, CP_PLAIN_CUTOFF},
                   {"Ewald evaluation", (int)m->ewald_evaluation, CP_EWALD_TABULATED},
                   {"Coulomb modifier", (int)m->coulomb_modifier, CP_CHARMM_FORCE_SWITCH},
                   {"combination rule", (int)m->combination_rule, CP_TYPE_TABLE},
                   {"Lennard-Jones modifier", (int)m->lj_modifier, CP_CHARMM_FORCE_SWITCH},
                   {"LJPME grid rule", (int)m->grid_rule, CP_GRID_LORENTZ_BERTHELOT}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        REQUIRE(is_within(choices[i].value, 0, choices[i].last), "unknown %s %d", choices[i].name,
                choices[i].value);
    return CP_OK;
}

static cp_status check_distances(const cp_model *m, cp_error *error) {
    if (m->method == CP_NO_CUTOFF)
        return CP_OK;
    REQUIRE(m->cutoff >= MIN_CUTOFF && m->cutoff <= MAX_CUTOFF,
            "the cutoff is %g nm, but must be between %g and %g", m->cutoff, MIN_CUTOFF, MAX_CUTOFF);
    REQUIRE(m->lj_cutoff == 0 || m->lj_cutoff >= MIN_CUTOFF,
            "the Lennard-Jones cutoff is %g nm, but must be 0 or at least %g", m->lj_cutoff, MIN_CUTOFF);
    if (is_switch(cp_model_lj_modifier(m)))
        REQUIRE(m->switch_distance >= 0 && m->switch_distance < cp_model_lj_cutoff(m),
                "the switching distance is %g nm, but must be at least 0 and less than the cutoff, %g nm",
                m->switch_distance, cp_model_lj_cutoff(m));
    if (has_bare_cutoff(m) && m->cutoff_electrostatics == CP_REACTION_FIELD)
        REQUIRE(m->reaction_field_dielectric >= 0,
                "the reaction field dielectric is %g, but must not be negative",
                m->reaction_field_dielectric);
    return CP_OK;
}

static cp_status check_mesh(const cp_mesh *mesh, const char *name, bool is_wave_sum, cp_error *error) {
    const int *n = mesh->size, minimum = is_wave_sum ? 1 : CP_MIN_GRID_SIZE;
    const int limit = is_wave_sum ? CP_MAX_EWALD_VECTORS : CP_MAX_GRID_POINTS;
    REQUIRE(isfinite(mesh->alpha) && mesh->alpha > 0, "the %s alpha is %g, but must be positive", name,
            mesh->alpha);
    double points = 1;
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(is_within(n[axis], minimum, CP_MAX_GRID_SIZE),
                "the %s grid is %d x %d x %d, but the limits of each size are %d and %d", name, n[0], n[1],
                n[2], minimum, CP_MAX_GRID_SIZE);
        points *= is_wave_sum ? 2 * n[axis] - 1 : n[axis];
    }
    REQUIRE(points <= limit, "the %s grid %d x %d x %d has %.0f points, but the limit is %d", name, n[0],
            n[1], n[2], points, limit);
    return CP_OK;
}

static cp_status check_parameters(const char *kind, int index, double charge, double sigma, double epsilon,
                                  cp_error *error) {
    REQUIRE(isfinite(charge), "the charge of %s %d is %g, but must be finite", kind, index, charge);
    REQUIRE(isfinite(sigma) && sigma >= 0, "sigma of %s %d is %g, but must be finite and not negative", kind,
            index, sigma);
    REQUIRE(isfinite(epsilon) && epsilon >= 0, "epsilon of %s %d is %g, but must be finite and not negative",
            kind, index, epsilon);
    return CP_OK;
}

static cp_status check_particles(const cp_model *m, cp_error *error) {
    for (int i = 0; i < m->particle_count; i++) {
        const cp_particle *p = &m->particles[i];
        TRY(check_parameters("particle", i, p->charge, p->sigma, p->epsilon, error));
        if (m->combination_rule == CP_TYPE_TABLE)
            REQUIRE(is_within(p->type, 0, m->type_count - 1),
                    "particle %d has type %d, but the table has %d types", i, p->type, m->type_count);
    }
    return CP_OK;
}

/* Chains each particle's exceptions with later particles, and walks each chain once. */
static cp_status find_duplicate(const cp_model *m, int *head, int *seen_from, int *next, cp_error *error) {
    for (int k = 0; k < m->exception_count; k++) {
        const cp_exception *e = &m->exceptions[k];
        const int low = e->first < e->second ? e->first : e->second;
        next[k] = head[low];
        head[low] = k + 1;
    }
    for (int low = 0; low < m->particle_count; low++) {
        for (int link = head[low]; link != 0; link = next[link - 1]) {
            const int high = m->exceptions[link - 1].first + m->exceptions[link - 1].second - low;
            REQUIRE(seen_from[high] != low + 1, "multiple exceptions are specified for particles %d and %d",
                    low, high);
            seen_from[high] = low + 1;
        }
    }
    return CP_OK;
}

static cp_status check_exceptions(const cp_model *m, cp_error *error) {
    const int count = m->particle_count;
    for (int k = 0; k < m->exception_count; k++) {
        const cp_exception *e = &m->exceptions[k];
        REQUIRE(is_within(e->first, 0, count - 1) && is_within(e->second, 0, count - 1),
                "exception %d has an illegal particle index: it joins %d and %d of %d particles", k, e->first,
                e->second, count);
        REQUIRE(e->first != e->second, "exception %d joins particle %d to itself", k, e->first);
        TRY(check_parameters("exception", k, e->charge_product, e->sigma, e->epsilon, error));
    }
    int *scratch = NULL;
    TRY(ALLOCATE(error, scratch, 2 * count + m->exception_count));
    const cp_status status = find_duplicate(m, scratch, scratch + count, scratch + 2 * (size_t)count, error);
    free(scratch);
    return status;
}

static cp_status check_table(const cp_model *m, cp_error *error) {
    for (int i = 0; i < m->type_count; i++) {
        for (int j = 0; j < m->type_count; j++) {
            const cp_type_pair a = m->type_pairs[i * m->type_count + j],
                               b = m->type_pairs[j * m->type_count + i];
            REQUIRE(isfinite(a.c12) && isfinite(a.c6) && isfinite(a.c4),
                    "a coefficient of the type pair %d, %d is not finite", i, j);
            REQUIRE(a.c12 == b.c12 && a.c6 == b.c6 && a.c4 == b.c4,
                    "the type table is not symmetric at types %d and %d", i, j);
        }
    }
    return CP_OK;
}

static cp_status check_offsets(const cp_model *m, const char *kind, const cp_offset *offsets, int count,
                               int target_count, cp_error *error) {
    for (int k = 0; k < count; k++) {
        const cp_offset *o = &offsets[k];
        REQUIRE(is_within(o->target, 0, target_count - 1), "%s offset %d has an illegal %s index, %d", kind,
                k, kind, o->target);
        REQUIRE(is_within(o->global, 0, m->global_count - 1),
                "%s offset %d has an illegal global parameter index, %d", kind, k, o->global);
        REQUIRE(isfinite(o->charge) && isfinite(o->sigma) && isfinite(o->epsilon),
                "a scale of %s offset %d is not finite", kind, k);
    }
    return CP_OK;
}

static bool has_lj_offsets(const cp_model *m) {
    for (int k = 0; k < m->particle_offset_count; k++) {
        if (m->particle_offsets[k].sigma != 0 || m->particle_offsets[k].epsilon != 0)
            return true;
    }
    return false;
}

static cp_status check_combinations(const cp_model *m, cp_error *error) {
    const cp_modifier lj_modifier = cp_model_lj_modifier(m);
    const bool is_ljpme = m->method == CP_LJPME, is_tabulated = m->ewald_evaluation == CP_EWALD_TABULATED;
    const struct {
        bool applies;
        const char *text;
    } conflicts[] = {
        {is_switch(cp_model_coulomb_modifier(m)), "the Coulomb modifier cannot be a switch"},
        {m->method != CP_NO_CUTOFF && m->lj_cutoff > m->cutoff,
         "the Lennard-Jones cutoff exceeds the cutoff"},
        {is_ljpme && is_switch(lj_modifier), "LJPME cannot use a switch as its Lennard-Jones modifier"},
        {is_ljpme && cp_model_has_power4(m), "LJPME cannot have an r^-4 term (c4)"},
        {m->combination_rule == CP_TYPE_TABLE && has_lj_offsets(m),
         "a type table cannot have offsets of a particle's sigma or epsilon"},
        {corrects_dispersion(m) && is_switch(lj_modifier) && lj_modifier != CP_FORCE_SWITCH &&
             m->switch_distance == 0,
         "the dispersion correction diverges for this switch with a switching distance of 0"},
        {uses_ewald(m) && is_tabulated && m->coulomb_mesh.alpha * m->cutoff > MAX_TABULATED_RANGE,
         "tabulated Ewald needs alpha times the cutoff to be at most 100"}};
    char list[sizeof error->message] = "";
    for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++) {
        const size_t used = strlen(list);
        if (conflicts[i].applies)
            (void)snprintf(list + used, sizeof list - used, "%s%s", used > 0 ? "; " : "", conflicts[i].text);
    }
    REQUIRE(list[0] == '\0', "%s", list);
    return CP_OK;
}

cp_status cp_model_check(const cp_model *model, cp_error *error) {
    TRY(check_counts(model, error));
    TRY(check_choices(model, error));
    if (uses_ewald(model))
        TRY(check_mesh(&model->coulomb_mesh, uses_mesh(model) ? "PME" : "Ewald", !uses_mesh(model), error));
    if (model->method == CP_LJPME)
        TRY(check_mesh(&model->dispersion_mesh, "LJPME", false, error));
    TRY(check_particles(model, error));
    TRY(check_exceptions(model, error));
    TRY(check_table(model, error));
    for (int k = 0; k < model->global_count; k++)
        REQUIRE(isfinite(model->global_defaults[k]), "the default of global parameter %d is not finite", k);
    TRY(check_offsets(model, "particle", model->particle_offsets, model->particle_offset_count,
                      model->particle_count, error));
    TRY(check_offsets(model, "exception", model->exception_offsets, model->exception_offset_count,
                      model->exception_count, error));
    TRY(check_combinations(model, error));
    return check_distances(model, error);
}
