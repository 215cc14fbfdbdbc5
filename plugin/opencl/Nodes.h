// A cp_expression in the making. It owns its arrays, and holds each distinct node once.
#ifndef CLUSTERPAIR_NODES_H
#define CLUSTERPAIR_NODES_H

#include "clusterpair/expression.h"

#include "Errors.h"

#include <cstdint>
#include <cstring>
#include <map>
#include <tuple>
#include <vector>

namespace clusterpair {

class Nodes {
public:
    // Each returns a node's number.
    int add(const cp_node &node) {
        const auto [entry, isNew] = numbers.try_emplace(keyOf(node), static_cast<int>(nodes.size()));
        if (isNew)
            nodes.push_back(node);
        return entry->second;
    }
    int constant(double value) { return add({CP_OP_CONSTANT, {}, 0, value}); }
    int leaf(cp_operation operation, int index) { return add({operation, {}, index, 0}); }
    int apply(cp_operation operation, int a, int b = 0, int c = 0) {
        return add({operation, {a, b, c}, 0, 0});
    }

    void checkRoomInTable(double count) const {
        if (static_cast<double>(table.size()) + count > CP_MAX_TABLE_SIZE)
            fail("the tabulated functions need more than ", CP_MAX_TABLE_SIZE, " coefficients");
    }

    // Returns the place of the first.
    int addToTable(const std::vector<double> &values) {
        checkRoomInTable(static_cast<double>(values.size()));
        table.insert(table.end(), values.begin(), values.end());
        return static_cast<int>(table.size() - values.size());
    }

    // Valid until the next addition.
    cp_expression view() const {
        return {static_cast<int>(nodes.size()), static_cast<int>(table.size()), nodes.data(), table.data()};
    }

    bool differsOnlyInTableValues(const Nodes &other) const {
        return numbers == other.numbers && table.size() == other.table.size();
    }

private:
    using Key = std::tuple<cp_operation, int, int, int, int, std::uint64_t>;

    static Key keyOf(const cp_node &node) {
        std::uint64_t bits = 0; // since NaN has no order
        std::memcpy(&bits, &node.value, sizeof bits);
        return {node.operation, node.arguments[0], node.arguments[1], node.arguments[2], node.index, bits};
    }

    std::vector<cp_node> nodes;
    std::map<Key, int> numbers;
    std::vector<double> table;
};

} // namespace clusterpair

#endif
