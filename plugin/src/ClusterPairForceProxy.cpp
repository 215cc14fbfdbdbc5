// The XML format: NonbondedForce's own element, with more attributes and a last child for the type table.
#include "ClusterPairForce.h"
#include "Errors.h"

#include "openmm/serialization/SerializationNode.h"
#include "openmm/serialization/SerializationProxy.h"

#include <charconv>
#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

constexpr int formatVersion = 1;

const SerializationProxy &baseProxy() {
    return SerializationProxy::getProxy(typeid(NonbondedForce));
}

// OpenMM reads a damaged number as 0.
template <class Number>
Number parse(const SerializationNode &node, const std::string &attribute, const std::string &value) {
    Number number{};
    const char *end = value.data() + value.size();
    const auto result = std::from_chars(value.data(), end, number);
    if (result.ec != std::errc() || result.ptr != end)
        fail("malformed XML: '", value, "' is not a valid number for the attribute '", attribute, "' of <",
             node.getName().empty() ? "Force" : node.getName(), ">");
    return number;
}

template <class Number> Number read(const SerializationNode &node, const std::string &attribute) {
    return parse<Number>(node, attribute, node.getStringProperty(attribute));
}

// CustomCVForce and its like add attributes of their own to the element, so only numbers are checked by name.
void checkNumbers(const SerializationNode &node, std::initializer_list<const char *> integers,
                  std::initializer_list<const char *> reals) {
    for (const char *attribute : integers)
        if (node.hasProperty(attribute))
            read<int>(node, attribute);
    for (const char *attribute : reals)
        if (node.hasProperty(attribute))
            read<double>(node, attribute);
}

void checkBaseNumbers(const SerializationNode &node) {
    checkNumbers(node,
                 {"version", "forceGroup", "recipForceGroup", "method", "useSwitchingFunction",
                  "dispersionCorrection", "exceptionsUsePeriodic", "includeDirectSpace", "nx", "ny", "nz",
                  "ljnx", "ljny", "ljnz"},
                 {"cutoff", "switchingDistance", "ewaldTolerance", "rfDielectric", "alpha", "ljAlpha"});
    for (const SerializationNode &section : node.getChildren())
        for (const SerializationNode &item : section.getChildren())
            checkNumbers(item, {"p1", "p2", "particle", "exception"}, {"q", "sig", "eps", "default"});
}

void checkVersion(const SerializationNode &node) {
    const int version = read<int>(node, "clusterPairVersion");
    if (version > formatVersion)
        fail("this XML has format version ", version,
             ", but ClusterPair " CLUSTERPAIR_VERSION " reads up to ", formatVersion,
             ". Upgrade ClusterPair to load it");
    if (version < 1)
        fail("malformed XML: there is no format version ", version);
}

void writeOptions(const ClusterPairForce &force, SerializationNode &node) {
    node.setIntProperty("cutoffElectrostatics", force.getCutoffElectrostatics())
        .setBoolProperty("exclusionsUseReactionField", force.getExclusionsUseReactionField())
        .setIntProperty("ewaldEvaluation", force.getEwaldEvaluation())
        .setIntProperty("coulombModifier", force.getCoulombModifier())
        .setIntProperty("combinationRule", force.getCombinationRule())
        .setIntProperty("ljModifier", force.getLJModifier())
        .setDoubleProperty("ljCutoff", force.getLJCutoffDistance())
        .setIntProperty("ljpmeGridRule", force.getLJPMEGridRule());
}

void readOptions(const SerializationNode &node, ClusterPairForce &force) {
    using Force = ClusterPairForce;
    force.setCutoffElectrostatics(Force::CutoffElectrostatics{read<int>(node, "cutoffElectrostatics")});
    force.setExclusionsUseReactionField(read<int>(node, "exclusionsUseReactionField") != 0);
    force.setEwaldEvaluation(Force::EwaldEvaluation{read<int>(node, "ewaldEvaluation")});
    force.setCoulombModifier(Force::Modifier{read<int>(node, "coulombModifier")});
    force.setCombinationRule(Force::CombinationRule{read<int>(node, "combinationRule")});
    force.setLJModifier(Force::Modifier{read<int>(node, "ljModifier")});
    force.setLJCutoffDistance(read<double>(node, "ljCutoff"));
    force.setLJPMEGridRule(Force::GridRule{read<int>(node, "ljpmeGridRule")});
}

