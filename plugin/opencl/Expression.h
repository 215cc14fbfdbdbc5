// Turns the text of OpenMM's expressions into the engine's nodes, through OpenMM's parser. No name survives.
#ifndef CLUSTERPAIR_PLUGIN_EXPRESSION_H
#define CLUSTERPAIR_PLUGIN_EXPRESSION_H

#include "Nodes.h"
#include "TabulatedNodes.h"

#include "lepton/ParsedExpression.h"

#include <functional>
#include <map>
#include <set>
#include <string>

namespace clusterpair {

class Expression : public Nodes {
public:
    // Gives a variable's node, or throws.
    using Variables = std::function<int(const std::string &name)>;

    // Takes a snapshot, for the texts that are parsed later.
    void addFunction(const std::string &name, const OpenMM::TabulatedFunction &function);
    Lepton::ParsedExpression parse(const std::string &text) const;
    // Returns the root's node.
    int translate(const Lepton::ParsedExpression &parsed, const Variables &variables);

private:
    int translate(const Lepton::ExpressionTreeNode &node, const Variables &variables);
    int translate(const Lepton::Operation &operation, const std::vector<int> &arguments);
    int passOnNaN(const Lepton::Operation &operation, const std::vector<int> &arguments, int result);

    std::map<std::string, TabulatedNodes> functions;
    std::set<int> readersOfNaN; // the nodes that depend on a table with one
};

} // namespace clusterpair

#endif
