/* Refuses a model that the engine cannot evaluate. */
#include "model/check.h"

#include "device/error.h"
#include "model/method.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In nm. Far outside any use, and powers of them stay finite in single precision. */
#define MIN_CUTOFF 1e-3
#define MAX_CUTOFF 1e9
#define MAX_TABULATED_RANGE 100 /* alpha times the cutoff */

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

cp_status cp_check_cutoff(double cutoff, cp_error *error) {
    REQUIRE(cutoff >= MIN_CUTOFF && cutoff <= MAX_CUTOFF,
            "the cutoff is %g nm, but must be between %g and %g", cutoff, MIN_CUTOFF, MAX_CUTOFF);
    return CP_OK;
}

cp_status cp_check_switch(double switch_distance, double cutoff, cp_error *error) {
    REQUIRE(switch_distance >= 0 && switch_distance < cutoff,
            "the switching distance is %g nm, but must be at least 0 and less than the cutoff, %g nm",
            switch_distance, cutoff);
    return CP_OK;
}

cp_status cp_check_same_count(const char *name, int before, int after, cp_error *error) {
    REQUIRE(before == after, "the number of %s has changed from %d to %d", name, before, after);
    return CP_OK;
}

static cp_status check_distances(const cp_model *m, cp_error *error) {
    if (m->method == CP_NO_CUTOFF)
        return CP_OK;
    TRY(cp_check_cutoff(m->cutoff, error));
    REQUIRE(m->lj_cutoff == 0 || m->lj_cutoff >= MIN_CUTOFF,
            "the Lennard-Jones cutoff is %g nm, but must be 0 or at least %g", m->lj_cutoff, MIN_CUTOFF);
    if (is_switch(cp_model_lj_modifier(m)))
        TRY(cp_check_switch(m->switch_distance, cp_model_lj_cutoff(m), error));
    if (has_bare_cutoff(m) && m->cutoff_electrostatics == CP_REACTION_FIELD)
        REQUIRE(fabs(2 * m->reaction_field_dielectric + 1) > 0,
                "the reaction field dielectric is %g, which gives no field", m->reaction_field_dielectric);
    return CP_OK;
}

static cp_status check_mesh(const cp_mesh *mesh, const char *name, bool is_wave_sum, cp_error *error) {
    const int *n = mesh->size, minimum = is_wave_sum ? 1 : CP_MIN_GRID_SIZE;
    const int limit = is_wave_sum ? CP_MAX_EWALD_VECTORS : CP_MAX_GRID_POINTS;
    REQUIRE(isfinite(mesh->alpha) && mesh->alpha > 0, "the %s alpha is %g, but must be positive", name,
            mesh->alpha);
    REQUIRE(mesh->curvature >= 0 && mesh->curvature <= CP_MAX_CURVATURE,
            "the %s window's curvature is %g, but its limits are 0 and %g", name, mesh->curvature,
            CP_MAX_CURVATURE);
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

cp_status cp_check_particle(const cp_model *m, int index, cp_error *error) {
    const cp_particle *p = &m->particles[index];
    TRY(check_parameters("particle", index, p->charge, p->sigma, p->epsilon, error));
    if (m->combination_rule == CP_TYPE_TABLE)
        REQUIRE(is_within(p->type, 0, m->type_count - 1),
                "particle %d has type %d, but the table has %d types", index, p->type, m->type_count);
    return CP_OK;
}

cp_status cp_check_exception(const cp_model *m, int index, cp_error *error) {
    const cp_exception *e = &m->exceptions[index];
    return check_parameters("exception", index, e->charge_product, e->sigma, e->epsilon, error);
}

/* Chains each particle's pairs with later particles, and walks each chain once. */
static cp_status find_duplicate(Pairs pairs, const char *kind, int particle_count, int *scratch,
                                cp_error *error) {
    int *head = scratch, *seen_from = head + particle_count, *next = seen_from + particle_count;
    for (int k = 0; k < pairs.count; k++) {
        const int *pair = pair_at(pairs, k), low = pair[0] < pair[1] ? pair[0] : pair[1];
        next[k] = head[low];
        head[low] = k + 1;
    }
    for (int low = 0; low < particle_count; low++) {
        for (int link = head[low]; link != 0; link = next[link - 1]) {
            const int *pair = pair_at(pairs, link - 1), high = pair[0] + pair[1] - low;
            REQUIRE(seen_from[high] != low + 1, "multiple %ss are specified for particles %d and %d", kind,
                    low, high);
            seen_from[high] = low + 1;
        }
    }
    return CP_OK;
}

cp_status cp_check_pairs(Pairs pairs, const char *kind, int particle_count, cp_error *error) {
    for (int k = 0; k < pairs.count; k++) {
        const int *pair = pair_at(pairs, k);
        REQUIRE(is_within(pair[0], 0, particle_count - 1) && is_within(pair[1], 0, particle_count - 1),
                "%s %d has an illegal particle index: it joins %d and %d of %d particles", kind, k, pair[0],
                pair[1], particle_count);
    }
    int *scratch = NULL;
    TRY(ALLOCATE(error, scratch, 2 * particle_count + pairs.count));
    const cp_status status = find_duplicate(pairs, kind, particle_count, scratch, error);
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
        REQUIRE(isfinite(m->global_defaults[o->global]), "the default of global parameter %d is not finite",
                o->global);
        REQUIRE(isfinite(o->charge) && isfinite(o->sigma) && isfinite(o->epsilon),
                "a scale of %s offset %d is not finite", kind, k);
    }
    return CP_OK;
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
        {m->combination_rule == CP_TYPE_TABLE && cp_model_has_lj_offsets(m),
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
    for (int i = 0; i < model->particle_count; i++)
        TRY(cp_check_particle(model, i, error));
    TRY(cp_check_pairs(exception_pairs(model), "exception", model->particle_count, error));
    for (int k = 0; k < model->exception_count; k++)
        TRY(cp_check_exception(model, k, error));
    TRY(check_table(model, error));
    TRY(check_offsets(model, "particle", model->particle_offsets, model->particle_offset_count,
                      model->particle_count, error));
    TRY(check_offsets(model, "exception", model->exception_offsets, model->exception_offset_count,
                      model->exception_count, error));
    TRY(check_combinations(model, error));
    return check_distances(model, error);
}
