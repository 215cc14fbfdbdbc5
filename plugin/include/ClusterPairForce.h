#ifndef OPENMM_CLUSTERPAIRFORCE_H_
#define OPENMM_CLUSTERPAIRFORCE_H_

#include "openmm/NonbondedForce.h"
#include "openmm/Vec3.h"

#include <array>
#include <string>
#include <vector>

namespace OpenMM {

/**
 * A NonbondedForce that the OpenCL platform evaluates with cluster-pair kernels. With every option at its
 * default it has NonbondedForce's physics. Units are nm, kJ/mol and e.
 *
 * A Context reads the options when it is created. Particle types and the table's values also follow
 * updateParametersInContext().
 */
class __attribute__((visibility("default"))) ClusterPairForce : public NonbondedForce {
public:
    /** Coulomb's form under CutoffNonPeriodic and CutoffPeriodic. */
    enum CutoffElectrostatics : int { ReactionField, PlainCutoff };
    /** How the direct-space Ewald force is computed. */
    enum EwaldEvaluation : int { Analytical, Tabulated };
    /** What happens to a potential at its cutoff. The switches start at getSwitchingDistance(). */
    enum Modifier : int {
        DefaultModifier,
        NoModifier,
        PotentialShift,
        PotentialSwitch,
        ForceSwitch,
        CharmmForceSwitch
    };
    /** Where a pair's Lennard-Jones parameters come from. */
    enum CombinationRule : int { LorentzBerthelot, Geometric, TypeTable };
    /** The combination rule of the LJPME mesh. */
    enum GridRule : int { GeometricGrid, LorentzBerthelotGrid };
    /** Indices into the result of getEnergyTermsInContext(). */
    enum EnergyTerm : int {
        LennardJonesTerm,
        CoulombTerm,
        LennardJones14Term,
        Coulomb14Term,
        CoulombReciprocalTerm,
        LennardJonesReciprocalTerm,
        DispersionCorrectionTerm,
        NumEnergyTerms
    };

    ClusterPairForce() = default;
    /** Copies a force, with its name, and with its options if it is a ClusterPairForce. */
    explicit ClusterPairForce(const NonbondedForce &source);

    CutoffElectrostatics getCutoffElectrostatics() const { return options.cutoffElectrostatics; }
    void setCutoffElectrostatics(CutoffElectrostatics form);

    /** Whether excluded pairs and each particle itself get reaction-field terms, as in GROMACS. */
    bool getExclusionsUseReactionField() const { return options.exclusionsUseReactionField; }
    void setExclusionsUseReactionField(bool use);

    EwaldEvaluation getEwaldEvaluation() const { return options.ewaldEvaluation; }
    void setEwaldEvaluation(EwaldEvaluation evaluation);

    /** Coulomb takes DefaultModifier, NoModifier or PotentialShift. */
    Modifier getCoulombModifier() const { return options.coulombModifier; }
    void setCoulombModifier(Modifier modifier);

    CombinationRule getCombinationRule() const { return options.combinationRule; }
    void setCombinationRule(CombinationRule rule);

    Modifier getLJModifier() const { return options.ljModifier; }
    void setLJModifier(Modifier modifier);

    /** At most getCutoffDistance(). 0 means the same. */
    double getLJCutoffDistance() const { return options.ljCutoff; }
    void setLJCutoffDistance(double distance);

    GridRule getLJPMEGridRule() const { return options.gridRule; }
    void setLJPMEGridRule(GridRule rule);

    int getNumTypes() const { return options.numTypes; }
    /**
     * Sets the table of V = c12/r^12 - c6/r^6 - c4/r^4 that the TypeTable rule uses. Each matrix is
     * symmetric, numTypes x numTypes and row-major. An empty c4 means zeros. The combination rule stays as it
     * is.
     */
    void setTypeTable(int numTypes, const std::vector<double> &c12, const std::vector<double> &c6,
                      const std::vector<double> &c4 = {});
    void getTypePairParameters(int type1, int type2, double &c12, double &c6, double &c4) const;
    /** Sets the entry for both orders of the two types. */
    void setTypePairParameters(int type1, int type2, double c12, double c6, double c4 = 0);

    /** A particle's row of the table: 0 until it is set. */
    int getParticleType(int index) const;
    void setParticleType(int index, int type);

    /**
     * Adds this force's derivative by one of its global parameters to State::getEnergyParameterDerivatives(),
     * in Contexts that are created from now on. Needs the OpenCL platform.
     */
    void addEnergyParameterDerivative(const std::string &name);
    int getNumEnergyParameterDerivatives() const;
    const std::string &getEnergyParameterDerivativeName(int index) const;

    /** Whether any option differs from its default, so that OpenMM's own kernel cannot stand in. */
    bool usesExtensions() const;

    /** The rows of W = -dU/d(strain) for this force at the Context's positions. Needs the OpenCL platform. */
    std::array<Vec3, 3> getVirialInContext(Context &context) const;
    /** This force's energy, indexed by EnergyTerm. Needs the OpenCL platform. */
    std::array<double, NumEnergyTerms> getEnergyTermsInContext(Context &context) const;

    /** A JSON array that says, for each NonbondedForce of the Context, what evaluates it and how. */
    static std::string describe(Context &context);

    struct Access; // for the plugin itself

protected:
    ForceImpl *createImpl() const override;

private:
    struct TypePair {
        double c12, c6, c4;
    };
    struct Options {
        CutoffElectrostatics cutoffElectrostatics = ReactionField;
        bool exclusionsUseReactionField = false;
        EwaldEvaluation ewaldEvaluation = Analytical;
        Modifier coulombModifier = DefaultModifier;
        CombinationRule combinationRule = LorentzBerthelot;
        Modifier ljModifier = DefaultModifier;
        double ljCutoff = 0;
        GridRule gridRule = GeometricGrid;
        int numTypes = 0;
        std::vector<TypePair> typePairs;
        std::vector<int> particleTypes; // may be shorter than the particles, since addParticle is not virtual
        std::vector<int> derivatives;   // indices of global parameters
    };

    Options options;
};

} // namespace OpenMM

#endif
