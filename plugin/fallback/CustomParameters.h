// Gives a custom force the particles' parameters, with their offsets.
#ifndef CLUSTERPAIR_CUSTOMPARAMETERS_H
#define CLUSTERPAIR_CUSTOMPARAMETERS_H

#include "Model.h"

#include <initializer_list>
#include <map>

namespace clusterpair {

// A particle's own sigma and epsilon, or those that its type's diagonal entry gives the LJPME mesh.
cp_particle effectiveParticle(const cp_model &model, int index);

bool hasLennardJonesOffsets(const cp_model &model);

class CustomParameters {
public:
    explicit CustomParameters(const Model &model) : model(model) {}

    // Each lets the expression use the parameters of that name.
    CustomParameters &addCharge();
    CustomParameters &addSigmaAndEpsilon();
    CustomParameters &addType();

    // What must come last in an expression whose particles have these suffixes.
    std::string definitions(std::initializer_list<const char *> suffixes) const;
    std::vector<std::string> names(std::initializer_list<const char *> suffixes) const;
    std::vector<double> values(std::initializer_list<int> particles) const;

    template <class CustomForce> void addGlobalsTo(CustomForce &force) const {
        for (const auto &[name, defaultValue] : globals)
            force.addGlobalParameter(name, defaultValue);
    }

private:
    struct Column {
        std::string name;
        std::vector<double> values;
    };
    // parameter = its base column + the sum of global * column
    struct Sum {
        std::string parameter;
        std::map<std::string, std::string> columnOfGlobal;
    };

    void add(const std::string &name, double cp_particle::*base, double cp_offset::*scale);
    void checkGlobalNames(std::initializer_list<const char *> suffixes) const;

    const Model &model;
    std::vector<Column> columns;
    std::vector<Sum> sums;
    std::map<std::string, double> globals;
};

} // namespace clusterpair

#endif
