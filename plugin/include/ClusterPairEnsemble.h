#ifndef OPENMM_CLUSTERPAIR_ENSEMBLE_H_
#define OPENMM_CLUSTERPAIR_ENSEMBLE_H_

#include "openmm/Context.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace clusterpair {
class Members;
}

#pragma GCC visibility push(default)

namespace OpenMM::ClusterPair {

/**
 * Steps ordinary Contexts together. Members that are on the engine, with equal Systems and the same kind of
 * integrator, form a batch and share every launch. Any other runs in turn. Between calls each member is as if
 * it had stepped alone, and may be changed in any way.
 *
 * The Ensemble does not own its members, and may be destroyed after them. Any other call throws if a member
 * on the OpenCL platform has been deleted. On other platforms OpenMM gives no way to tell.
 */
class Ensemble {
public:
    /** Throws if there are no members, or if one is null or named twice. */
    explicit Ensemble(const std::vector<Context *> &members);
    Ensemble(const Ensemble &) = delete;
    Ensemble &operator=(const Ensemble &) = delete;
    ~Ensemble();

    int getNumMembers() const;

    /**
     * As step() on each member's integrator. `resting` is empty, or says for each member whether to leave it
     * out. If members fail, the others finish their steps, and then an exception names those that failed.
     * `shouldStop` is asked now and then, and must not use the members. Once it says true, the call ends as
     * soon as all can have taken the same number of steps.
     */
    void step(int steps, const std::vector<bool> &resting = {}, const std::function<bool()> &shouldStop = {});
    /** How many steps the last step() gave each member that neither rested nor failed. */
    int getStepsTaken() const { return stepsTaken; }
    /** Why the member failed in the last step(), or "" if it did not. */
    const std::string &getFailure(int member) const;

    /**
     * The potential energy of each member in each state, as [member][state] in kJ/mol. A state gives some
     * global parameters other values than the member's. `groups` is a mask of force groups, as for
     * getState(). No member changes, and one on the engine that has blown up gives NaN. Throws if a member
     * lacks a parameter, or if a value is not finite.
     */
    std::vector<std::vector<double>> getEnergies(const std::vector<std::map<std::string, double>> &states,
                                                 int groups = -1);

    struct Place {
        int batch; /**< from 0, or -1 if the member runs in turn */
        std::string reason;
    };
    /** How each member would step now. */
    std::vector<Place> describe();

private:
    std::unique_ptr<clusterpair::Members> members;
    std::vector<std::string> failures;
    int stepsTaken = 0;
};

} // namespace OpenMM::ClusterPair

#pragma GCC visibility pop

#endif
