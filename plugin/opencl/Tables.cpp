#include "Tables.h"

#include "Errors.h"

#include "openmm/internal/SplineFitter.h"

using namespace OpenMM;

namespace clusterpair {
namespace {

using Values = std::vector<double>;

// The steps between powers are those of SplineFitter's coefficients.
cp_table read(const TabulatedFunction &function, Values &values) {
    cp_table table{};
    auto &[x, y, z] = table.axes;
    if (const auto *curve = dynamic_cast<const Continuous1DFunction *>(&function)) {
        table = {1, {{0, 1, 0, 0}}, function.getPeriodic(), false, 0};
        curve->getFunctionParameters(values, x.min, x.max);
    } else if (const auto *surface = dynamic_cast<const Continuous2DFunction *>(&function)) {
        table = {2, {{0, 4, 0, 0}, {0, 1, 0, 0}}, function.getPeriodic(), false, 0};
        surface->getFunctionParameters(x.size, y.size, values, x.min, x.max, y.min, y.max);
    } else if (const auto *field = dynamic_cast<const Continuous3DFunction *>(&function)) {
        table = {3, {{0, 1, 0, 0}, {0, 4, 0, 0}, {0, 16, 0, 0}}, function.getPeriodic(), false, 0};
        field->getFunctionParameters(x.size, y.size, z.size, values, x.min, x.max, y.min, y.max, z.min,
                                     z.max);
    } else if (const auto *line = dynamic_cast<const Discrete1DFunction *>(&function)) {
        table.axis_count = 1;
        line->getFunctionParameters(values);
    } else if (const auto *plane = dynamic_cast<const Discrete2DFunction *>(&function)) {
        table.axis_count = 2;
        plane->getFunctionParameters(x.size, y.size, values);
    } else if (const auto *block = dynamic_cast<const Discrete3DFunction *>(&function)) {
        table.axis_count = 3;
        block->getFunctionParameters(x.size, y.size, z.size, values);
    } else {
        fail("a tabulated function is of a class that OpenMM does not define");
    }
    if (table.axis_count == 1)
        x.size = static_cast<int>(values.size());
    return table;
}

// For one axis OpenMM gives the second derivatives at the points, and for more the cells' coefficients.
Values fit(const cp_table &table, const Values &y) {
    Values points[3], cubics;
    for (int k = 0; k < table.axis_count; k++) {
        const auto &axis = table.axes[k];
        for (int i = 0; i < axis.size; i++)
            points[k].push_back(axis.min + i * (axis.max - axis.min) / (axis.size - 1));
    }
    if (table.axis_count == 1) {
        Values curvature;
        SplineFitter::createSpline(points[0], y, table.is_periodic, curvature);
        const auto &axis = table.axes[0];
        const double width = (axis.max - axis.min) / (axis.size - 1), scale = width * width / 6;
        for (size_t i = 0; i + 1 < y.size(); i++) {
            const double left = scale * curvature[i], right = scale * curvature[i + 1];
            cubics.insert(cubics.end(), {y[i], y[i + 1] - y[i] - 2 * left - right, 3 * left, right - left});
        }
        return cubics;
    }
    std::vector<Values> cells;
    if (table.axis_count == 2)
        SplineFitter::create2DSpline(points[0], points[1], y, table.is_periodic, cells);
    else
        SplineFitter::create3DSpline(points[0], points[1], points[2], y, table.is_periodic, cells);
    for (const Values &cell : cells)
        cubics.insert(cubics.end(), cell.begin(), cell.end());
    return cubics;
}

} // namespace

cp_table addTable(cp_builder *builder, const TabulatedFunction &function) {
    Values values;
    cp_table table = read(function, values);
    callEngine(cp_builder_check_room, builder, &table);
    if (table.axes[0].power_step != 0)
        values = fit(table, values);
    callEngine(cp_builder_add_table, builder, &table, values.data(), values.size());
    return table;
}

} // namespace clusterpair
