/* A simulation's life, and its atoms' state. */
#include "simulation/simulation.h"

#include "dynamics/barostat.h"
#include "dynamics/program/interpreter.h"

#include <stdlib.h>
#include <string.h>

static cp_status copy_topology(const cp_topology *given, cp_topology *copy, cp_error *error) {
    REQUIRE(given->atom_count >= 1 && given->masses != NULL && given->constraint_count >= 0 &&
                (given->constraints != NULL || given->constraint_count == 0),
            "the topology lacks its masses or its constraints");
    double *masses = NULL;
    cp_constraint *constraints = NULL;
    *copy = (cp_topology){.atom_count = given->atom_count, .constraint_count = given->constraint_count};
    TRY(ALLOCATE(error, masses, given->atom_count));
    copy->masses = memcpy(masses, given->masses, given->atom_count * sizeof *masses);
    TRY(ALLOCATE(error, constraints, given->constraint_count));
    for (int k = 0; k < given->constraint_count; k++)
        constraints[k] = given->constraints[k];
    copy->constraints = constraints;
    return CP_OK;
}

static cp_status assemble(Run *run, const cp_setup *setup, cp_error *error) {
    run->coordinates = setup->coordinates;
    run->callbacks = setup->callbacks;
    run->heeds_shortcuts = setup->heeds_shortcuts || setup->callbacks.evaluate == NULL;
    run->takes_whole_steps = setup->callbacks.evaluate == NULL && setup->callbacks.update_state == NULL;
    run->health =
        (Health){.run = run,
                 .outermost = setup->outer != NULL ? setup->outer->run.health.outermost : &run->health,
                 .judges_trials = setup->judges_trials};
    TRY(cp_potential_create(setup->devices, setup->device_count, setup->coordinates.atom_count,
                            &run->potential, error));
    TRY(cp_transfers_create(host_of(run), &run->coordinates, &run->transfers, error));
    return copy_topology(&setup->topology, &run->topology, error);
}

cp_status cp_simulation_create(const cp_setup *setup, cp_simulation **simulation, cp_error *error) {
    cp_simulation *created = NULL;
    *simulation = NULL;
    REQUIRE(setup->device_count >= 1 && setup->devices != NULL, "a simulation needs a device");
    TRY(ALLOCATE(error, created, 1));
    const cp_status status = assemble(&created->run, setup, error);
    if (status == CP_OK)
        *simulation = created;
    else
        cp_simulation_destroy(created);
    return status;
}

void cp_simulation_destroy(cp_simulation *simulation) {
    if (simulation == NULL)
        return;
    Run *run = &simulation->run;
    cp_minimizer_destroy(simulation->minimizer);
    for (int k = 0; k < run->barostat_count; k++)
        cp_barostat_destroy(run->barostats[k]);
    free(run->barostats);
    cp_programs_destroy(run->programs);
    cp_step_destroy(run->solver);
    cp_transfers_destroy(run->transfers);
    cp_potential_release(&run->potential);
    free((void *)run->topology.masses);
    free((void *)run->topology.constraints);
    free(simulation);
}

void cp_simulation_set_buffers(cp_simulation *simulation, int device, const cp_buffers *buffers) {
    simulation->run.potential.devices[device].buffers = *buffers;
}

void cp_simulation_set_moment(cp_simulation *simulation, const cp_moment *moment) {
    simulation->run.moment = *moment;
}

cp_moment cp_simulation_get_moment(const cp_simulation *simulation) {
    return simulation->run.moment;
}

static cp_status zero_velocities(cp_simulation *simulation, cp_error *error) {
    double *zeros = NULL;
    TRY(ALLOCATE(error, zeros, 3 * (size_t)simulation->run.coordinates.atom_count));
    const cp_status status = cp_simulation_set_velocities(simulation, zeros, error);
    free(zeros);
    return status;
}

cp_status cp_simulation_set_positions(cp_simulation *simulation, const double *values, cp_error *error) {
    bool lacks_velocities;
    TRY(cp_health_forget(&simulation->run.health, &lacks_velocities, error));
    if (lacks_velocities)
        TRY(zero_velocities(simulation, error));
    cp_simulation_expect_jump(simulation);
    return cp_transfers_set_positions(simulation->run.transfers, values, error);
}

cp_status cp_simulation_set_velocities(cp_simulation *simulation, const double *values, cp_error *error) {
    cp_simulation_forget_momentum(simulation);
    return cp_transfers_set_velocities(simulation->run.transfers, values, error);
}

cp_status cp_simulation_get_positions(cp_simulation *simulation, double *values, cp_error *error) {
    return cp_transfers_get_positions(simulation->run.transfers, values, error);
}

cp_status cp_simulation_unwrap(cp_simulation *simulation, const int *cells, cp_error *error) {
    return cp_transfers_unwrap(simulation->run.transfers, cells, simulation->run.moment.box, error);
}

cp_status cp_simulation_sum_kinetic_energy(cp_simulation *simulation, cl_mem total, cp_error *error) {
    TRY(cp_transfers_sum_kinetic_energy(simulation->run.transfers, total, error));
    return cp_simulation_prepare_read(simulation, error);
}

cp_status cp_simulation_prepare_read(cp_simulation *simulation, cp_error *error) {
    return cp_health_prepare_read(&simulation->run.health, error);
}

cp_status cp_simulation_prepare_checkpoint(cp_simulation *simulation, cp_error *error) {
    return cp_health_prepare_checkpoint(&simulation->run.health, error);
}

cp_status cp_simulation_prepare_load(cp_simulation *simulation, cp_error *error) {
    bool lacks_velocities;
    return cp_health_forget(&simulation->run.health, &lacks_velocities, error);
}