void writeTypes(const ClusterPairForce &force, SerializationNode &node) {
    std::vector<SerializationNode> &particles = node.getChildNode("Particles").getChildren();
    for (int i = 0; i < force.getNumParticles(); i++)
        if (force.getParticleType(i) != 0)
            particles[i].setIntProperty("ljType", force.getParticleType(i));
    SerializationNode &table =
        node.createChildNode("TypeTable").setIntProperty("numTypes", force.getNumTypes());
    for (int i = 0; i < force.getNumTypes(); i++)
        for (int j = i; j < force.getNumTypes(); j++) {
            cp_type_pair pair{};
            force.getTypePairParameters(i, j, pair.c12, pair.c6, pair.c4);
            table.createChildNode("Pair")
                .setIntProperty("t1", i)
                .setIntProperty("t2", j)
                .setDoubleProperty("c12", pair.c12)
                .setDoubleProperty("c6", pair.c6)
                .setDoubleProperty("c4", pair.c4);
        }
}

void readParticleTypes(const SerializationNode &node, ClusterPairForce &force) {
    const std::vector<SerializationNode> &particles = node.getChildNode("Particles").getChildren();
    for (int i = 0; i < force.getNumParticles(); i++)
        if (particles[i].hasProperty("ljType"))
            force.setParticleType(i, read<int>(particles[i], "ljType"));
}

// The table comes last and is always there, so a file that was cut short inside the force is noticed.
void readTypeTable(const SerializationNode &node, ClusterPairForce &force) {
    const SerializationNode &table = node.getChildNode("TypeTable");
    const int count = read<int>(table, "numTypes");
    checkTypeCount(count);
    const size_t n = count;
    if (table.getChildren().size() != n * (n + 1) / 2)
        fail("malformed XML: ", n, " types need ", n * (n + 1) / 2, " pairs, but <TypeTable> has ",
             table.getChildren().size());
    const std::vector<double> zeros(n * n);
    force.setTypeTable(count, zeros, zeros);
    auto pair = table.getChildren().begin();
    for (int i = 0; i < count; i++)
        for (int j = i; j < count; j++, ++pair) {
            if (read<int>(*pair, "t1") != i || read<int>(*pair, "t2") != j)
                fail("malformed XML: <TypeTable> lacks the pair of types ", i, " and ", j, " in its place");
            force.setTypePairParameters(i, j, read<double>(*pair, "c12"), read<double>(*pair, "c6"),
                                        read<double>(*pair, "c4"));
        }
}

class ClusterPairForceProxy : public SerializationProxy {
public:
    ClusterPairForceProxy() : SerializationProxy("ClusterPairForce") {}

    void serialize(const void *object, SerializationNode &node) const override {
        const auto &force = *static_cast<const ClusterPairForce *>(object);
        baseProxy().serialize(static_cast<const NonbondedForce *>(&force), node);
        node.setIntProperty("clusterPairVersion", formatVersion); // "version" is the base class's
        writeOptions(force, node);
        writeTypes(force, node);
    }

    void *deserialize(const SerializationNode &node) const override {
        checkVersion(node);
        checkBaseNumbers(node);
        const std::unique_ptr<NonbondedForce> base(
            static_cast<NonbondedForce *>(baseProxy().deserialize(node)));
        auto force = std::make_unique<ClusterPairForce>(*base);
        readOptions(node, *force);
        readParticleTypes(node, *force);
        readTypeTable(node, *force);
        return force.release();
    }
};

__attribute__((constructor)) void registerProxy() {
    SerializationProxy::registerProxy(typeid(ClusterPairForce), new ClusterPairForceProxy);
}

} // namespace
} // namespace clusterpair
