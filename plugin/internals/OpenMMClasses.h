// What the plugin knows of OpenMM's forces and integrators, from one table. OpenMM tells none of it, so a
// class without a row may do anything.
#ifndef CLUSTERPAIR_OPENMMCLASSES_H
#define CLUSTERPAIR_OPENMMCLASSES_H

#include "openmm/internal/ContextImpl.h"

#include <string>
#include <typeinfo>
#include <vector>

namespace clusterpair {

struct ClassFacts {
    enum Kind {
        Pairs,    // searches for neighbours, with OpenMM's list or with its own
        Bonded,   // its terms share one launch with the others of this kind
        NoEnergy, // a barostat or the like
        OneMove,  // an integrator whose step is one evaluation and then one move, and reads no force after it
        Other
    } kind;
    // What runs it in a Context that uses the engine.
    enum Runner {
        Engine,
        Stock, // OpenMM's own code
        Cpu,   // PythonForce, and whatever is built on CustomCPPForceImpl
        Plugin // another plugin's code, such as TorchForce's kernels
    } runner;
    bool readsList;        // OpenMM's neighbour list
    bool addsFloatForces;  // to the floating-point buffers, which then need a reduction
    bool actsBetweenSteps; // reads forces or changes velocities there, other than through the engine
};

// With its namespace, unless that is OpenMM's.
std::string className(const std::type_info &type);
// The same, but for a force that accelerate or restore has converted, the class that it stands for.
std::string className(const OpenMM::Force &force);

// Of exactly this class. A subclass counts as another plugin's.
ClassFacts factsOf(const OpenMM::Force &force);
ClassFacts factsOf(const OpenMM::Integrator &integrator);
// Also sees through a subclass that adds nothing, and finds the forces that run on the CPU.
ClassFacts factsOf(OpenMM::ForceImpl &impl);

bool isPairForce(const OpenMM::Force &force);
// A GBSAOBCForce or a CustomGBForce.
bool isImplicitSolvent(const OpenMM::Force &force);
// Those of a CustomCVForce or an ATMForce.
std::vector<const OpenMM::Force *> forcesInside(const OpenMM::Force &force);
// How many Contexts OpenMM makes for those, and for the ones inside them.
int countContextsInside(const OpenMM::Force &force);

// The members of a CompoundIntegrator, or else the integrator itself.
std::vector<const OpenMM::Integrator *> membersOf(const OpenMM::Integrator &integrator);
bool mayReadList(const OpenMM::Integrator &integrator);

bool addsOnlyFixedPointForces(const OpenMM::ContextImpl &context);
// That, and no force acts between the steps.
bool forcesAllowFusedSteps(const OpenMM::ContextImpl &context);

} // namespace clusterpair

#endif
