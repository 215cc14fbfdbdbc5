#include "queries/state_pairs.h"

#include "model/box.h"
#include "queries/queries.h"

static cp_status take_turn(const PairTurns *job, Queries *queries, const Party *party, Turn *turn) {
    const View *view = &queries->view;
    PairForces *pairs = job->pairs;
    cp_pair_forces_select(pairs, party->family,
                          (cp_choice){party->forces, party->force_count, job->plan->states.groups});
    for (const int *force = party->forces; force < party->forces + party->force_count; force++)
        pairs->selections[pairs->members[*force].place].globals = globals_in(job->plan, turn->state, *force);
    cp_request request = cp_pair_forces_request(pairs, 0, job->moment, CP_WANT_ENERGY);
    request.energies = job->cells->memory;
    request.energy_count = job->plan->cell_count;
    TRY(cp_view_tally_energy(view, &request));
    const Outputs *outputs = view->pass->outputs;
    const FoldScalars scalars = {.row_count = outputs->row_count,
                                 .column_count = 1,
                                 .part_count = party->cell_count,
                                 .first_part = turn->first_cell};
    TRY(LAUNCH(view->queue, &queries->fold, party->cell_count, AS_IS(scalars), TALLIES(outputs),
               BUFFER(*job->cells)));
    Constants constants = {
        .volume = box_volume(&view->pass->box), .wants_energy = true, .known_tails = job->known_tails};
    TRY(cp_forces_add_constants(view->forces, &constants, view->runtime->error));
    turn->energy = energy_of(&constants);
    return CP_OK;
}

static cp_status take_turns(const PairTurns *job, Queries *queries, int family) {
    const StatePlan *plan = job->plan;
    TRY(cp_fold_build(queries->view.runtime, &queries->fold));
    for (const Party *party = plan->parties; party < plan->parties + plan->party_count; party++)
        for (int turn = 0; party->family == family && turn < party->turn_count; turn++)
            TRY(take_turn(job, queries, party, &party->turns[turn]));
    /* A sort also looks at the parameters of forces that its evaluation leaves out, so those decide bits. */
    cp_pair_forces_select(job->pairs, family, (cp_choice){.groups = plan->states.groups});
    return cp_view_select(&queries->view, job->pairs->selections);
}

cp_status cp_take_pair_turns(const PairTurns *job, cp_error *error) {
    for (int family = 0; family < job->pairs->family_count; family++) {
        Queries *queries;
        TRY(cp_query_start(cp_engine_view(job->pairs->engines[0][family], error), &queries));
        const cp_status status = take_turns(job, queries, family);
        /* A refusal comes between passes, so it need not cost the lists. */
        TRY(cp_view_close(&queries->view, status == CP_BAD_INPUT ? CP_OK : status));
        TRY(status);
    }
    return CP_OK;
}
