#include "collective_sample.h"

#include "check.h"

static int add_set(simulation_rig *s, const cp_bonded_set *set) {
    int number = 0;
    CHECK_OK(s->rig, SIMULATE(s, add_bonded_set, set, &number));
    return number;
}

static int add_product(simulation_rig *s) {
    const cp_node nodes[] = {{.operation = CP_OP_GLOBAL},
                             {.operation = CP_OP_GEOMETRY, .index = 0},
                             {.operation = CP_OP_GEOMETRY, .index = 1},
                             {.operation = CP_OP_MULTIPLY, .arguments = {0, 1}},
                             {.operation = CP_OP_MULTIPLY, .arguments = {3, 2}}};
    const cp_term_formula formula = {.expression = {.node_count = COUNT_OF(nodes), .nodes = nodes},
                                     .energy = 4,
                                     .derivative_count = 1,
                                     .global_count = 1,
                                     .derivatives = &(cp_derivative){0},
                                     .global_defaults = (double[]){FACTOR}};
    return add_set(s,
                   &(cp_bonded_set){
                       .kind = CP_FORMULA_TERMS, .group = CP_NO_GROUP, .point_count = 1, .formula = formula});
}

cp_collective collective_sample(simulation_rig *s, const molecules *m) {
    const int count = m->atom_count;
    int *atoms = test_alloc(count, sizeof *atoms), *starts = test_alloc(3, sizeof *starts);
    double *weights = test_alloc(count, sizeof *weights),
           *reference = test_alloc(3 * count, sizeof *reference);
    starts[1] = FEW;
    starts[2] = count;
    for (int i = 0; i < count; i++) {
        atoms[i] = i;
        weights[i] = 1.0 / (i < FEW ? FEW : count - FEW);
        for (int axis = 0; axis < 3; axis++)
            reference[3 * i + axis] = SWELLING * m->positions[i][(axis + 1) % 3] + 7;
    }
    const cp_bonded_set spring = {.kind = CP_HARMONIC_BONDS,
                                  .group = CP_NO_GROUP,
                                  .term_count = 1,
                                  .point_count = 2,
                                  .parameter_count = 2,
                                  .points = (int[]){0, 1},
                                  .parameters = (double[]){0, STIFFNESS}};
    cp_variable *variables = test_alloc(2, sizeof *variables);
    variables[0] = (cp_variable){.set = CP_NO_SET, .rmsd = {count, atoms, reference}};
    variables[1] = (cp_variable){.set = add_set(s, &spring), .centroids = {2, starts, atoms, weights}};
    return (cp_collective){.variable_count = 2, .variables = variables, .function = add_product(s)};
}
