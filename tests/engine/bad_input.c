/* Models, boxes and requests that the engine must refuse, and its limits. */
#include "compare.h"

static sample valid_sample(void) {
    sample s = sample_fluid(CP_LJPME, RECTANGULAR_BOX, 20, 1);
    static const double DEFAULTS[] = {0};
    s.model.global_count = 1;
    s.model.global_defaults = DEFAULTS;
    return s;
}

static void check_model_refused(rig *r, const sample *s, const char *words) {
    CHECK_EQUAL(rig_try_start(r, s), CP_BAD_INPUT);
    CHECK_CONTAINS(r->error.message, words);
    CHECK(r->engine == NULL);
    check_nothing_held(&r->driver);
}

/* Applies the statements to a valid sample `s`, whose model is `m`. */
#define REFUSED(words, ...)                                                                                  \
    do {                                                                                                     \
        sample s = valid_sample();                                                                           \
        __attribute__((unused)) cp_model *m = &s.model;                                                      \
        test_note("%s", #__VA_ARGS__);                                                                       \
        __VA_ARGS__;                                                                                         \
        check_model_refused(r, &s, words);                                                                   \
    } while (0)

TEST(BadInput, ParametersAreNamed) {
    rig *r = rig_without_engine(20, MIXED_SETUP);
    REFUSED("sigma of particle 19", s.particles[19].sigma = -0.1);
    REFUSED("sigma of particle 0", s.particles[0].sigma = NAN);
    REFUSED("epsilon of particle 3", s.particles[3].epsilon = -1e-300);
    REFUSED("epsilon of particle 3", s.particles[3].epsilon = INFINITY);
    REFUSED("charge of particle 4", s.particles[4].charge = NAN);
    REFUSED("sigma of exception 1", s.exceptions[1].sigma = -1);
    REFUSED("epsilon of exception 2", s.exceptions[2].epsilon = -1);
    REFUSED("charge of exception 2", s.exceptions[2].charge_product = -INFINITY);
    REFUSED("global parameter", m->global_defaults = &s.positions[0][0], s.positions[0][0] = NAN,
            m->exception_offsets = &(cp_offset){0, 0, 1, 0, 0}, m->exception_offset_count = 1);
    REFUSED("type pair", m->combination_rule = CP_TYPE_TABLE, s.type_pairs[0].c6 = NAN);
    REFUSED("symmetric", m->combination_rule = CP_TYPE_TABLE, s.type_pairs[1].c12 *= 2);
}

TEST(BadInput, IndicesAreNamed) {
    rig *r = rig_without_engine(20, MIXED_SETUP);
    REFUSED("index", s.exceptions[0].first = -1);
    REFUSED("index", s.exceptions[0].second = 20);
    REFUSED("multiple exceptions", sample_exclude(&s, s.exceptions[2].first, s.exceptions[2].second));
    REFUSED("multiple exceptions", sample_exclude(&s, s.exceptions[2].second, s.exceptions[2].first));
    REFUSED("type 5", m->combination_rule = CP_TYPE_TABLE, s.particles[7].type = SAMPLE_TYPES);
    REFUSED("type -1", m->combination_rule = CP_TYPE_TABLE, s.particles[7].type = -1);
    const cp_offset offsets[] = {
        {1, 0, 0, 0, 0}, {-1, 0, 0, 0, 0}, {0, 1000, 0, 0, 0}, {0, -1, 0, 0, 0}, {0, 0, NAN, 0, 0}};
    for (int k = 0; k < COUNT_OF(offsets); k++) {
        REFUSED("particle offset", m->particle_offset_count = 1, m->particle_offsets = &offsets[k]);
        REFUSED("exception offset", m->exception_offset_count = 1, m->exception_offsets = &offsets[k]);
    }
}

TEST(BadInput, SettingsAreNamed) {
    rig *r = rig_without_engine(20, MIXED_SETUP);
    REFUSED("method", m->method = CP_LJPME + 1);
    REFUSED("combination rule", m->combination_rule = -1);
    REFUSED("modifier", m->lj_modifier = CP_CHARMM_FORCE_SWITCH + 1);
    REFUSED("cutoff", m->cutoff = 0);
    REFUSED("cutoff", m->cutoff = NAN);
    REFUSED("cutoff", m->cutoff = INFINITY);
    REFUSED("Lennard-Jones cutoff", m->lj_cutoff = -1);
    REFUSED("Lennard-Jones cutoff", m->lj_cutoff = NAN);
    REFUSED("switching distance", m->method = CP_PME, m->use_switch = true, m->switch_distance = m->cutoff);
    REFUSED("switching distance", m->method = CP_PME, m->use_switch = true, m->switch_distance = -0.1);
    REFUSED("switching distance", m->method = CP_PME, m->lj_modifier = CP_FORCE_SWITCH, m->lj_cutoff = 0.6);
    REFUSED("dielectric", m->method = CP_CUTOFF_PERIODIC, m->reaction_field_dielectric = NAN);
    REFUSED("alpha", m->coulomb_mesh.alpha = 0);
    REFUSED("curvature", m->coulomb_mesh.curvature = 0.1F);
    REFUSED("curvature", m->dispersion_mesh.curvature = NAN);
    REFUSED("alpha", m->dispersion_mesh.alpha = NAN);
    REFUSED("NULL", m->exceptions = NULL);
}

TEST(BadInput, AllConflictsAreNamedAtOnce) {
    const char *const conflicts[] = {"Coulomb modifier", "Lennard-Jones cutoff", "LJPME cannot use a switch",
                                     "r^-4"};
    rig *r = rig_without_engine(20, MIXED_SETUP);
    for (int k = 0; k < COUNT_OF(conflicts); k++)
        REFUSED(conflicts[k], m->coulomb_modifier = m->lj_modifier = CP_FORCE_SWITCH, m->lj_cutoff = 1,
                m->combination_rule = CP_TYPE_TABLE, s.type_pairs[0].c4 = 1);
}

/* The arrays are far shorter than these counts, so the refusal must come before any work. */
TEST(Limits, AreStatedWhenPassed) {
    rig *r = rig_without_engine(20, MIXED_SETUP);
    REFUSED("16777216", m->particle_count = CP_MAX_ATOMS + 1);
    REFUSED("particles", m->particle_count = -1);
    REFUSED("536870912", m->exception_count = CP_MAX_EXCEPTIONS + 1);
    REFUSED("4096", m->type_count = CP_MAX_TYPES + 1);
    REFUSED("4096", m->coulomb_mesh.size[1] = CP_MAX_GRID_SIZE + 1);
    REFUSED("grid", m->dispersion_mesh.size[2] = CP_MIN_GRID_SIZE - 1);
    REFUSED("1073741824", m->coulomb_mesh = (cp_mesh){3, {4096, 4096, 4096}, 0});
    REFUSED("67108864", m->method = CP_EWALD, m->coulomb_mesh = (cp_mesh){3, {4096, 4096, 4096}, 0});
}

TEST(BadInput, BoxesAreRefusedAtEveryEvaluation) {
    const struct {
        int row, axis;
        double value;
        const char *words;
    } faults[] = {{0, 0, 1.79, "twice"},  {1, 1, 1.79, "twice"}, {2, 2, 1.79, "twice"},
                  {2, 2, -3, "twice"},    {1, 1, NAN, "NaN"},    {2, 0, INFINITY, "box"},
                  {0, 1, 0.1, "reduced"}, {2, 1, 1.5, "reduced"}};
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, 40, 3);
    rig *r = rig_open(&s, MIXED_SETUP);
    for (int k = 0; k < COUNT_OF(faults); k++) {
        test_note("fault %d", k);
        sample bad = s;
        bad.box.row[faults[k].row][faults[k].axis] = faults[k].value;
        check_refused(r, &bad, CP_BAD_INPUT, faults[k].words);
        check_engine(r, &s, FORCES_AND_ENERGY);
    }
}

