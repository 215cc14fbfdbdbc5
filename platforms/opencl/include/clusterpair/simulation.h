/* A simulation owns a system's forces, constraints, barostats and minimizer, and runs them on buffers that it
 * borrows from a host. It takes calls from one thread at a time. Its parts are made, and their kernels
 * compiled, when they are first needed. */
#ifndef CLUSTERPAIR_SIMULATION_H
#define CLUSTERPAIR_SIMULATION_H

#include "clusterpair/barostat.h"
#include "clusterpair/bonded.h"
#include "clusterpair/collective.h"
#include "clusterpair/compiling.h"
#include "clusterpair/coordinates.h"
#include "clusterpair/host.h"
#include "clusterpair/integrator.h"
#include "clusterpair/minimizer.h"
#include "clusterpair/queries.h"

#include <limits.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cp_simulation cp_simulation;

typedef struct {
    /* The first has the atoms. Others must be like it, and share its pairs. Their sums are the host's to
     * add. The simulation makes a state of its own on each. */
    const cp_host *devices;
    int device_count;
    cp_coordinates coordinates;
    cp_topology topology;
    cp_callbacks callbacks;
    cp_simulation *outer; /* whose forces this one helps to compute, and whose blow-ups it shares; or NULL */
    bool
        heeds_shortcuts; /* the host's `evaluate` calls cp_simulation_open_evaluation and _needs_energy_sum */
    bool judges_trials;  /* the host's integrator may reject a move whose energy is NaN */
    cp_shelf *shelf;     /* or NULL */
} cp_setup;

/* It keeps no pointer into the setup, and borrows the shelf. */
cp_status cp_simulation_create(const cp_setup *setup, cp_simulation **simulation, cp_error *error);
void cp_simulation_destroy(cp_simulation *run); /* accepts NULL */

/* Every device needs them before the first evaluation. */
void cp_simulation_set_buffers(cp_simulation *run, int device, const cp_buffers *buffers);
void cp_simulation_set_moment(cp_simulation *run, const cp_moment *moment);
cp_moment cp_simulation_get_moment(const cp_simulation *run);

/* ---- The forces ---- */

/* Takes all the pair forces, and numbers them in this order. Unless `changed` is CP_ALL_FORCES, only that one
 * differs from the last call's. A refusal changes nothing. */
cp_status cp_simulation_set_pair_forces(cp_simulation *run, const cp_pair_force *forces, int count,
                                        int changed, const cp_options *options, cp_error *error);
/* As cp_engine_update. */
cp_status cp_simulation_update_pair_force(cp_simulation *run, int force, cp_force model,
                                          const cp_changes *changes, cp_error *error);
/* The values are read in each later evaluation and query. NULL stands for the defaults. */
void cp_simulation_set_globals(cp_simulation *run, int force, const double *values);
void cp_simulation_describe_pair_force(const cp_simulation *run, int force, int device,
                                       cp_description *description);

/* Sets are copied, and numbered as they are added. A refusal changes nothing. */
cp_status cp_simulation_add_bonded_set(cp_simulation *run, const cp_bonded_set *set, int *number,
                                       cp_error *error);
/* Takes new parameters for `count` terms, from term `first` on. */
cp_status cp_simulation_update_bonded_terms(cp_simulation *run, int number, int first, int count,
                                            const double *parameters, cp_error *error);
/* Takes the maps or the formula of `set`, and nothing else. The globals keep their count and values. */
cp_status cp_simulation_update_bonded_functions(cp_simulation *run, int number, const cp_bonded_set *set,
                                                cp_error *error);
/* The values are copied. Those that have changed travel with the next evaluation, without a wait. */
cp_status cp_simulation_set_bonded_globals(cp_simulation *run, int number, const double *values,
                                           cp_error *error);
/* The simulation's copy of the terms, which stays in place and follows the updates. NULL if there is none. */
const cp_bonded_set *cp_simulation_bonded_set(const cp_simulation *run, int number);

/* Collective forces too are copied, and numbered as they are added. A refusal changes nothing. */
cp_status cp_simulation_add_collective(cp_simulation *run, const cp_collective *force, int *number,
                                       cp_error *error);
cp_status cp_simulation_update_rmsd(cp_simulation *run, int force, int variable, const cp_rmsd *rmsd,
                                    cp_error *error);

/* A whole evaluation, through the host's `evaluate` if there is one. If the state has blown up, the energy is
 * NaN and the pair forces are left out. */
cp_status cp_simulation_evaluate(cp_simulation *run, cp_evaluation evaluation, double *energy,
                                 cp_error *error);

