/* The replicas' energies in other states. */
#include "replicas/replica.h"

#include "simulation/states.h"

typedef struct {
    const Replica *items;
    cp_inquiry *inquiries;
    Run *keeper;
} Survey;

static void evaluate_seat(void *user, int seat) {
    const Survey *survey = user;
    const Replica *replica = &survey->items[seat];
    cp_inquiry *own = &survey->inquiries[seat];
    own->status = CP_OK;
    if (replica->is_loaded && replica->outcome.status == CP_OK)
        own->status =
            cp_states_evaluate(replica->run, survey->keeper, &own->states, own->energies, &own->error);
    else
        for (int state = 0; state < own->states.count; state++)
            own->energies[state] = NAN;
}

cp_status cp_replicas_energies(cp_replicas *replicas, cp_inquiry *inquiries, cp_error *error) {
    Survey survey = {replicas->items, inquiries, NULL};
    for (int k = 0; k < replicas->count && survey.keeper == NULL; k++)
        survey.keeper = replicas->items[k].run;
    return cp_batch_perform(replicas->batch, evaluate_seat, &survey, error);
}
