/* A dense, skewed box of charged Lennard-Jones atoms under PME, with exclusions, 1-4 pairs, atoms that lack
 * one term or the other, and a last cluster that is not full. */
#include "clusterpair/self_check.h"

#include "device/hash.h"
#include "self_check/answer.h"

#include <math.h>

enum { SIDE = 6, STEPS_PER_NM = 1024, SPACING = 344, JITTER = 40 };

/* From -1 to 1, in JITTER steps either way. */
static double scatter(int atom, int which) {
    return (double)((int)(hash_word((uint64_t)atom, (uint64_t)which << 32) % (2 * JITTER + 1)) - JITTER) /
           JITTER;
}

/* Single precision holds the box and the positions exactly. */
static void place_atoms(cp_problem *problem) {
    static const int LATTICE[3][3] = {{SPACING, 0, 0}, {48, SPACING, 0}, {-32, 64, SPACING}};
    for (int axis = 0; axis < 3; axis++) {
        for (int row = 0; row < 3; row++)
            problem->box[row][axis] = (double)(SIDE * LATTICE[row][axis]) / STEPS_PER_NM;
        for (int i = 0; i < CP_PROBLEM_ATOMS; i++) {
            const int site = i % SIDE * LATTICE[0][axis] + i / SIDE % SIDE * LATTICE[1][axis] +
                             i / (SIDE * SIDE) * LATTICE[2][axis];
            problem->positions[i][axis] = (site + rint(JITTER * scatter(i, axis))) / STEPS_PER_NM;
        }
    }
}

void cp_self_check_problem(cp_problem *problem) {
    *problem = (cp_problem){.model = {.method = CP_PME,
                                      .cutoff = 0.9,
                                      .coulomb_mesh = {3.2, {20, 21, 18}, 0},
                                      .particle_count = CP_PROBLEM_ATOMS,
                                      .exception_count = CP_PROBLEM_EXCEPTIONS,
                                      .particles = problem->particles,
                                      .exceptions = problem->exceptions},
                            .forces = STORED_FORCES,
                            .energy = STORED_ENERGY,
                            .force_tolerance = 0.1,
                            .energy_tolerance = 0.1};
    place_atoms(problem);
    for (int i = 0; i < CP_PROBLEM_ATOMS; i++)
        problem->particles[i] = (cp_particle){.charge = i % 7 == 0 ? 0 : 0.6 * scatter(i, 3),
                                              .sigma = 0.3 + 0.03 * scatter(i, 4),
                                              .epsilon = i % 3 == 0 ? 0 : 0.6 + 0.3 * scatter(i, 5)};
    for (int k = 0; k < CP_PROBLEM_EXCEPTIONS; k++)
        problem->exceptions[k] = (cp_exception){2 * k, 2 * k + 1, k % 2 * 0.1, 0.3, k % 2 * 0.4};
}