TEST(BadInput, RequestsAreRefused) {
    sample s = sample_fluid(CP_PME, RECTANGULAR_BOX, 40, 4);
    rig *r = rig_open(&s, MIXED_SETUP);
    cp_result result;
    CHECK_EQUAL(WATCHED(r, cp_engine_finish(r->engine, &result, &r->error)), CP_BAD_INPUT);
    const char *const words[] = {"unknown", "positions", "force", "stride", "energy", "selection"};
    for (int k = 0; k < COUNT_OF(words); k++) {
        cp_request request = rig_request(r, &s, FORCES_AND_ENERGY, BOTH_GROUPS);
        request.want |= k == 0 ? 2 * CP_WANT_DETAILS : 0;
        request.positions = k == 1 ? NULL : request.positions;
        request.forces = k == 2 ? NULL : request.forces;
        request.force_stride = k == 3 ? 39 : request.force_stride;
        request.energy_count = k == 4 ? 0 : request.energy_count;
        request.selections = k == 5 ? NULL : request.selections;
        CHECK_EQUAL(rig_try(r, &request, &result), CP_BAD_INPUT);
        CHECK_CONTAINS(r->error.message, words[k]);
    }
    check_engine(r, &s, FORCES_AND_ENERGY);
}

TEST(BadInput, HostsAndOptionsAreRefused) {
    sample s = valid_sample();
    check_model_refused(rig_without_engine(20, (setup){CP_MIXED, {.part = 2, .part_count = 2}}), &s, "part");
    check_model_refused(rig_without_engine(20, (setup){CP_MIXED, {.lanes = 99}}), &s, "lanes");
    rig *r = rig_without_engine(20, (setup){CP_MIXED, {.host_fft_only = true}});
    r->host.fft = (cp_fft){0};
    check_model_refused(r, &s, "");
    r->host.queue = NULL;
    check_model_refused(r, &s, "queue");
}
