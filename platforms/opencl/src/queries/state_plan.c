#include "queries/state_plan.h"

#include <limits.h>
#include <string.h>

enum { PAIR_CELLS = 16, MOST_BONDED_CELLS = 256 };

static cp_status place_globals(Pool *pool, const PairForces *pairs, const Bonded *bonded, StatePlan *plan,
                               cp_error *error) {
    const int owners = pairs->count + bonded->set_count;
    TRY(ALLOCATE_IN(pool, error, plan->starts, owners + 1));
    for (int k = 0; k < owners; k++)
        plan->starts[k + 1] =
            plan->starts[k] + (k < pairs->count ? pairs->members[k].global_count
                                                : bonded->sets[k - pairs->count]->model.formula.global_count);
    const int count = plan->starts[owners];
    REQUIRE(plan->states.global_count == count && (plan->states.globals != NULL || count == 0),
            "each state must have the simulation's %d globals", count);
    return CP_OK;
}

/* In the globals of a range of owners. */
static bool are_same(const StatePlan *plan, Range owners, int one, int other) {
    const size_t bytes = (plan->starts[owners.end] - plan->starts[owners.first]) * sizeof(double);
    return bytes == 0 ||
           memcmp(globals_in(plan, one, owners.first), globals_in(plan, other, owners.first), bytes) == 0;
}

static bool varies(const StatePlan *plan, int owner) {
    for (int state = 1; state < plan->states.count; state++)
        if (!are_same(plan, (Range){owner, owner + 1}, 0, state))
            return true;
    return false;
}

static cp_status find_turns(Pool *pool, const StatePlan *plan, Range owners, Party *party, cp_error *error) {
    TRY(ALLOCATE_IN(pool, error, party->turns, plan->states.count));
    TRY(ALLOCATE_IN(pool, error, party->turn_of_state, plan->states.count));
    for (int state = 0; state < plan->states.count; state++) {
        int turn = 0;
        while (turn < party->turn_count && !are_same(plan, owners, party->turns[turn].state, state))
            turn++;
        if (turn == party->turn_count)
            party->turns[party->turn_count++].state = state;
        party->turn_of_state[state] = turn;
    }
    return CP_OK;
}

static cp_status enrol_pair_force(Pool *pool, const PairForces *pairs, int force, StatePlan *plan,
                                  cp_error *error) {
    Party *party = plan->parties, *own = party + plan->party_count;
    *own = (Party){.family = pairs->members[force].family, .cell_count = PAIR_CELLS};
    TRY(find_turns(pool, plan, (Range){force, force + 1}, own, error));
    while (party->family != own->family ||
           memcmp(party->turn_of_state, own->turn_of_state, plan->states.count * sizeof(int)) != 0)
        party++;
    if (party == own) {
        TRY(ALLOCATE_IN(pool, error, own->forces, pairs->count));
        plan->party_count++;
    }
    party->forces[party->force_count++] = force;
    return CP_OK;
}

static bool has_set(const Parts *parts, const CollectiveForce *force, const BondedSet *set) {
    for (int k = parts_of(force).first; k < parts_of(force).end; k++)
        if (parts->parts[k]->set == set)
            return true;
    return false;
}

/* Marks the force that the set is, or those of which it is a part, unless their group is not wanted. */
static void mark_users(const BondedLaunch *terms, int number, unsigned groups, Omissions *marks) {
    const BondedSet *set = terms->bonded.sets[number];
    const Parts *parts = &terms->collective.parts;
    if (has_group(set) && (groups >> set->model.group & 1))
        marks->sets |= BIT_OF(number);
    for (int k = 0; k < parts->force_count; k++)
        if ((parts->forces[k].group_bit & groups) && has_set(parts, &parts->forces[k], set))
            marks->collectives |= BIT_OF(parts_of(&parts->forces[k]).end - 1);
}

static cp_status add_bonded_party(Pool *pool, const BondedLaunch *terms, Omissions omitted, Range owners,
                                  StatePlan *plan, cp_error *error) {
    const int jobs = (omitted.tiles ? 0 : terms->bonded.tiles.count) + terms->bonded.strips.count +
                     terms->collective.schedule.job_count;
    Party *party = &plan->parties[plan->party_count++];
    *party =
        (Party){.family = BONDED_PARTY, .omitted = omitted, .cell_count = smaller(jobs, MOST_BONDED_CELLS)};
    return find_turns(pool, plan, owners, party, error);
}

/* A launch costs more than the few terms that vary, so those are all one party, and the rest another. */
static cp_status enrol_bonded(Pool *pool, const BondedLaunch *terms, int first_owner, StatePlan *plan,
                              cp_error *error) {
    const Range owners = {first_owner, first_owner + terms->bonded.set_count};
    Omissions varying = {0};
    for (int owner = owners.first; owner < owners.end; owner++)
        if (varies(plan, owner))
            mark_users(terms, owner - first_owner, plan->states.groups, &varying);
    TRY(add_bonded_party(pool, terms, varying, (Range){0, 0}, plan, error));
    if (varying.sets == 0 && varying.collectives == 0)
        return CP_OK;
    return add_bonded_party(pool, terms, (Omissions){true, ~varying.sets, ~varying.collectives}, owners, plan,
                            error);
}

cp_status cp_state_plan(Pool *pool, const PairForces *pairs, const BondedLaunch *terms, StatePlan *plan,
                        cp_error *error) {
    TRY(place_globals(pool, pairs, &terms->bonded, plan, error));
    TRY(ALLOCATE_IN(pool, error, plan->parties, pairs->count + 2));
    if (has_terms_in(terms, plan->states.groups))
        TRY(enrol_bonded(pool, terms, pairs->count, plan, error));
    for (int force = 0; force < pairs->count; force++)
        if (is_in_groups(&pairs->members[force], plan->states.groups))
            TRY(enrol_pair_force(pool, pairs, force, plan, error));
    for (Party *party = plan->parties; party < plan->parties + plan->party_count; party++) {
        for (int turn = 0; turn < party->turn_count; turn++) {
            REQUIRE(plan->cell_count <= INT_MAX - party->cell_count, "%d states are too many at once",
                    plan->states.count);
            party->turns[turn].first_cell = plan->cell_count;
            plan->cell_count += party->cell_count;
        }
    }
    return CP_OK;
}
