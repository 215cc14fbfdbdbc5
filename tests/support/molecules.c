#include "molecules.h"

#include "check.h"
#include "geometry.h"

molecules *molecules_new(void) {
    molecules *m = test_alloc(1, sizeof *m);
    m->random = (rng){1};
    return m;
}

cp_topology molecules_topology(const molecules *m) {
    return (cp_topology){.atom_count = m->atom_count,
                         .constraint_count = m->constraint_count,
                         .masses = m->masses,
                         .constraints = m->constraints};
}

int add_atom(molecules *m, double mass, int base, const double offset[3]) {
    CHECK(m->atom_count < MAX_MOLECULE_ATOMS);
    const int atom = m->atom_count++;
    m->masses[atom] = mass;
    for (int axis = 0; axis < 3; axis++) {
        const double from = base < 0 ? random_between(&m->random, -1, 1) : m->positions[base][axis];
        m->positions[atom][axis] = (float)(from + offset[axis]);
        /* About 300 K, and a drift. */
        m->velocities[atom][axis] =
            (float)(random_between(&m->random, -2.7, 2.7) / sqrt(fmax(mass, 1)) + 0.1);
        m->forces[atom][axis] = (float)random_between(&m->random, -400, 400);
        m->normals[atom][axis] = (float)random_between(&m->random, -1.7, 1.7);
    }
    return atom;
}

static void span_of(const molecules *m, const cp_constraint *constraint, double span[3]) {
    for (int axis = 0; axis < 3; axis++)
        span[axis] = m->positions[constraint->atoms[1]][axis] - m->positions[constraint->atoms[0]][axis];
}

void add_constraint(molecules *m, int a, int b) {
    cp_constraint *constraint = &m->constraints[m->constraint_count++];
    *constraint = (cp_constraint){{a, b}, 0};
    double span[3];
    span_of(m, constraint, span);
    constraint->length = sqrt(dot(span, span));
}

static int attach(molecules *m, double mass, int base, double x, double y, double z) {
    const int atom = add_atom(m, mass, base, (double[3]){x, y, z});
    if (base >= 0)
        add_constraint(m, base, atom);
    return atom;
}

static int start(molecules *m, double mass) {
    return attach(m, mass, -1, 0, 0, 0);
}

static void add_triangle(molecules *m, const double masses[3], double x, double y) {
    const int first = start(m, masses[0]), second = attach(m, masses[1], first, 0.096, 0, 0.01);
    add_constraint(m, second, attach(m, masses[2], first, x, y, 0));
}

static const double TETRAHEDRON[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};

static int attach_corner(molecules *m, double mass, int base, int corner, double scale) {
    const double *to = TETRAHEDRON[corner];
    return attach(m, mass, base, scale * to[0], scale * to[1], scale * to[2]);
}

void add_small_shapes(molecules *m, int copies) {
    for (int copy = 0; copy < copies; copy++) {
        add_triangle(m, (double[3]){16, 1, 1}, -0.024, 0.093);
        start(m, 23);
        add_triangle(m, (double[3]){2, 30, 12}, 0.1, 0.15);
        for (int arms = 1; arms <= 3; arms++) {
            const int centre = attach_corner(m, 12, start(m, 1), 0, -0.063);
            for (int arm = 1; arm < arms; arm++)
                attach_corner(m, 1 + arm, centre, arm, 0.06 + 0.005 * arm);
        }
        attach_corner(m, 0, start(m, 0), 0, 0.1);
        attach_corner(m, 4, start(m, 0), 0, 0.1);
    }
}

void add_methane(molecules *m) {
    const int carbon = start(m, 12);
    for (int corner = 0; corner < 4; corner++) {
        const int hydrogen = attach_corner(m, 3, carbon, corner, 0.063);
        for (int earlier = carbon + 1; earlier < hydrogen; earlier++)
            add_constraint(m, earlier, hydrogen);
    }
}

void add_coupled_shapes(molecules *m, int copies) {
    for (int copy = 0; copy < copies; copy++) {
        const int hinge = start(m, 54), other = attach(m, 54, hinge, 0.27, 0, 0);
        add_constraint(m, other, attach(m, 36, hinge, 0.13, 0.23, 0));
        add_constraint(m, other, attach(m, 36, hinge, 0.13, -0.2, 0.1));
        for (int i = 0, last = start(m, 12); i < 3; i++)
            last = attach_corner(m, 12, last, i, i % 2 ? -0.09 : 0.09);
        const int ring = start(m, 12);
        int last = ring;
        for (int i = 0; i < 5; i++)
            last = attach(m, 12, last, 0.14 * cos(i * M_PI / 3), 0.14 * sin(i * M_PI / 3), 0);
        add_constraint(m, last, ring);
        add_triangle(m, (double[3]){400, 500, 500}, -0.09, 0.012);
        add_methane(m);
    }
}

