/* Virtual sites without OpenMM. */
#include "check.h"
#include "simulation_rig.h"

enum { COPIES = 40, MOST_SITES = 3 * COPIES + 1 };

static const cp_integrator VERLET = {
    .scheme = CP_VERLET, .step_size = 0.001, .tolerance = 1e-10, .groups = 1};

/* Each site is on a spring to an anchor without mass. */
typedef struct {
    molecules *atoms;
    cp_site sites[MOST_SITES];
    cp_site_parent parents[3 * MOST_SITES];
    int springs[MOST_SITES][2];
    double spring_parameters[MOST_SITES][2];
    int count;
} sited;

static int add_site(sited *d, cp_site_kind kind, int a, int b, int c) {
    const int atom = add_atom(d->atoms, 0, a, (vec3){0});
    const int anchor = add_atom(d->atoms, 0, a, (vec3){0.1, 0.2, -0.15}), first = 3 * d->count;
    d->parents[first] = (cp_site_parent){a, {0.5, -1, -1}};
    d->parents[first + 1] = (cp_site_parent){b, {0.3, 1, 0}};
    d->parents[first + 2] = (cp_site_parent){c, {0.2, 0, 1}};
    d->springs[d->count][0] = atom;
    d->springs[d->count][1] = anchor;
    d->spring_parameters[d->count][1] = 500;
    d->sites[d->count++] = (cp_site){.kind = kind,
                                     .atom = atom,
                                     .first_parent = first,
                                     .parent_count = 3,
                                     .offset = {0.02, 0.03, kind == CP_SITE_OUT_OF_PLANE ? 5 : 0.04}};
    return atom;
}

/* Sites on a water, on a site, and on a star together with a loose atom. */
static sited *sited_molecules(void) {
    sited *d = test_alloc(1, sizeof *d);
    molecules *m = d->atoms = molecules_new();
    for (int copy = 0; copy < COPIES; copy++) {
        if (copy == 1) { /* a star by itself, so that a later pair would straddle two work-groups */
            const int centre = add_atom(m, 16, -1, (vec3){0});
            add_constraint(m, centre, add_atom(m, 2, centre, (vec3){0.1, 0, 0}));
        }
        const int first = m->atom_count;
        for (int rigid = 1; rigid >= 0; rigid--) {
            const int centre = add_atom(m, 16, -1, (vec3){0});
            add_constraint(m, centre, add_atom(m, 2, centre, (vec3){0.1, 0, 0}));
            add_atom(m, 2, centre, (vec3){-0.03, 0.09, 0});
            for (int end = 0; end < 2 * rigid; end++)
                add_constraint(m, centre + end, centre + 2);
        }
        const int above = add_site(d, CP_SITE_OUT_OF_PLANE, first, first + 1, first + 2);
        add_site(d, CP_SITE_AVERAGE, first, above, first + 2);
        add_site(d, CP_SITE_LOCAL_FRAME, first + 3, first + 4, first + 5);
    }
    return d;
}

static simulation_rig *open_sited(const sited *d, int site_count) {
    simulation_rig *s = simulation_rig_open(d->atoms, CP_DOUBLE);
    int first;
    s->setup.topology.site_count = site_count;
    s->setup.topology.site_parent_count = 3 * site_count;
    s->setup.topology.sites = d->sites;
    s->setup.topology.site_parents = d->parents;
    CHECK_OK(s->rig, simulation_rig_start(s));
    const cp_bonded_set springs = harmonic_bonds(0, d->count, d->springs[0], d->spring_parameters[0]);
    CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, &springs, &first));
    return s;
}

static cp_status place_sites(simulation_rig *s) {
    return WATCHED(s->rig, cp_simulation_place_sites(s->simulation, &s->rig->error));
}

