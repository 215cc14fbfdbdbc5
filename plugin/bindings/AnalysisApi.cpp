// The C functions for parameter derivatives, energies between groups and the pressure.
#include "Analysis.h"
#include "CBoundary.h"
#include "ClusterPair.h"
#include "Derivatives.h"
#include "internal_api.h"

#include <algorithm>

using namespace OpenMM;
using namespace clusterpair;
using Status = OpenMM_ClusterPair_Status;

Status OpenMM_ClusterPairForce_addEnergyParameterDerivative(OpenMM_ClusterPairForce *target,
                                                            const char *name) {
    return guarded([&] {
        require(name != nullptr);
        addDerivative(unwrap(target), name);
    });
}

Status OpenMM_ClusterPairForce_getNumEnergyParameterDerivatives(const OpenMM_ClusterPairForce *target,
                                                                int *count) {
    return guarded([&] { output(count) = static_cast<int>(derivativesOf(unwrap(target)).size()); });
}

Status OpenMM_ClusterPairForce_getEnergyParameterDerivativeName(const OpenMM_ClusterPairForce *target,
                                                                int index, const char **name) {
    return guarded([&] { output(name) = derivativeName(unwrap(target), index).c_str(); });
}

Status OpenMM_ClusterPair_getInteractionEnergies(OpenMM_Context *context, int firstCount,
                                                 const int *firstSizes, const int *firstAtoms,
                                                 int secondCount, const int *secondSizes,
                                                 const int *secondAtoms, OpenMM_Boolean reciprocal,
                                                 double *energies) {
    return guarded([&] {
        require(firstCount <= 0 || (firstSizes != nullptr && firstAtoms != nullptr));
        require(secondCount <= 0 || (secondSizes != nullptr && secondAtoms != nullptr));
        require(firstCount <= 0 || secondCount <= 0 || energies != nullptr);
        computeInteractionEnergies(unwrap(context), {firstCount, firstSizes, firstAtoms},
                                   {secondCount, secondSizes, secondAtoms}, reciprocal != OpenMM_False,
                                   energies);
    });
}

Status clusterpair_report_terms(OpenMM_Context *context, const OpenMM_Force *force, double *values,
                                int *count) {
    return guarded([&] {
        require(values != nullptr);
        const Report report = computeReport(unwrap(context), reinterpret_cast<const Force *>(force));
        double *next = std::copy_n(report.details.terms, CP_TERM_COUNT, values);
        for (const auto &row : report.details.virial)
            next = std::copy_n(row, 3, next);
        *next = report.details.custom_energy;
        output(count) = static_cast<int>(next - values) + report.hasCustomForce;
    });
}

Status OpenMM_ClusterPair_getPressureTensor(OpenMM_Context *context, OpenMM_Boolean centerOfMass,
                                            double pressure[3][3]) {
    return guarded([&] {
        require(pressure != nullptr);
        const auto rows = ClusterPair::getPressureTensor(unwrap(context), centerOfMass != OpenMM_False);
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                pressure[i][j] = rows[i][j];
    });
}
