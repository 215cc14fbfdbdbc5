#include "TabulatedNodes.h"

#include "openmm/internal/SplineFitter.h"

#include <algorithm>
#include <cmath>

using namespace OpenMM;

namespace clusterpair {
namespace {

using Axes = std::vector<TabulatedNodes::Axis>;
using Values = std::vector<double>;

constexpr int powers = 4;

Values pointsOf(const TabulatedNodes::Axis &axis) {
    Values points(axis.size);
    for (int i = 0; i < axis.size; i++)
        points[i] = axis.min + i * (axis.max - axis.min) / (axis.size - 1);
    return points;
}

Values joined(const std::vector<Values> &cells) {
    Values all;
    for (const Values &cell : cells)
        all.insert(all.end(), cell.begin(), cell.end());
    return all;
}

// Before the fit, which takes long for a table of that size.
void checkRoom(const Axes &axes, const Nodes &nodes) {
    double count = 1;
    for (const TabulatedNodes::Axis &axis : axes)
        count *= powers * (axis.size - 1.0);
    nodes.checkRoomInTable(count);
}

Values fit(const Continuous1DFunction &function, const Nodes &nodes, Axes &axes) {
    Values y, curvature, cubics;
    axes = {{0, 0, 0, 1}};
    function.getFunctionParameters(y, axes[0].min, axes[0].max);
    axes[0].size = static_cast<int>(y.size());
    checkRoom(axes, nodes);
    SplineFitter::createSpline(pointsOf(axes[0]), y, function.getPeriodic(), curvature);
    const double width = (axes[0].max - axes[0].min) / (axes[0].size - 1), scale = width * width / 6;
    for (size_t i = 0; i + 1 < y.size(); i++) {
        const double left = scale * curvature[i], right = scale * curvature[i + 1];
        cubics.insert(cubics.end(), {y[i], y[i + 1] - y[i] - 2 * left - right, 3 * left, right - left});
    }
    return cubics;
}

Values fit(const Continuous2DFunction &function, const Nodes &nodes, Axes &axes) {
    Values values;
    std::vector<Values> cells;
    axes = {{0, 0, 0, powers}, {0, 0, 0, 1}};
    auto &x = axes[0], &y = axes[1];
    function.getFunctionParameters(x.size, y.size, values, x.min, x.max, y.min, y.max);
    checkRoom(axes, nodes);
    SplineFitter::create2DSpline(pointsOf(x), pointsOf(y), values, function.getPeriodic(), cells);
    return joined(cells);
}

Values fit(const Continuous3DFunction &function, const Nodes &nodes, Axes &axes) {
    Values values;
    std::vector<Values> cells;
    axes = {{0, 0, 0, 1}, {0, 0, 0, powers}, {0, 0, 0, powers * powers}};
    auto &x = axes[0], &y = axes[1], &z = axes[2];
    function.getFunctionParameters(x.size, y.size, z.size, values, x.min, x.max, y.min, y.max, z.min, z.max);
    checkRoom(axes, nodes);
    SplineFitter::create3DSpline(pointsOf(x), pointsOf(y), pointsOf(z), values, function.getPeriodic(),
                                 cells);
    return joined(cells);
}

Values tabulate(const TabulatedFunction &function, const Nodes &nodes, Axes &axes) {
    if (const auto *own = dynamic_cast<const Continuous1DFunction *>(&function))
        return fit(*own, nodes, axes);
    if (const auto *own = dynamic_cast<const Continuous2DFunction *>(&function))
        return fit(*own, nodes, axes);
    if (const auto *own = dynamic_cast<const Continuous3DFunction *>(&function))
        return fit(*own, nodes, axes);
    Values values;
    if (const auto *line = dynamic_cast<const Discrete1DFunction *>(&function)) {
        line->getFunctionParameters(values);
        axes = {{static_cast<int>(values.size())}};
    } else if (const auto *plane = dynamic_cast<const Discrete2DFunction *>(&function)) {
        axes.resize(2);
        plane->getFunctionParameters(axes[0].size, axes[1].size, values);
    } else if (const auto *block = dynamic_cast<const Discrete3DFunction *>(&function)) {
        axes.resize(3);
        block->getFunctionParameters(axes[0].size, axes[1].size, axes[2].size, values);
    } else {
        fail("a tabulated function is of a class that OpenMM does not define");
    }
    return values;
}

int addPlace(Nodes &nodes, size_t axis, int sum, int coordinate, int count, int step) {
    const int place = nodes.add({CP_OP_PLACE, {coordinate}, count, static_cast<double>(step)});
    return axis == 0 ? place : nodes.apply(CP_OP_PLACE_SUM, sum, place);
}

} // namespace

TabulatedNodes::TabulatedNodes(const TabulatedFunction &function, Nodes &nodes) {
    const Values values = tabulate(function, nodes, axes);
    start = nodes.addToTable(values);
    holdsNaN = std::any_of(values.begin(), values.end(), [](double value) { return std::isnan(value); });
    isDiscrete = axes[0].powerStep == 0;
    isPeriodic = !isDiscrete && function.getPeriodic();
}

int TabulatedNodes::call(Nodes &nodes, const std::vector<int> &arguments) const {
    return isDiscrete ? lookUpDiscrete(nodes, arguments) : interpolate(nodes, arguments);
}

int TabulatedNodes::lookUpDiscrete(Nodes &nodes, const std::vector<int> &arguments) const {
    int place = 0, step = 1;
    for (size_t k = 0; k < axes.size(); step *= axes[k++].size) {
        if (axes[k].size == 0)
            return nodes.constant(0);
        place = addPlace(nodes, k, place, arguments[k], axes[k].size, step);
    }
    return nodes.add({CP_OP_LOOK_UP, {place}, start, 0});
}

int TabulatedNodes::interpolate(Nodes &nodes, const std::vector<int> &arguments) const {
    std::vector<int> fractions;
    int place = 0, step = 1 << 2 * axes.size(), isInside = nodes.constant(1);
    for (size_t k = 0; k < axes.size(); k++) {
        const Axis &axis = axes[k];
        const int cells = axis.size - 1,
                  fromMin = nodes.apply(CP_OP_SUBTRACT, arguments[k], nodes.constant(axis.min));
        int share = nodes.apply(CP_OP_MULTIPLY, fromMin, nodes.constant(1 / (axis.max - axis.min)));
        if (isPeriodic) {
            share = nodes.apply(CP_OP_SUBTRACT, share, nodes.apply(CP_OP_FLOOR, share));
        } else {
            const int toMax = nodes.apply(CP_OP_SUBTRACT, nodes.constant(axis.max), arguments[k]);
            isInside = nodes.apply(CP_OP_MULTIPLY, isInside,
                                   nodes.apply(CP_OP_STEP, nodes.apply(CP_OP_MIN, fromMin, toMax)));
        }
        const int inCells = nodes.apply(CP_OP_MULTIPLY, share, nodes.constant(cells));
        const int cell = nodes.apply(CP_OP_MIN, nodes.apply(CP_OP_FLOOR, inCells), nodes.constant(cells - 1));
        fractions.push_back(nodes.apply(CP_OP_SUBTRACT, inCells, cell));
        place = addPlace(nodes, k, place, cell, cells, step);
        step *= cells;
    }
    const int value = polynomial(nodes, 0, start, place, fractions);
    return nodes.apply(CP_OP_SELECT, isInside, value, nodes.constant(0));
}

// By Horner's rule in this axis, with polynomials in the later axes for coefficients.
int TabulatedNodes::polynomial(Nodes &nodes, size_t axis, int first, int place,
                               const std::vector<int> &fractions) const {
    if (axis == axes.size())
        return nodes.add({CP_OP_LOOK_UP, {place}, first, 0});
    int sum = nodes.constant(0);
    for (int power = powers - 1; power >= 0; power--) {
        const int coefficient =
            polynomial(nodes, axis + 1, first + power * axes[axis].powerStep, place, fractions);
        sum = nodes.apply(CP_OP_ADD, nodes.apply(CP_OP_MULTIPLY, sum, fractions[axis]), coefficient);
    }
    return sum;
}

} // namespace clusterpair
