// What computes each force, and which classes read OpenMM's neighbour list. OpenMM does not say, so any class
// not known here may.
#ifndef CLUSTERPAIR_LISTREADERS_H
#define CLUSTERPAIR_LISTREADERS_H

#include "openmm/Force.h"
#include "openmm/Integrator.h"

#include <string>
#include <typeinfo>

namespace clusterpair {

// With its namespace, unless that is OpenMM's.
std::string className(const std::type_info &type);
// The same, but for a force that accelerate or restore has converted, the class that it stands for.
std::string className(const OpenMM::Force &force);

enum class Evaluator {
    EnginePairs,
    OpenMMPairs,  // a pair force that the engine lacks
    PluginKernel, // another plugin's own GPU code, such as TorchForce's
    Cpu,          // PythonForce, and whatever is built on CustomCPPForceImpl, as PLUMED's force is
    Other
};

// What computes the force in a Context that uses the engine.
Evaluator evaluatorOf(OpenMM::ForceImpl &impl);

// False for another plugin's class.
bool isOpenMMs(const OpenMM::Force &force);

// Whether it is one of OpenMM's forces that search for neighbours, with that list or with one of their own.
bool isPairForce(const OpenMM::Force &force);

bool mayReadList(OpenMM::ForceImpl &impl);
bool mayReadList(const OpenMM::Integrator &integrator);

} // namespace clusterpair

#endif
