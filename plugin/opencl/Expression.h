// Turns the text of OpenMM's expressions into the engine's nodes, through OpenMM's parser. No name survives.
#ifndef CLUSTERPAIR_PLUGIN_EXPRESSION_H
#define CLUSTERPAIR_PLUGIN_EXPRESSION_H

#include "clusterpair/expression.h"

#include "lepton/CustomFunction.h"
#include "lepton/ParsedExpression.h"
#include "openmm/TabulatedFunction.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace clusterpair {

// The place of the last with that name, or -1.
int lastIndexOf(const std::vector<std::string> &names, const std::string &name);

// Copies share their nodes, so add to none of them.
class Expression {
public:
    using Functions = std::map<std::string, Lepton::CustomFunction *>;
    using Parser = std::function<Lepton::ParsedExpression(const Functions &tables)>;
    // Gives the node for a call of a function that is no table.
    using Calls = std::function<int(const std::string &name, const std::vector<int> &arguments)>;
    // Gives a variable's node, or throws.
    using Variables = std::function<int(const std::string &name)>;

    Expression();

    // Takes a snapshot, for the texts that are parsed later.
    void addFunction(const std::string &name, const OpenMM::TabulatedFunction &function);
    Lepton::ParsedExpression parse(const std::string &text) const;
    Lepton::ParsedExpression parse(const Parser &parser) const;
    // Returns the root's node.
    int translate(const Lepton::ParsedExpression &parsed, const Variables &variables,
                  const Calls &calls = {});
    int add(const cp_node &node) { return cp_builder_add(builder.get(), node); }
    int leaf(cp_operation operation, int index) { return add({operation, {}, index, 0}); }

    // Valid until the next addition.
    cp_expression view() const;

private:
    int translate(const Lepton::ExpressionTreeNode &node, const Variables &variables, const Calls &calls);
    int translate(const Lepton::Operation &operation, const std::vector<int> &arguments);

    std::shared_ptr<cp_builder> builder;
    std::map<std::string, cp_table> functions;
};

} // namespace clusterpair

#endif
