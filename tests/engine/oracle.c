/* The oracle itself, against known constants and its own energies. No device is needed. */
#include "compare.h"
#include "geometry.h"

static const oracle_options IN_DOUBLE = {.precision = CP_DOUBLE, .groups = BOTH_GROUPS};
static const oracle_options CONVERGED = {.precision = CP_DOUBLE, .groups = BOTH_GROUPS, .exact_meshes = true};

/* A simple cubic lattice of spacing 0.5 nm, with a splitting that leaves nothing beyond the cutoff. */
static sample lattice(cp_method method, double charge, double epsilon) {
    sample s = sample_gas(method, cubic_box(2), 64, 1);
    s.model.coulomb_mesh.alpha = s.model.dispersion_mesh.alpha = 5.5;
    s.model.cutoff = 0.999;
    s.model.dispersion_correction = false;
    s.model.lj_modifier = CP_MODIFIER_NONE;
    for (int i = 0; i < 64; i++) {
        int x = i % 4, y = i / 4 % 4, z = i / 16;
        s.particles[i] = (cp_particle){(x + y + z) % 2 ? -charge : charge, 0.05, epsilon, 0};
        sample_place(&s, i, (vec3){x * 0.5, y * 0.5, z * 0.5});
    }
    return s;
}

TEST(Oracle, FindsMadelungsConstantOfRockSalt) {
    sample s = lattice(CP_EWALD, 1, 0);
    double per_ion_pair = oracle_evaluate(&s, CONVERGED).energy / 32;
    CHECK_NEAR(-per_ion_pair * 0.5 / COULOMB_CONSTANT, 1.747564594633, 1e-10);
}

/* The sums of r^-6 and r^-12 over the simple cubic lattice. */
TEST(Oracle, FindsTheLatticeSumOfDispersion) {
    sample s = lattice(CP_LJPME, 0, 1);
    double per_atom = oracle_evaluate(&s, CONVERGED).energy / 64;
    CHECK_NEAR(per_atom / 2 * 1e6, 6.202e-6 - 8.401923974828, 1e-8);
}

TEST_CASES(Oracle, ForcesAndVirialAreSlopesOfItsEnergy, METHOD_COUNT, NULL) {
    const double step = 1e-6;
    sample s = sample_fluid(index, TRICLINIC_BOX, 30, 2);
    s.model.grid_rule = index == CP_LJPME ? CP_GRID_LORENTZ_BERTHELOT : CP_GRID_GEOMETRIC;
    s.model.use_switch = true;
    expectation centre = oracle_evaluate(&s, IN_DOUBLE);
    for (int axis = 0; axis < 3; axis++) {
        double moved[2], strained[2];
        for (int side = 0; side < 2; side++) {
            sample trial = sample_copy(&s);
            trial.positions[axis][axis] += side ? step : -step;
            moved[side] = oracle_evaluate(&trial, IN_DOUBLE).energy;
            trial = sample_copy(&s);
            sample_strain(&trial, axis / 2, axis, side ? step : -step);
            strained[side] = oracle_evaluate(&trial, IN_DOUBLE).energy;
        }
        CHECK_NEAR(centre.forces[axis][axis], (moved[0] - moved[1]) / (2 * step), 1e-4);
        CHECK_NEAR(centre.virial[axis / 2][axis], (strained[0] - strained[1]) / (2 * step), 1e-4);
    }
}

/* An allowance that grew too wide would let every other test pass. */
TEST_CASES(Oracle, AllowsOnlySmallErrors, PRECISION_COUNT, name_precision) {
    sample s = sample_fluid(CP_LJPME, TRICLINIC_BOX, FLUID_ATOMS, 3);
    expectation e = oracle_evaluate(&s, (oracle_options){.precision = index, .groups = BOTH_GROUPS});
    double error_squares = 0, force_squares = 0, energy_size = 0;
    for (int i = 0; i < e.count; i++) {
        error_squares += pow(allowed(e.force_errors[i]), 2);
        force_squares += dot(e.forces[i], e.forces[i]);
    }
    for (int term = 0; term < CP_TERM_COUNT; term++)
        energy_size += fabs(e.terms[term]);
    double bound = index == CP_DOUBLE ? 1e-8 : 1e-4;
    CHECK_NEAR(sqrt(error_squares / force_squares), 0, bound);
    CHECK_NEAR(e.energy_error / energy_size, 0, bound);
    CHECK_NEAR(allowed(e.virial_error) / energy_size, 0, bound);
}
