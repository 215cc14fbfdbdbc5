#include "dynamics/constraints/plan.h"
#include "dynamics/run.h"
#include "model/box.h"

static cp_status build_kernels(Run *run) {
    if (run->sites.place.handle != NULL)
        return CP_OK;
    const char *const sources[] = {cp_source_dynamics_positions, cp_source_constraints_tables, SITE_SOURCES,
                                   cp_source_sites_launches};
    const Define defines[] = {{"SITE_KINDS", run->solver.constants.counts.site_kinds}};
    const Export exports[] = {{"place_sites", &run->sites.place}, {"spread_site_forces", &run->sites.spread}};
    return cp_build(run->atoms.runtime, (Recipe){ITEMS(sources), ITEMS(defines), ITEMS(exports)});
}

/* Without a periodic pair force, nothing else would tell the device of the box. */
static cp_status send_box(Run *run, cp_error *error) {
    if ((run->solver.constants.counts.site_kinds & 1 << CP_SITE_BOX_SYMMETRY) == 0)
        return CP_OK;
    TRY(cp_barostat_settle(run, error));
    REQUIRE(volume_of(run->moment.box) > 0,
            "a virtual site is defined by the periodic box, but there is none");
    Box box;
    TRY(cp_box_from_vectors(true, 0, run->moment.box, &box, error));
    return cp_state_set_box(run->solver.state, &box, error);
}

static cp_status launch(Run *run, const Kernel *kernel, SiteChoice choice, cp_error *error) {
    if (run->topology.site_count == 0)
        return CP_OK;
    TRY(cp_step_plan(&run->solver, error));
    TRY(send_box(run, error));
    StepWork work = run->solver.constants;
    work.force_stride = buffers_of(run)->force_stride;
    const int groups = step_groups(work.counts), first = choice == STRAY_SITES ? groups : 0;
    const int bunches = groups + work.counts.stray_bunches - first;
    if (bunches == 0)
        return CP_OK;
    TRY(build_kernels(run));
    return LAUNCH_AHEAD(&run->atoms.runtime->queue, kernel, bunches, step_scalars(run->atoms.runtime, &work),
                        AS_IS(first), BUFFER(run->solver.tables), POSITIONS(&run->atoms),
                        MEMORY_IF(kernel == &run->sites.spread, buffers_of(run)->forces),
                        BUFFER(run->solver.state->block));
}

static cp_status spread_if_owed(Run *run, SiteChoice choice, cp_error *error) {
    if (!run->sites.owes_spreading)
        return CP_OK;
    run->sites.owes_spreading = false;
    return launch(run, &run->sites.spread, choice, error);
}

cp_status cp_simulation_spread_forces(Run *run, cp_evaluation evaluation, cp_error *error) {
    run->sites.owes_spreading = run->topology.site_count > 0 && (evaluation.want & CP_WANT_FORCES) != 0;
    /* With the energy, a host may also want a kinetic energy from the forces. */
    const bool may_precede_move =
        run->takes_whole_steps && (evaluation.want == CP_WANT_FORCES || run->leaves_energy_on_device);
    return may_precede_move ? CP_OK : spread_if_owed(run, ALL_SITES, error);
}

cp_status cp_simulation_complete_forces(Run *run, cp_error *error) {
    return spread_if_owed(run, ALL_SITES, error);
}

cp_status cp_sites_hand_over(Run *run, int *spreads, cp_error *error) {
    *spreads = run->sites.owes_spreading;
    TRY(cp_step_plan(&run->solver, error));
    TRY(send_box(run, error));
    return spread_if_owed(run, STRAY_SITES, error);
}

cp_status cp_sites_place(Run *run, SiteChoice choice, cp_error *error) {
    return launch(run, &run->sites.place, choice, error);
}

cp_status cp_simulation_place_sites(Run *run, cp_error *error) {
    return cp_sites_place(run, ALL_SITES, error);
}
