/* A simulation's life, and its atoms' state. */
#include "dynamics/run.h"

#include "device/state.h"
#include "dynamics/bath.h"

static cp_status copy_topology(Pool *pool, const cp_topology *given, cp_topology *copy, cp_error *error) {
    REQUIRE(given->atom_count >= 1 && given->masses != NULL && given->constraint_count >= 0 &&
                (given->constraints != NULL || given->constraint_count == 0),
            "the topology lacks its masses or its constraints");
    REQUIRE(given->site_count >= 0 && given->site_parent_count >= 0 &&
                (given->sites != NULL || given->site_count == 0) &&
                (given->site_parents != NULL || given->site_parent_count == 0),
            "the topology lacks its virtual sites or their parents");
    bool failed = false;
    *copy = *given;
    copy->masses = cp_pool_copy(pool, given->masses, given->atom_count, sizeof *given->masses, &failed);
    copy->constraints =
        cp_pool_copy(pool, given->constraints, given->constraint_count, sizeof *given->constraints, &failed);
    copy->sites = cp_pool_copy(pool, given->sites, given->site_count, sizeof *given->sites, &failed);
    copy->site_parents = cp_pool_copy(pool, given->site_parents, given->site_parent_count,
                                      sizeof *given->site_parents, &failed);
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static cp_status open_devices(PairForces *pairs, const cp_setup *setup, cp_error *error) {
    TRY(ALLOCATE(error, pairs->devices, setup->device_count));
    pairs->device_count = setup->device_count;
    for (int d = 0; d < pairs->device_count; d++) {
        DeviceShare *device = &pairs->devices[d];
        device->host = setup->devices[d];
        TRY(cp_runtime_create(&device->host, CP_LANES_BARRIER, &device->runtime, error));
        device->runtime.shelf = setup->shelf;
        TRY(cp_state_create(&device->runtime, &device->host.state));
    }
    return CP_OK;
}

static cp_status assemble(Run *run, const cp_setup *setup, cp_error *error) {
    TRY(open_devices(&run->potential.pairs, setup, error));
    DeviceShare *first = &run->potential.pairs.devices[0];
    run->atoms = run->transfers.atoms = (Coordinates){&first->runtime, setup->coordinates};
    run->solver = (cp_step){.atoms = run->atoms, .topology = &run->topology, .state = first->host.state};
    run->potential.terms.bonded =
        (Bonded){.runtime = &first->runtime, .atom_count = setup->coordinates.atom_count};
    run->potential.begun_evaluation = -1;
    run->callbacks = setup->callbacks;
    run->heeds_shortcuts = setup->heeds_shortcuts || setup->callbacks.evaluate == NULL;
    run->takes_whole_steps = setup->callbacks.evaluate == NULL && setup->callbacks.update_state == NULL;
    run->health = (Health){.run = run,
                           .outermost = setup->outer != NULL ? setup->outer->health.outermost : &run->health,
                           .judges_trials = setup->judges_trials};
    TRY(cp_coordinates_check(&run->atoms, error));
    return copy_topology(&first->runtime.pool, &setup->topology, &run->topology, error);
}

cp_status cp_simulation_create(const cp_setup *setup, cp_simulation **simulation, cp_error *error) {
    cp_simulation *created = NULL;
    *simulation = NULL;
    REQUIRE(setup->device_count >= 1 && setup->devices != NULL, "a simulation needs a device");
    TRY(ALLOCATE(error, created, 1));
    const cp_status status = assemble(created, setup, error);
    if (status == CP_OK)
        *simulation = created;
    else
        cp_simulation_destroy(created);
    return status;
}

void cp_simulation_destroy(cp_simulation *run) {
    if (run == NULL)
        return;
    PairForces *pairs = &run->potential.pairs;
    cp_pair_forces_release(pairs);
    for (int d = 0; d < pairs->device_count; d++)
        cp_runtime_release(&pairs->devices[d].runtime);
    free(pairs->devices);
    free(run);
}

void cp_simulation_set_buffers(cp_simulation *run, int device, const cp_buffers *buffers) {
    run->potential.pairs.devices[device].buffers = *buffers;
}

void cp_simulation_set_moment(cp_simulation *run, const cp_moment *moment) {
    run->moment = *moment;
}

cp_moment cp_simulation_get_moment(const cp_simulation *run) {
    return run->moment;
}

static cp_status zero_velocities(cp_simulation *run, cp_error *error) {
    double *zeros = NULL;
    TRY(ALLOCATE(error, zeros, 3 * (size_t)run->atoms.buffers.atom_count));
    const cp_status status = cp_simulation_set_velocities(run, zeros, error);
    free(zeros);
    return status;
}

cp_status cp_simulation_set_positions(cp_simulation *run, const double *values, cp_error *error) {
    bool lacks_velocities;
    TRY(cp_health_forget(&run->health, &lacks_velocities, error));
    if (lacks_velocities) {
        TRY(zero_velocities(run, error));
        TRY(cp_baths_rest(run->baths, error));
    }
    cp_simulation_expect_jump(run);
    return cp_transfers_set_positions(&run->transfers, values, error);
}

cp_status cp_simulation_set_velocities(cp_simulation *run, const double *values, cp_error *error) {
    cp_simulation_forget_momentum(run);
    return cp_transfers_set_velocities(&run->transfers, values, error);
}

cp_status cp_simulation_get_positions(cp_simulation *run, double *values, cp_error *error) {
    return cp_transfers_get_positions(&run->transfers, values, error);
}

cp_status cp_simulation_unwrap(cp_simulation *run, const int *cells, cp_error *error) {
    return cp_transfers_unwrap(&run->transfers, cells, run->moment.box, error);
}

cp_status cp_simulation_sum_kinetic_energy(cp_simulation *run, cl_mem total, cp_error *error) {
    TRY(cp_transfers_sum_kinetic_energy(&run->transfers, total, error));
    return cp_simulation_prepare_read(run, error);
}

cp_status cp_simulation_read_energies(cp_simulation *run, cp_energies *energies, cp_error *error) {
    TRY(cp_transfers_ask_energies(&run->transfers, buffers_of(run), error));
    TRY(cp_step_await_findings(&run->solver));
    return cp_transfers_collect_energies(&run->transfers, energies);
}

cp_status cp_simulation_prepare_load(cp_simulation *run, cp_error *error) {
    bool lacks_velocities;
    run->is_at_checkpoint = true;
    cp_simulation_forget_momentum(run);
    return cp_health_forget(&run->health, &lacks_velocities, error);
}