/* The simulation's share in an evaluation of the host's. The first begin starts all the pair forces, and
 * later ones do nothing. Both add to `energy` what is not in the buffers. `derivatives` gets the like for
 * each of those, or NULL if no force has one. */
cp_status cp_simulation_begin_forces(cp_simulation *run, cp_evaluation evaluation, double *energy,
                                     cp_error *error);
cp_status cp_simulation_finish_forces(cp_simulation *run, cp_evaluation evaluation, double *energy,
                                      const double **derivatives, cp_error *error);
/* Once all the forces are summed, passes those on virtual sites to their parents. If the simulation takes
 * whole steps it may leave that to the next move, so a host that reads the forces first calls the second. */
cp_status cp_simulation_spread_forces(cp_simulation *run, cp_evaluation evaluation, cp_error *error);
cp_status cp_simulation_complete_forces(cp_simulation *run, cp_error *error);
/* Work that the host's `evaluate` can sometimes spare. The first comes before all else in an evaluation. */
cp_status cp_simulation_open_evaluation(cp_simulation *run, cp_evaluation evaluation, bool *needs_clearing,
                                        cp_error *error);
bool cp_simulation_needs_energy_sum(const cp_simulation *run);
/* Whether the last evaluation met a state that had blown up. */
bool cp_simulation_lacks_forces(const cp_simulation *run);

/* Each makes the bits of later work independent of earlier work. Call the second whenever the host has
 * changed or reordered the velocities. It also cancels what the next move was to do to the old ones. */
void cp_simulation_forget_lists(cp_simulation *run);
void cp_simulation_forget_momentum(cp_simulation *run);
/* As cp_engine_expect_jump. */
void cp_simulation_expect_jump(cp_simulation *run);

/* ---- Dynamics ---- */

/* A step updates the state, evaluates the forces and moves. It fails with CP_BLOWN_UP soon after the state
 * has blown up, and until the positions are set. */
cp_status cp_simulation_run(cp_simulation *run, const cp_integrator *integrator, int step_count,
                            cp_error *error);

/* For a simulation with a shelf and one device, which has all its forces and has not run yet. If it may have
 * helpers, it compiles the programs of the integrator's first steps and of an energy, side by side.
 * `integrator` may be NULL. It changes no result, and leaves any failure to the call that meets it again. */
void cp_simulation_rehearse(cp_simulation *run, const cp_integrator *integrator, cp_helpers helpers);

/* The simulation owns the program, and keeps no pointer into the description. `callbacks` may be NULL. In a
 * run, a program says itself what a step does, and a step size that it sets holds until the run ends. */
cp_status cp_simulation_add_program(cp_simulation *run, const cp_program_description *description,
                                    const cp_program_callbacks *callbacks, cp_program **program,
                                    cp_error *error);

/* The last third of a step, for a host that makes the loop itself. */
cp_status cp_simulation_move(cp_simulation *run, const cp_integrator *integrator, cp_error *error);
/* Promises that the host changes no velocity between an update of the state and the move, and reads no force
 * after that. The move can then also remove the drift, and clear the sums. */
void cp_simulation_take_whole_steps(cp_simulation *run);
/* Lets a simulation that takes whole steps queue the next `step_count` ahead of the device, which changes no
 * bits. The host promises to take them at once, and meanwhile to add no force, and to catch up before it
 * touches the buffers or a global. After a failure it promises 0. Without `evaluate` and `update_state`,
 * cp_simulation_run promises by itself. With CP_UNKNOWN_STEPS the promise holds until the next one, and
 * the host may pause after any step. */
#define CP_UNKNOWN_STEPS INT_MAX
cp_status cp_simulation_promise_steps(cp_simulation *run, int step_count, cp_error *error);
/* Makes up for any halt, so that the host's queue holds all the steps so far, and brings the box up to date.
 */
cp_status cp_simulation_catch_up(cp_simulation *run, cp_error *error);
bool cp_simulation_takes_whole_steps(const cp_simulation *run);
void cp_simulation_remove_drift_in_next_move(cp_simulation *run);

/* Each atom of a pair needs a mass and no other pair, and one of the two must have neither constraints nor
 * virtual sites. Otherwise the status is CP_UNSUPPORTED. */
cp_status cp_simulation_check_pairs(cp_simulation *run, const cp_atom_pair *pairs, int count,
                                    cp_error *error);
/* The simulation owns the bath, and keeps no pointer into the layout. */
cp_status cp_simulation_add_bath(cp_simulation *run, const cp_bath_layout *layout, cp_bath **bath,
                                 cp_error *error);

/* Numbers the groups of atoms that collide together, from 0. Constraints should not join two of them. */
cp_status cp_simulation_set_collision_groups(cp_simulation *run, const int *group_of_atom, cp_error *error);
cp_status cp_simulation_collide(cp_simulation *run, const cp_collisions *collisions, cp_error *error);
/* The same, for a host whose next use of the velocities is cp_simulation_move. CP_VERLET then needs no launch
 * for it. */
