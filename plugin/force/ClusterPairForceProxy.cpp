// The XML format: NonbondedForce's own element, with more attributes and a last child for the type table.
#include "Conversion.h"
#include "Derivatives.h"
#include "TypeTable.h"

#include "openmm/serialization/SerializationNode.h"
#include "openmm/serialization/SerializationProxy.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

// Version 2 added the packed table, and 3 the parameter derivatives. Files of 0.1.0 and 0.2.0 may have an
// <Absorption>, which holds no physics and is not read.
constexpr int formatVersion = 3, packedVersion = 2;
constexpr int mostUnpackedTypes = 256;
constexpr int packedBase = 36;
constexpr std::pair<const char *, double TypePair::*> coefficients[] = {
    {"c12", &TypePair::c12}, {"c6", &TypePair::c6}, {"c4", &TypePair::c4}};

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

int readVersion(const SerializationNode &node) {
    const int version = read<int>(node, "clusterPairVersion");
    if (version > formatVersion)
        fail("this XML has format version ", version,
             ", but ClusterPair " CLUSTERPAIR_VERSION " reads up to ", formatVersion,
             ". Upgrade ClusterPair to load it");
    if (version < 1)
        fail("malformed XML: there is no format version ", version);
    return version;
}

bool isPacked(const Options &options) {
    return options.numTypes > mostUnpackedTypes;
}

void write(SerializationNode &node, const char *attribute, int value) {
    node.setIntProperty(attribute, value);
}

void write(SerializationNode &node, const char *attribute, double value) {
    node.setDoubleProperty(attribute, value);
}

void readOptions(const SerializationNode &node, int version, Options &options) {
    forEachOption([&](const auto &option) {
        if (option.firstVersion <= version)
            option.set(options, read<decltype(option.get(options))>(node, option.attribute));
    });
}

void writeParticleTypes(const Options &options, SerializationNode &node) {
    std::vector<SerializationNode> &particles = node.getChildNode("Particles").getChildren();
    for (size_t i = 0; i < options.particleTypes.size(); i++)
        if (options.particleTypes[i] != 0)
            particles[i].setIntProperty("ljType", options.particleTypes[i]);
}

void readParticleTypes(const SerializationNode &node, ClusterPairForce &force) {
    std::vector<int> types;
    for (const SerializationNode &particle : node.getChildNode("Particles").getChildren())
        types.push_back(particle.hasProperty("ljType") ? read<int>(particle, "ljType") : 0);
    setParticleTypes(force, 0, force.getNumParticles(), types.data());
}

// Each double's bits as an integer in base 36, which is exact and has about half the digits.
std::string pack(const TypePair *pairs, int count, double TypePair::*coefficient) {
    std::string text;
    for (int i = 0; i < count; i++) {
        uint64_t bits = 0;
        std::memcpy(&bits, &(pairs[i].*coefficient), sizeof bits);
        char digits[16];
        text.append(i == 0 ? "" : " ")
            .append(digits, std::to_chars(digits, std::end(digits), bits, packedBase).ptr);
    }
    return text;
}

void unpack(const std::string &text, std::vector<TypePair> &row, double TypePair::*coefficient) {
    const char *next = text.c_str(), *end = next + text.size();
    for (TypePair &pair : row) {
        uint64_t bits = 0;
        const auto result = std::from_chars(next, end, bits, packedBase);
        if (result.ec != std::errc() || (&pair == &row.back() ? result.ptr != end : *result.ptr != ' '))
            fail("malformed XML: a <Row> of <TypeTable> does not hold ", row.size(), " packed numbers");
        std::memcpy(&(pair.*coefficient), &bits, sizeof bits);
        next = result.ptr + 1;
    }
}

// A row runs from the diagonal to the end, and leaves out a coefficient that is zero throughout.
void writeRow(const TypePair *pairs, int count, SerializationNode &row) {
    for (const auto &entry : coefficients)
        if (std::any_of(pairs, pairs + count, [&](const TypePair &pair) { return pair.*entry.second != 0; }))
            row.setStringProperty(entry.first, pack(pairs, count, entry.second));
}

