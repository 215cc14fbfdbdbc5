/* The joint launch: the spread, the convolution, the pairs, the bonded terms and the collection as the roles
 * of one kernel. Separate launches do the same wherever it does not. */
#ifndef CLUSTERPAIR_EVALUATION_JOINT_H
#define CLUSTERPAIR_EVALUATION_JOINT_H

#include "evaluation/bonded_launch.h"
#include "evaluation/forces.h"

/* The bonded terms that an evaluation has been given. A zeroed one has none. */
typedef struct {
    const BondedLaunch *launch;
    BondedWork work;
    int groups;
    cl_mem state, derivatives;
} JointTerms;

/* How the launch fills a compute unit. */
typedef struct {
    int registers, groups; /* with that many for each work-item, that many work-groups fit */
    int early_groups;      /* that take pairs beside the spread */
    int sequences;         /* of the convolution, in one job */
} JointShape;

typedef struct {
    JointShape shape;
    bool is_possible;
    bool is_used;      /* in the present evaluation */
    Force *mesh_force; /* or NULL */
    Convolution convolution;
    Gathering gathering;
    JointTerms terms;
    Buffer counts;
    int turn;
    long long evaluations;
    Variant *variants;
} Joint;

/* Decides whether the engine's evaluations may use it. */
cp_status cp_joint_plan(cp_engine *engine);

/* Whether the request and the present selection can. */
bool cp_joint_serves(const cp_engine *engine);

/* Between a begin and its finish. *takes says whether the engine will add these terms to the host's buffers.
 */
cp_status cp_joint_offer_terms(cp_engine *engine, BondedLaunch *launch, const BondedRequest *request,
                               bool *takes, cp_error *error);

/* All of a pass that follows its lists. If they are stale it does nothing. */
cp_status cp_joint_enqueue(cp_engine *engine);

/* Fails if the status words tell that a joint launch has stalled. */
cp_status cp_joint_review(const cp_engine *engine, const cl_ulong *words);

#endif