cp_status cp_simulation_collide_in_next_move(cp_simulation *run, const cp_collisions *collisions,
                                             cp_error *error);

/* Barostats are numbered as they are added. One moves molecules as wholes, which `molecule_of_atom` numbers
 * from 0. Its first trials suit the present box. */
cp_status cp_simulation_add_barostat(cp_simulation *run, const cp_barostat *settings,
                                     const int *molecule_of_atom, int molecule_count, int *barostat,
                                     cp_error *error);
/* For a barostat that exists, and steps that update the state without the host. */
void cp_simulation_set_barostat(cp_simulation *run, int barostat, const cp_barostat *settings);
/* Takes new settings, counts a step, and tries a move if one is due. That sets `spoils_forces`. In promised
 * steps the box is the trial's until the simulation catches up. */
cp_status cp_simulation_apply_barostat(cp_simulation *run, int barostat, const cp_barostat *settings,
                                       bool *spoils_forces, cp_error *error);

/* Corrects the positions, however far off they are, and warns of constraints that cannot be met. */
cp_status cp_simulation_constrain_positions(cp_simulation *run, double tolerance, cp_error *error);
/* Puts the virtual sites where their parents are. Moves, constraints and the minimizer do so themselves. */
cp_status cp_simulation_place_sites(cp_simulation *run, cp_error *error);
/* Lets the forces act on the velocities for `time`, and then constrains those. */
cp_status cp_simulation_shift_velocities(cp_simulation *run, double time, double tolerance, cp_error *error);

/* Leaves the atoms at the last point that it accepted, also if a function of the host's fails. The same call
 * on the same positions gives the same bits, with or without a report. It warns of an unwelcome outcome, and
 * fails with CP_BLOWN_UP if that is CP_NOT_FINITE. */
cp_status cp_simulation_minimize(cp_simulation *run, const cp_minimization *task, cp_progress *progress,
                                 cp_error *error);

/* ---- The state ---- */

/* Three values for each particle, which the caller may free at once. Only the read waits for the device. New
 * positions end a blow-up, and zero the velocities if it spoilt them. */
cp_status cp_simulation_set_positions(cp_simulation *run, const double *values, cp_error *error);
cp_status cp_simulation_set_velocities(cp_simulation *run, const double *values, cp_error *error);
cp_status cp_simulation_get_positions(cp_simulation *run, double *values, cp_error *error);
/* `cells` has four integers for each place. The position there loses that many of the box's rows. */
cp_status cp_simulation_unwrap(cp_simulation *run, const int *cells, cp_error *error);
/* Writes one number of the velocities' type to `total`. */
cp_status cp_simulation_sum_kinetic_energy(cp_simulation *run, cl_mem total, cp_error *error);
/* Both for one wait, which also spares the next cp_simulation_prepare_read its own. */
cp_status cp_simulation_read_energies(cp_simulation *run, cp_energies *energies, cp_error *error);

/* Call these before the host reads, stores or replaces the state. If it has blown up, the first warns once
 * and the second fails. */
cp_status cp_simulation_prepare_read(cp_simulation *run, cp_error *error);
cp_status cp_simulation_prepare_checkpoint(cp_simulation *run, cp_error *error);
cp_status cp_simulation_prepare_load(cp_simulation *run, cp_error *error);

/* ---- Queries, as in queries.h, summed over the devices. They change no bit of any later evaluation. ---- */

cp_status cp_simulation_details(cp_simulation *run, cp_choice choice, cp_result *result, cp_error *error);
cp_status cp_simulation_group_energies(cp_simulation *run, cp_choice choice, const cp_grouping *grouping,
                                       bool includes_reciprocal, double *energies, cp_error *error);
cp_status cp_simulation_pressure(cp_simulation *run, cp_choice choice, const cp_molecules *molecules,
                                 bool weighs_masses, cp_pressure *pressure, cp_error *error);
/* The energy of the simulation's own forces in each state, or NaN after a blow-up. A force is evaluated once
 * for each value of its globals, and the waits do not grow with the states. It needs a single device. */
cp_status cp_simulation_state_energies(cp_simulation *run, const cp_states *states, double *energies,
                                       cp_error *error);
/* Whether the force took part in an evaluation of these groups, which cp_simulation_ask_offsets needs. */
bool cp_simulation_selects(const cp_simulation *run, int force, unsigned groups);
cp_status cp_simulation_ask_offsets(cp_simulation *run, cp_reading *reading, int force,
                                    const char *const *names, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