void writeTypeTable(const Options &options, SerializationNode &node) {
    const int count = options.numTypes;
    SerializationNode &table = node.createChildNode("TypeTable").setIntProperty("numTypes", count);
    for (int i = 0; i < count; i++) {
        const TypePair *row = &options.typePairs[static_cast<size_t>(i) * count];
        if (isPacked(options)) {
            writeRow(row + i, count - i, table.createChildNode("Row"));
            continue;
        }
        for (int j = i; j < count; j++) {
            SerializationNode &pair =
                table.createChildNode("Pair").setIntProperty("t1", i).setIntProperty("t2", j);
            for (const auto &[name, coefficient] : coefficients)
                pair.setDoubleProperty(name, row[j].*coefficient);
        }
    }
}

void readRows(const SerializationNode &table, Options &options) {
    for (int i = 0; i < options.numTypes; i++) {
        const SerializationNode &node = table.getChildren()[i];
        std::vector<TypePair> row(options.numTypes - i);
        for (const auto &[name, coefficient] : coefficients)
            if (node.hasProperty(name))
                unpack(node.getStringProperty(name), row, coefficient);
        for (int j = i; j < options.numTypes; j++)
            setTypePair(options, i, j, row[j - i]);
    }
}

void readPairs(const SerializationNode &table, Options &options) {
    auto pair = table.getChildren().begin();
    for (int i = 0; i < options.numTypes; i++)
        for (int j = i; j < options.numTypes; j++, ++pair) {
            if (read<int>(*pair, "t1") != i || read<int>(*pair, "t2") != j)
                fail("malformed XML: <TypeTable> lacks the pair of types ", i, " and ", j, " in its place");
            setTypePair(options, i, j,
                        {read<double>(*pair, "c12"), read<double>(*pair, "c6"), read<double>(*pair, "c4")});
        }
}

// The table comes last and is always there, so a file that was cut short inside the force is noticed.
void readTypeTable(const SerializationNode &node, int version, Options &options) {
    const SerializationNode &table = node.getChildNode("TypeTable");
    options.numTypes = read<int>(table, "numTypes");
    checkTypeCount(options.numTypes);
    const bool packed = version >= packedVersion && isPacked(options);
    const size_t n = options.numTypes, expected = packed ? n : n * (n + 1) / 2;
    if (table.getChildren().size() != expected)
        fail("malformed XML: ", n, " types need ", expected, packed ? " rows" : " pairs",
             ", but <TypeTable> has ", table.getChildren().size());
    options.typePairs.resize(n * n);
    (packed ? readRows : readPairs)(table, options);
}

void writeDerivatives(const NonbondedForce &force, SerializationNode &parent) {
    SerializationNode &node = parent.createChildNode("EnergyParameterDerivatives");
    for (const int index : derivativesOf(force))
        node.createChildNode("Parameter").setStringProperty("name", force.getGlobalParameterName(index));
}

void readDerivatives(const SerializationNode &node, NonbondedForce &force) {
    for (const SerializationNode &item : node.getChildren())
        addDerivative(force, item.getStringProperty("name"));
}

class ClusterPairForceProxy : public SerializationProxy {
public:
    ClusterPairForceProxy() : SerializationProxy("ClusterPairForce") {}

    void serialize(const void *object, SerializationNode &node) const override {
        const auto &force = *static_cast<const NonbondedForce *>(object);
        const Options &options = *optionsOf(force);
        baseProxy().serialize(&force, node);
        node.setIntProperty("clusterPairVersion", formatVersion); // "version" is the base class's
        forEachOption([&](const auto &option) { write(node, option.attribute, option.get(options)); });
        writeParticleTypes(options, node);
        if (!options.derivatives.empty())
            writeDerivatives(force, node);
        writeTypeTable(options, node);
    }

    void *deserialize(const SerializationNode &node) const override {
        const int version = readVersion(node);
        checkBaseNumbers(node);
        const std::unique_ptr<NonbondedForce> base(
            static_cast<NonbondedForce *>(baseProxy().deserialize(node)));
        auto force = std::make_unique<ClusterPairForce>(*base);
        readOptions(node, version, *optionsOf(*force));
        readParticleTypes(node, *force);
        readTypeTable(node, version, *optionsOf(*force));
        for (const SerializationNode &child : node.getChildren())
            if (child.getName() == "EnergyParameterDerivatives")
                readDerivatives(child, *force);
        return force.release();
    }
};

__attribute__((constructor)) void registerProxy() {
    registerProxies(new ClusterPairForceProxy);
}

} // namespace
} // namespace clusterpair