static double energy_at(simulation_rig *s, const molecules *m) {
    double energy;
    CHECK_OK(s->rig, SIMULATE(s, set_positions, m->positions[0]));
    CHECK_OK(s->rig, place_sites(s));
    CHECK_OK(s->rig, SIMULATE(s, evaluate, (cp_evaluation){FORCES_AND_ENERGY, 1}, &energy));
    return energy;
}

TEST(Sites, GiveTheirParentsTheGradientOfTheEnergy) {
    const double nudge = 1e-5;
    const sited *d = sited_molecules();
    simulation_rig *s = open_sited(d, d->count);
    molecules *m = d->atoms;
    energy_at(s, m);
    step_rig_read(s->rig, m);
    for (int k = 0; k < 3 * 6; k++) {
        double *coordinate = &m->positions[k / 3][k % 3];
        *coordinate += nudge;
        const double after = energy_at(s, m);
        *coordinate -= 2 * nudge;
        const double before = energy_at(s, m);
        *coordinate += nudge;
        CHECK(fabs(m->forces[k / 3][k % 3]) > 0.1);
        CHECK_NEAR(m->forces[k / 3][k % 3], (before - after) / (2 * nudge), 1e-5);
    }
}

TEST_CASES(Sites, AddNoLaunchToAStepAndFollowTheirParents, 2, NULL) {
    sited *d = sited_molecules();
    if (index == 1) /* this makes a patch of a water, a star and a loose atom */
        add_site(d, CP_SITE_AVERAGE, 0, 3, 5);
    molecules *moved = molecules_new(), *placed = molecules_new();
    int launches[2];
    for (int has_sites = 0; has_sites < 2; has_sites++) {
        simulation_rig *s = open_sited(d, has_sites * d->count);
        CHECK_OK(s->rig, place_sites(s));
        const int before = s->rig->driver.launches;
        CHECK_OK(s->rig, SIMULATE(s, run, &VERLET, 10));
        launches[has_sites] = s->rig->driver.launches - before;
        step_rig_read(s->rig, moved);
        CHECK_OK(s->rig, place_sites(s));
        step_rig_read(s->rig, placed);
    }
    CHECK(launches[0] >= 20);
    CHECK_EQUAL(launches[1], launches[0]);
    CHECK(fabs(moved->positions[1][2] - d->atoms->positions[1][2]) > 1e-4);
    check_vectors("position", d->atoms->atom_count, moved->positions, placed->positions, 1e-14);
}

static void check_refusal(const sited *d, const char *cause) {
    simulation_rig *s = open_sited(d, d->count);
    CHECK_EQUAL(place_sites(s), CP_BAD_INPUT);
    CHECK_CONTAINS(s->rig->error.message, cause);
}

#define CHECK_REFUSAL(edit, cause)                                                                           \
    do {                                                                                                     \
        sited *d = sited_molecules();                                                                        \
        edit;                                                                                                \
        check_refusal(d, cause);                                                                             \
    } while (0)

TEST(Sites, AreRefusedWithTheCause) {
    CHECK_REFUSAL(d->sites[0].atom = -1, "cannot be a virtual site");
    CHECK_REFUSAL(d->sites[0].atom = d->sites[1].atom, "twice");
    CHECK_REFUSAL(d->sites[0].atom = 1, "no mass");
    CHECK_REFUSAL(d->sites[0].kind = (cp_site_kind)7, "unknown kind");
    CHECK_REFUSAL(d->sites[0].kind = CP_SITE_BOX_SYMMETRY, "periodic box");
    CHECK_REFUSAL(d->sites[0].first_parent = 3 * d->count - 1, "no parents");
    CHECK_REFUSAL(d->sites[0].offset[1] = INFINITY, "offset");
    CHECK_REFUSAL(d->parents[0].atom = d->atoms->atom_count, "depends on particle");
    CHECK_REFUSAL(d->parents[0].atom = d->sites[1].atom, "circle");
    CHECK_REFUSAL(d->parents[0].weights[2] = NAN, "weight");
    CHECK_REFUSAL(add_constraint(d->atoms, 1, d->sites[0].atom), "constraint");
}
