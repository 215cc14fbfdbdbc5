#include "compare.h"

#include "geometry.h"
#include "listing.h"

static const char *const TERM_NAMES[CP_TERM_COUNT] = {
    "Lennard-Jones",      "Coulomb",       "Lennard-Jones 1-4",    "Coulomb 1-4",
    "Coulomb reciprocal", "LJ reciprocal", "dispersion correction"};

expectation expected_of(const rig *r, const sample *s, force_groups groups) {
    return oracle_evaluate(s, (oracle_options){.precision = r->host.precision, .groups = groups});
}

static void check_forces(const outcome *found, const expectation *expected) {
    int wrong = 0, worst = 0;
    double worst_ratio = 0;
    for (int i = 0; i < expected->count; i++) {
        vec3 error;
        subtract(found->forces[i], expected->forces[i], error);
        double ratio = length(error) / allowed(expected->force_errors[i]);
        if (ratio <= 1)
            continue;
        wrong++;
        if (!(ratio <= worst_ratio)) {
            worst = i;
            worst_ratio = ratio;
        }
    }
    if (wrong == 0)
        return;
    const double *is = found->forces[worst], *right = expected->forces[worst];
    test_fail(
        __FILE__, __LINE__,
        "%d of %d forces are wrong. That on atom %d is (%.12g, %.12g, %.12g), not (%.12g, %.12g, %.12g): "
        "%.3g times the error allowed",
        wrong, expected->count, worst, is[0], is[1], is[2], right[0], right[1], right[2], worst_ratio);
}

static void check_details(const outcome *found, const expectation *expected) {
    for (int term = 0; term < CP_TERM_COUNT; term++)
        check_near(found->terms[term], expected->terms[term], allowed(expected->term_errors[term]),
                   TERM_NAMES[term], __FILE__, __LINE__);
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            CHECK_NEAR(found->virial[a][b], expected->virial[a][b], allowed(expected->virial_error));
}

void check_outcome(const outcome *found, const expectation *expected, unsigned want) {
    CHECK_EQUAL(found->count, expected->count);
    if (want & CP_WANT_FORCES)
        check_forces(found, expected);
    if (want & CP_WANT_ENERGY)
        CHECK_NEAR(found->energy, expected->energy, expected->energy_error);
    if (want & CP_WANT_DETAILS)
        check_details(found, expected);
}

static void check_request(rig *r, const sample *s, unsigned want, force_groups groups,
                          const expectation *expected) {
    outcome found = rig_evaluate_groups(r, s, want, groups);
    check_outcome(&found, expected, want);
}

void check_groups(rig *r, const sample *s, unsigned want, force_groups groups) {
    expectation expected = expected_of(r, s, groups);
    if (want & FORCES_AND_ENERGY)
        check_request(r, s, want & FORCES_AND_ENERGY, groups, &expected);
    if (want & CP_WANT_DETAILS)
        check_request(r, s, CP_WANT_DETAILS, groups, &expected);
}

void check_engine(rig *r, const sample *s, unsigned want) {
    check_groups(r, s, want, BOTH_GROUPS);
}

void check_every_request(rig *r, const sample *s) {
    expectation expected = expected_of(r, s, BOTH_GROUPS);
    for (unsigned want = CP_WANT_FORCES; want <= CP_WANT_DETAILS; want++) {
        test_note("want = %u", want);
        check_request(r, s, want, BOTH_GROUPS, &expected);
    }
}

static bool same_values(const double *first, const double *second, int count) {
    for (int k = 0; k < count; k++)
        if (first[k] != second[k])
            return false;
    return true;
}

bool same_bits(const outcome *first, const outcome *second) {
    bool same = first->energy == second->energy && same_values(first->terms, second->terms, CP_TERM_COUNT);
    for (int a = 0; a < 3; a++)
        same &= same_values(first->virial[a], second->virial[a], 3);
    for (int i = 0; i < first->count; i++)
        same &= same_values(first->forces[i], second->forces[i], 3);
    return same;
}

/* Sets listed[i * n + j], with i > j, for the pairs that one engine lists. */
static size_t mark_pairs(rig *r, const sample *s, bool *listed) {
    size_t n = s->model.particle_count, count = rig_count_pairs(r, s), recount = 0;
    cp_request request = rig_request(r, s, CP_WANT_FORCES, BOTH_GROUPS);
    int (*pairs)[2] = test_alloc(count, sizeof *pairs);
    CHECK_OK(r, WATCHED(r, list_engine_pairs(r->engine, &request, pairs, count + 1, &recount, &r->error)));
    CHECK_EQUAL(recount, count);
    for (size_t k = 0; k < count; k++) {
        size_t i = pairs[k][pairs[k][1] > pairs[k][0]], j = pairs[k][pairs[k][1] <= pairs[k][0]];
        CHECK_THAT(j < i && i < n, "(%d, %d) is not a pair", pairs[k][0], pairs[k][1]);
        CHECK_THAT(!listed[i * n + j], "pair (%zu, %zu) is listed twice", i, j);
        listed[i * n + j] = true;
    }
    return count;
}

size_t check_pairs_of_all(rig **rigs, int rig_count, const sample *s) {
    int n = s->model.particle_count;
    bool *listed = test_alloc((size_t)n * n, sizeof *listed);
    size_t count = 0;
    for (int k = 0; k < rig_count; k++)
        count += mark_pairs(rigs[k], s, listed);

    double cutoff = s->model.method == CP_NO_CUTOFF ? INFINITY : s->model.cutoff;
    double doubt = oracle_position_error(rigs[0]->host.precision, sample_extent(s));
    exclusion_table exclusions = oracle_exclusions(&s->model);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            vec3 apart;
            bool may_count =
                pair_within(s, i, j, cutoff + doubt, apart) && !oracle_is_excluded(exclusions, i, j);
            if (listed[(size_t)i * n + j])
                CHECK_THAT(may_count, "pair (%d, %d) is listed, but excluded or beyond the cutoff", i, j);
            else
                CHECK_THAT(!may_count || length(apart) > cutoff - doubt, "pair (%d, %d) at %.7g nm is missed",
                           i, j, length(apart));
        }
    return count;
}

size_t check_pairs(rig *r, const sample *s) {
    return check_pairs_of_all(&r, 1, s);
}

void check_refused(rig *r, const sample *s, cp_status status, const char *words) {
    cp_request request = rig_request(r, s, FORCES_AND_ENERGY, BOTH_GROUPS);
    cp_result result;
    r->error.message[0] = '\0';
    CHECK_EQUAL(rig_try(r, &request, &result), status);
    CHECK_CONTAINS(r->error.message, words);
}
