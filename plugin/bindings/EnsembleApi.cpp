// The C functions of an Ensemble, and of the replicas that Python's samplers make of one Context.
#include "Backend.h"
#include "CBoundary.h"
#include "ClusterPairForceImpl.h"
#include "Description.h"
#include "Members.h"
#include "StateEnergies.h"
#include "internal_api.h"

using namespace OpenMM;
using namespace clusterpair;
using ClusterPair::Ensemble;
using Status = OpenMM_ClusterPair_Status;

struct OpenMM_ClusterPairEnsemble_struct : Ensemble {
    using Ensemble::Ensemble;
};

struct clusterpair_replicas {
    Context &context;
    int count;
    std::unique_ptr<Replicas> copies;
};

namespace {

States unpackStates(int count, const int *sizes, const char *const *names, const double *values) {
    if (count < 0)
        failCall("the number of states cannot be negative, but it is ", count);
    require(count == 0 || sizes != nullptr);
    States states(count);
    for (int state = 0; state < count; state++) {
        if (sizes[state] < 0)
            failCall("state ", state, " cannot have ", sizes[state], " parameters");
        for (int k = 0; k < sizes[state]; k++, names++, values++) {
            require(names != nullptr && values != nullptr && *names != nullptr);
            if (!states[state].emplace(*names, *values).second)
                failCall("state ", state, " sets '", *names, "' twice");
        }
    }
    return states;
}

} // namespace

Status OpenMM_ClusterPairEnsemble_create(int count, OpenMM_Context *const *members,
                                         OpenMM_ClusterPairEnsemble **result) {
    return guarded([&] {
        require(result != nullptr && (count <= 0 || members != nullptr));
        std::vector<Context *> contexts(std::max(count, 0));
        for (int i = 0; i < count; i++)
            contexts[i] = reinterpret_cast<Context *>(members[i]);
        *result = new OpenMM_ClusterPairEnsemble(contexts);
    });
}

void OpenMM_ClusterPairEnsemble_destroy(OpenMM_ClusterPairEnsemble *target) {
    delete target;
}

Status OpenMM_ClusterPairEnsemble_step(OpenMM_ClusterPairEnsemble *target, int steps,
                                       const OpenMM_Boolean *resting) {
    return clusterpair_ensemble_step(target, steps, resting, nullptr);
}

Status clusterpair_ensemble_step(OpenMM_ClusterPairEnsemble *target, int steps, const OpenMM_Boolean *resting,
                                 bool (*should_stop)(void)) {
    return guarded([&] {
        const int count = resting != nullptr ? output(target).getNumMembers() : 0;
        output(target).step(steps, std::vector<bool>(resting, resting + count), should_stop);
    });
}

int clusterpair_ensemble_steps_taken(const OpenMM_ClusterPairEnsemble *target) {
    return target->getStepsTaken();
}

Status OpenMM_ClusterPairEnsemble_getFailure(const OpenMM_ClusterPairEnsemble *target, int member,
                                             const char **message) {
    return guarded([&] { output(message) = output(target).getFailure(member).c_str(); });
}

Status OpenMM_ClusterPairEnsemble_getEnergies(OpenMM_ClusterPairEnsemble *target, int stateCount,
                                              const int *sizes, const char *const *names,
                                              const double *values, int groups, double *energies) {
    return guarded([&] {
        require(stateCount <= 0 || energies != nullptr);
        for (const std::vector<double> &row :
             output(target).getEnergies(unpackStates(stateCount, sizes, names, values), groups))
            energies = std::copy(row.begin(), row.end(), energies);
    });
}

Status OpenMM_ClusterPairEnsemble_describe(OpenMM_ClusterPairEnsemble *target, const char **json) {
    return guarded([&] { outputText(json, describeAsJson(output(target).describe())); });
}

Status clusterpair_why_no_replicas(OpenMM_Context *context, int stepping, const char **reason) {
    return guarded([&] { outputText(reason, whyNoReplica(completeImplOf(unwrap(context)), stepping != 0)); });
}

Status clusterpair_replicas_create(OpenMM_Context *context, int count, clusterpair_replicas **result) {
    return guarded([&] {
        ContextImpl &impl = completeImplOf(unwrap(context));
        if (const std::string reason = whyNoReplica(impl, false); !reason.empty())
            failCall("this Context can have no replicas: ", reason);
        require(result != nullptr);
        *result = new clusterpair_replicas{unwrap(context), count, backend().createReplicas(impl, count)};
    });
}

void clusterpair_replicas_destroy(clusterpair_replicas *target) {
    delete target;
}

Status clusterpair_replicas_load(clusterpair_replicas *target, int replica, int stepping) {
    return guarded(
        [&] { target->copies->load(replica, completeImplOf(target->context), stepping != 0, replica); });
}

Status clusterpair_replicas_step(clusterpair_replicas *target, int steps) {
    return guarded([&] { target->copies->step(steps, {}); });
}

Status clusterpair_replicas_failure(clusterpair_replicas *target, int replica, const char **message) {
    return guarded([&] { outputText(message, target->copies->failureOf(replica)); });
}

Status clusterpair_replicas_store(clusterpair_replicas *target, int replica) {
    return guarded([&] { target->copies->store(replica, completeImplOf(target->context)); });
}

Status clusterpair_replicas_energies(clusterpair_replicas *target, int state_count, const int *sizes,
                                     const char *const *names, const double *values, int groups,
                                     double *energies) {
    return guarded([&] {
        const ContextImpl &context = completeImplOf(target->context);
        States states = unpackStates(state_count, sizes, names, values);
        checkStates(states, context, "the Context");
        for (Parameters &state : states)
            state = completed(std::move(state), context.getParameters());
        target->copies->evaluate(states, groups);
        for (int replica = 0; replica < target->count; replica++)
            energies = std::copy_n(target->copies->energiesOf(replica).begin(), state_count, energies);
    });
}
