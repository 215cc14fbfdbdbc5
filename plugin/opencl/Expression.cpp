#include "Expression.h"

#include "Errors.h"
#include "Tables.h"

#include "lepton/Operation.h"
#include "lepton/Parser.h"

#include <algorithm>
#include <list>

using Lepton::Operation;

namespace clusterpair {

int lastIndexOf(const std::vector<std::string> &names, const std::string &name) {
    return static_cast<int>(names.rend() - std::find(names.rbegin(), names.rend(), name)) - 1;
}

Expression::Expression() {
    cp_builder *created = nullptr;
    callEngine(cp_builder_create, &created);
    builder.reset(created, cp_builder_destroy);
}

cp_expression Expression::view() const {
    cp_expression expression;
    callEngine(cp_builder_view, builder.get(), &expression);
    return expression;
}

void Expression::addFunction(const std::string &name, const OpenMM::TabulatedFunction &function) {
    functions[name] = addTable(builder.get(), function);
}

Lepton::ParsedExpression Expression::parse(const std::string &text) const {
    return parse([&](const Functions &tables) { return Lepton::Parser::parse(text, tables).optimize(); });
}

Lepton::ParsedExpression Expression::parse(const Parser &parser) const {
    std::list<Lepton::PlaceholderFunction> placeholders;
    Functions named;
    for (const auto &[name, function] : functions)
        named[name] = &placeholders.emplace_back(function.axis_count);
    return parser(named);
}

int Expression::translate(const Lepton::ParsedExpression &parsed, const Variables &variables,
                          const Calls &calls) {
    return translate(parsed.getRootNode(), variables, calls);
}

int Expression::translate(const Lepton::ExpressionTreeNode &node, const Variables &variables,
                          const Calls &calls) {
    if (node.getOperation().getId() == Operation::VARIABLE)
        return variables(node.getOperation().getName());
    std::vector<int> arguments;
    for (const Lepton::ExpressionTreeNode &child : node.getChildren())
        arguments.push_back(translate(child, variables, calls));
    const std::string &name = node.getOperation().getName();
    if (node.getOperation().getId() == Operation::CUSTOM && functions.count(name) == 0)
        return calls(name, arguments);
    return translate(node.getOperation(), arguments);
}

int Expression::translate(const Operation &operation, const std::vector<int> &arguments) {
    const auto at = [&](size_t k) { return k < arguments.size() ? arguments[k] : 0; };
    const auto same = [&](cp_operation own) { return add({own, {at(0), at(1), at(2)}, 0, 0}); };
    const auto inverse = [&](cp_operation own) { return add({CP_OP_RECIPROCAL, {same(own)}, 0, 0}); };
    const auto constant = [&](double value) { return add({CP_OP_CONSTANT, {}, 0, value}); };
    const auto withConstant = [&](cp_operation own, double value) {
        return add({own, {at(0), constant(value)}, 0, 0});
    };
#define ALIKE(name)                                                                                          \
    case Operation::name:                                                                                    \
        return same(CP_OP_##name);
    switch (operation.getId()) {
        // clang-format off
        ALIKE(ADD) ALIKE(SUBTRACT) ALIKE(MULTIPLY) ALIKE(DIVIDE) ALIKE(POWER) ALIKE(MIN) ALIKE(MAX) ALIKE(ATAN2)
        ALIKE(NEGATE) ALIKE(RECIPROCAL) ALIKE(SQRT) ALIKE(EXP) ALIKE(LOG) ALIKE(SIN) ALIKE(COS) ALIKE(TAN)
        ALIKE(ASIN) ALIKE(ACOS) ALIKE(ATAN) ALIKE(SINH) ALIKE(COSH) ALIKE(TANH) ALIKE(ERF) ALIKE(ERFC) ALIKE(ABS)
        ALIKE(FLOOR) ALIKE(CEIL) ALIKE(STEP) ALIKE(DELTA) ALIKE(SELECT)
        // clang-format on
#undef ALIKE
                    case Operation::CONSTANT:
        return constant(dynamic_cast<const Operation::Constant &>(operation).getValue());
    case Operation::CUSTOM:
        return cp_builder_call(builder.get(), &functions.at(operation.getName()), arguments.data());
    case Operation::SEC:
        return inverse(CP_OP_COS);
    case Operation::CSC:
        return inverse(CP_OP_SIN);
    case Operation::COT:
        return inverse(CP_OP_TAN);
    case Operation::SQUARE:
        return withConstant(CP_OP_POWER, 2);
    case Operation::CUBE:
        return withConstant(CP_OP_POWER, 3);
    case Operation::ADD_CONSTANT:
        return withConstant(CP_OP_ADD, dynamic_cast<const Operation::AddConstant &>(operation).getValue());
    case Operation::MULTIPLY_CONSTANT:
        return withConstant(CP_OP_MULTIPLY,
                            dynamic_cast<const Operation::MultiplyConstant &>(operation).getValue());
    case Operation::POWER_CONSTANT:
        return withConstant(CP_OP_POWER,
                            dynamic_cast<const Operation::PowerConstant &>(operation).getValue());
    case Operation::VARIABLE:
        break;
    }
    fail("the engine lacks the operation '", operation.getName(), "'");
}

} // namespace clusterpair
