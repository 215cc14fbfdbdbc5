// The engine, on each of a Context's devices, of all its pair forces that agree on a cutoff and a periodic
// box.
#ifndef CLUSTERPAIR_SHAREDENGINE_H
#define CLUSTERPAIR_SHAREDENGINE_H

#include "DeviceEngine.h"
#include "Errors.h"
#include "PairForce.h"

#include "openmm/opencl/OpenCLPlatform.h"

namespace clusterpair {

class Grouping;
class MoleculeSurvey;

class SharedEngine {
public:
    explicit SharedEngine(OpenMM::ContextImpl &context);

    // The engines are made when the last of the System's forces joins, so that a refusal reaches whoever
    // creates the Context.
    static std::shared_ptr<SharedEngine> join(OpenMM::ContextImpl &context, PairForce &member);

    // OpenMM calls the selected forces in turn. The first evaluates them all.
    double execute(const PairForce &caller, bool includeForces, bool includeEnergy);
    // Adds the energy terms and the virial of those of `forces` that are its members.
    void addDetails(const std::vector<PairForce *> &forces, cp_result &total);

    // A refused update changes nothing.
    void update(const PairForce &member, cp_force model, const cp_changes *changes);
    // For a change that the engines cannot take as an update.
    void replace(const PairForce &member, cp_force model);

    // Makes the bits of later evaluations independent of earlier ones.
    void forgetLists();
    void expectJump();
    void noteReordering();
    long long getReorderings() const { return reorderings; }
    std::vector<cp_description> describeParts(const PairForce &member);
    double finishAlone();

    // For the queries.
    int indexOf(const PairForce &member) const;
    std::vector<DeviceEngine> &getParts();
    // Selects those of `forces` that are its members, in these force groups, aside from the trajectory.
    Evaluation planAside(const std::vector<PairForce *> &forces, int groups);
    // A part that fails sorts again, and the others must sort with it.
    template <class... Arguments> void ask(Arguments... arguments) {
        try {
            callEngine(arguments...);
        } catch (...) {
            if (parts.size() > 1)
                forgetLists();
            throw;
        }
    }
    std::shared_ptr<const Grouping> grouping;  // of the last one
    std::shared_ptr<MoleculeSurvey> molecules; // null without a periodic box

private:
    std::vector<cp_force> getModels() const;
    void create(const std::vector<cp_force> &models);
    void evaluateTogether(cp_result &total);

    OpenMM::ContextImpl &context;
    OpenMM::OpenCLPlatform::PlatformData &host;
    std::vector<PairForce *> members;
    std::vector<DeviceEngine> parts; // empty until they are made
    Evaluation evaluation;
    long long reorderings = 0;
};

} // namespace clusterpair

#endif
