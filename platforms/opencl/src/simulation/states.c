/* Each turn of the plan leaves its energy in cells of its own, and one read fetches them all. The host's sums
 * are not touched. */
#include "simulation/states.h"

#include "queries/state_pairs.h"
#include "terms/tail.h"

#include <string.h>

static cp_status set_bonded_globals(Bonded *bonded, const double *globals, cp_error *error) {
    for (int number = 0; number < bonded->set_count; number++) {
        TRY(cp_bonded_set_globals(bonded, number, globals, error));
        globals += bonded->sets[number]->model.formula.global_count;
    }
    return CP_OK;
}

static cp_status launch_bonded_turns(Run *run, const StatePlan *plan, BondedRequest request,
                                     cp_error *error) {
    BondedLaunch *terms = &run->potential.terms;
    request.energies = run->state_cells.memory;
    request.derivatives = NULL;
    for (const Party *party = plan->parties; party < plan->parties + plan->party_count; party++) {
        request.omitted = party->omitted;
        request.energy_count = party->cell_count;
        for (int turn = 0; party->family == BONDED_PARTY && turn < party->turn_count; turn++) {
            const double *globals = globals_in(plan, party->turns[turn].state, run->potential.pairs.count);
            request.first_energy = party->turns[turn].first_cell;
            TRY(set_bonded_globals(&terms->bonded, globals, error));
            TRY(cp_bonded_launch(terms, &request, error));
        }
    }
    return CP_OK;
}

static cp_status take_bonded_turns(Run *run, Pool *scratch, const StatePlan *plan, BondedRequest request,
                                   cp_error *error) {
    Bonded *bonded = &run->potential.terms.bonded;
    double *own;
    TRY(ALLOCATE_IN(scratch, error, own, plan->states.global_count));
    for (int number = 0, place = 0; number < bonded->set_count; number++)
        for (int k = 0; k < bonded->sets[number]->model.formula.global_count; k++)
            own[place++] = bonded->sets[number]->globals[k];
    const cp_status status = launch_bonded_turns(run, plan, request, error);
    const cp_status restored = set_bonded_globals(bonded, own, status == CP_OK ? error : &(cp_error){0});
    return status == CP_OK ? restored : status;
}

static cp_status add_up(Run *run, Pool *scratch, const StatePlan *plan, double *energies, cp_error *error) {
    double *cells;
    TRY(ALLOCATE_IN(scratch, error, cells, plan->cell_count));
    TRY(cp_buffer_read_mixed(queue_for(run->atoms.runtime, error), &run->state_cells, 0, plan->cell_count,
                             cells));
    memset(energies, 0, plan->states.count * sizeof *energies);
    for (const Party *party = plan->parties; party < plan->parties + plan->party_count; party++) {
        for (Turn *turn = party->turns; turn < party->turns + party->turn_count; turn++)
            for (int cell = 0; cell < party->cell_count; cell++)
                turn->energy += cells[turn->first_cell + cell];
        for (int state = 0; state < plan->states.count; state++)
            energies[state] += party->turns[party->turn_of_state[state]].energy;
    }
    return CP_OK;
}

static cp_status evaluate(Run *run, KnownTails *tails, Pool *scratch, const cp_states *states,
                          double *energies, cp_error *error) {
    Potential *potential = &run->potential;
    Runtime *runtime = run->atoms.runtime;
    StatePlan plan = {.states = *states};
    BondedRequest request;
    TRY(cp_potential_prepare_bonded(potential, &run->moment, (cp_evaluation){CP_WANT_ENERGY, states->groups},
                                    &request, error));
    TRY(cp_state_plan(scratch, &potential->pairs, &potential->terms, &plan, error));
    TRY(cp_buffer_reserve_zeroed(queue_for(runtime, error), &run->state_cells,
                                 plan.cell_count * runtime->mixed_size));
    /* First, so that the device has this work while the CPU waits for the verdict on the lists. */
    TRY(take_bonded_turns(run, scratch, &plan, request, error));
    TRY(cp_take_pair_turns(&(PairTurns){&plan, &potential->pairs, &run->moment, &run->state_cells, tails},
                           error));
    return add_up(run, scratch, &plan, energies, error);
}

cp_status cp_states_evaluate(Run *run, Run *keeper, const cp_states *states, double *energies,
                             cp_error *error) {
    REQUIRE(states->count >= 0, "there cannot be %d states", states->count);
    REQUIRE(run->potential.pairs.device_count == 1, "energies in other states need a single device");
    if (states->count == 0)
        return CP_OK;
    TRY(cp_simulation_catch_up(run, error));
    if (keeper->known_tails == NULL)
        TRY(ALLOCATE_IN(&keeper->atoms.runtime->pool, error, keeper->known_tails, 0));
    for (int state = 0; state < states->count; state++)
        energies[state] = NAN;
    Pool scratch = {0};
    const cp_status status = cp_pool_release_after(
        &scratch, evaluate(run, keeper->known_tails, &scratch, states, energies, error));
    return cp_health_excuse(&run->health, status, CP_WANT_ENERGY, energies, error);
}

cp_status cp_simulation_state_energies(cp_simulation *run, const cp_states *states, double *energies,
                                       cp_error *error) {
    return cp_states_evaluate(run, run, states, energies, error);
}
