#include "Expression.h"

#include "lepton/CustomFunction.h"
#include "lepton/Operation.h"
#include "lepton/Parser.h"

#include <cmath>
#include <list>

using Lepton::Operation;

namespace clusterpair {

void Expression::addFunction(const std::string &name, const OpenMM::TabulatedFunction &function) {
    functions.insert_or_assign(name, TabulatedNodes(function, *this));
}

Lepton::ParsedExpression Expression::parse(const std::string &text) const {
    std::list<Lepton::PlaceholderFunction> placeholders;
    std::map<std::string, Lepton::CustomFunction *> named;
    for (const auto &[name, function] : functions)
        named[name] = &placeholders.emplace_back(function.getNumArguments());
    return Lepton::Parser::parse(text, named).optimize();
}

int Expression::translate(const Lepton::ParsedExpression &parsed, const Variables &variables) {
    return translate(parsed.getRootNode(), variables);
}

int Expression::translate(const Lepton::ExpressionTreeNode &node, const Variables &variables) {
    if (node.getOperation().getId() == Operation::VARIABLE)
        return variables(node.getOperation().getName());
    std::vector<int> arguments;
    for (const Lepton::ExpressionTreeNode &child : node.getChildren())
        arguments.push_back(translate(child, variables));
    return passOnNaN(node.getOperation(), arguments, translate(node.getOperation(), arguments));
}

// Only the kernel knows whether a pair reads a table's NaN, so no operation on the way to the energy may hide
// it.
int Expression::passOnNaN(const Operation &operation, const std::vector<int> &arguments, int result) {
    const Operation::Id id = operation.getId();
    const bool hidesAll = id == Operation::MIN || id == Operation::MAX || id == Operation::STEP ||
                          id == Operation::DELTA || id == Operation::CUSTOM;
    bool mayBeNaN = id == Operation::CUSTOM && functions.at(operation.getName()).hasNaN();
    for (size_t k = 0; k < arguments.size(); k++) {
        if (readersOfNaN.count(arguments[k]) == 0)
            continue;
        mayBeNaN = true;
        if (hidesAll || (id == Operation::SELECT && k == 0)) {
            // NVIDIA's compiler takes step(abs(x)) for 1.
            const int isNumber = apply(CP_OP_ADD, apply(CP_OP_STEP, arguments[k]),
                                       apply(CP_OP_STEP, apply(CP_OP_NEGATE, arguments[k])));
            result = apply(CP_OP_SELECT, isNumber, result, constant(NAN));
        }
    }
    if (mayBeNaN)
        readersOfNaN.insert(result);
    return result;
}

int Expression::translate(const Operation &operation, const std::vector<int> &arguments) {
    const auto at = [&](size_t k) { return k < arguments.size() ? arguments[k] : 0; };
    const auto same = [&](cp_operation own) { return apply(own, at(0), at(1), at(2)); };
    const auto withConstant = [&](cp_operation own, double value) {
        return apply(own, at(0), constant(value));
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
        return functions.at(operation.getName()).call(*this, arguments);
    case Operation::SEC:
        return apply(CP_OP_RECIPROCAL, same(CP_OP_COS));
    case Operation::CSC:
        return apply(CP_OP_RECIPROCAL, same(CP_OP_SIN));
    case Operation::COT:
        return apply(CP_OP_RECIPROCAL, same(CP_OP_TAN));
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