void add_polymer(molecules *m, int backbone_atoms) {
    for (int i = 0, last = start(m, 14); i < backbone_atoms; i++) {
        /* Folded back and forth, so that the coordinates stay small. */
        const double sign = i % 2 ? -1 : 1, way = i / 20 % 2 ? -1 : 1;
        last = attach(m, 12, last, 0.12 * way, 0.085 * sign, i % 20 == 0 ? 0.1 : 0);
        attach(m, 1.5, last, 0, 0.06 * sign, 0.09);
        if (i % 3 == 0)
            attach(m, 1.5, attach(m, 16, last, 0, 0.09 * sign, -0.12), 0.05, 0.08 * sign, 0);
    }
}

void add_sheet(molecules *m, int side) {
    const int corner = start(m, 12);
    for (int i = 1; i < side * side; i++) {
        const int row = i / side, column = i % side;
        const bool is_low = (row + column) % 2 == 0;
        const int atom =
            add_atom(m, 12, corner, (double[3]){0.13 * column, 0.22 * row + 0.07 * !is_low, 0.08 * !is_low});
        if (column > 0)
            add_constraint(m, atom - 1, atom);
        if (row > 0 && is_low)
            add_constraint(m, atom - side, atom);
    }
}

static double inverse_mass(const molecules *m, int atom) {
    return m->masses[atom] == 0 ? 0 : 1 / m->masses[atom];
}

/* One constraint after another, until none is off. Returns the relative miss that it mended. */
static double mend(const molecules *m, const cp_constraint *constraint, bool on_lengths,
                   double (*values)[3]) {
    const int a = constraint->atoms[0], b = constraint->atoms[1];
    const double mobility = inverse_mass(m, a) + inverse_mass(m, b), target = pow(constraint->length, 2);
    double span[3], change[3], now[3];
    span_of(m, constraint, span);
    for (int axis = 0; axis < 3; axis++) {
        change[axis] = values[b][axis] - values[a][axis];
        now[axis] = span[axis] + (on_lengths ? change[axis] : 0);
    }
    if (mobility == 0)
        return 0;
    const double miss = on_lengths ? (target - dot(now, now)) / 2 : -dot(span, change);
    for (int axis = 0; axis < 3; axis++) {
        const double impulse = span[axis] * miss / (mobility * dot(now, span));
        values[a][axis] -= impulse * inverse_mass(m, a);
        values[b][axis] += impulse * inverse_mass(m, b);
    }
    return fabs(miss) / target;
}

static void shake(const molecules *m, bool on_lengths, double (*values)[3]) {
    for (int sweep = 0; sweep < 100000; sweep++) {
        double worst = 0;
        for (int i = 0; i < m->constraint_count; i++)
            worst = fmax(worst, mend(m, &m->constraints[i], on_lengths, values));
        if (worst < (on_lengths ? 1e-14 : 1e-12))
            return;
    }
    CHECK_THAT(false, "the oracle did not converge");
}

void oracle_constrain_displacements(const molecules *m, double (*displacements)[3]) {
    shake(m, true, displacements);
}

void oracle_constrain_velocities(molecules *m) {
    shake(m, false, m->velocities);
}

static void remove_drift(molecules *m) {
    for (int axis = 0; axis < 3; axis++) {
        double momentum = 0, mass = 0;
        for (int i = 0; i < m->atom_count; i++) {
            momentum += m->masses[i] * m->velocities[i][axis];
            mass += m->masses[i];
        }
        for (int i = 0; i < m->atom_count; i++)
            m->velocities[i][axis] -= momentum / mass;
    }
}

void oracle_advance(molecules *m, const cp_move *move) {
    const bool is_langevin = move->scheme == CP_LANGEVIN_MIDDLE;
    const double dt = move->step_size, decay = is_langevin ? exp(-move->friction * dt) : 1;
    double (*free_move)[3] = test_alloc(m->atom_count, sizeof *free_move);
    double (*held_move)[3] = test_alloc(m->atom_count, sizeof *held_move);
    if (move->removes_drift)
        remove_drift(m);
    for (int i = 0; i < m->atom_count; i++)
        for (int axis = 0; axis < 3; axis++)
            m->velocities[i][axis] += dt * m->forces[i][axis] * inverse_mass(m, i);
    if (is_langevin)
        oracle_constrain_velocities(m);
    for (int i = 0; i < m->atom_count; i++) {
        const double spread = sqrt(move->thermal_energy * (1 - decay * decay) * inverse_mass(m, i));
        for (int axis = 0; axis < 3 && m->masses[i] != 0; axis++) {
            const double before = m->velocities[i][axis];
            m->velocities[i][axis] = decay * before + spread * m->normals[i][axis];
            held_move[i][axis] = free_move[i][axis] = dt / 2 * (before + m->velocities[i][axis]);
        }
    }
    oracle_constrain_displacements(m, held_move);
    for (int i = 0; i < m->atom_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            m->velocities[i][axis] += (held_move[i][axis] - free_move[i][axis]) / dt;
            m->positions[i][axis] += held_move[i][axis];
        }
    }
}
