#include "step_rig.h"

#include "check.h"
#include "device.h"
#include "parts.h"
#include "rig.h"

/* The stride of the forces, and the first random number, lie this far on. */
enum { PADDING = 3 };
static const double CHARGE = 0.375;

static size_t mixed_size(const step_rig *r) {
    return r->host.precision == CP_SINGLE ? sizeof(float) : sizeof(double);
}

void step_rig_stop(step_rig *r) {
    driver_watch(&r->driver);
    cp_runtime_release(r->runtime);
    driver_watch(NULL);
    *r->step = (cp_step){0};
    check_nothing_held(&r->driver);
}

static void close_rig(void *r) {
    step_rig_stop(r);
}

step_rig *step_rig_without_handle(const molecules *m, cp_precision precision) {
    step_rig *r = test_alloc(1, sizeof *r);
    r->host = device_host(precision);
    r->runtime = test_alloc(1, sizeof *r->runtime);
    r->step = test_alloc(1, sizeof *r->step);
    r->count = m->atom_count;
    r->atoms.positions = device_buffer(4 * real_size(precision) * r->count);
    r->atoms.corrections = precision == CP_MIXED ? device_buffer(4 * sizeof(float) * r->count) : NULL;
    r->atoms.velocities = device_buffer(4 * mixed_size(r) * r->count);
    r->atoms.atom_count = r->count;
    r->atoms.order = device_buffer(sizeof(int) * r->count);
    r->displacements = device_buffer(4 * mixed_size(r) * r->count);
    r->forces = device_buffer(3 * sizeof(cl_long) * (r->count + PADDING));
    r->random = device_buffer(4 * sizeof(float) * (r->count + PADDING));
    test_defer(close_rig, r);
    step_rig_write(r, m);
    return r;
}

cp_status step_rig_attach(step_rig *r) {
    const cp_status status = WATCHED(r, cp_runtime_create(&r->host, CP_LANES_BARRIER, r->runtime, &r->error));
    return status == CP_OK ? cp_coordinates_check(&(Coordinates){r->runtime, r->atoms}, &r->error) : status;
}

cp_status step_rig_start(step_rig *r, const molecules *m) {
    cp_topology *topology = test_alloc(1, sizeof *topology);
    *topology = molecules_topology(m);
    *r->step = (cp_step){.atoms = {r->runtime, r->atoms}, .topology = topology, .state = r->host.state};
    const cp_status status = step_rig_attach(r);
    return status == CP_OK ? WATCHED(r, cp_step_plan(r->step, &r->error)) : status;
}

step_rig *step_rig_open(const molecules *m, cp_precision precision) {
    step_rig *r = step_rig_without_handle(m, precision);
    CHECK_OK(r, step_rig_start(r, m));
    return r;
}

void step_rig_write(step_rig *r, const molecules *m) {
    const int stride = r->count + PADDING;
    double (*positions)[4] = test_alloc(stride, sizeof *positions),
           (*rests)[4] = test_alloc(stride, sizeof *rests);
    double (*velocities)[4] = test_alloc(stride, sizeof *velocities);
    double (*normals)[4] = test_alloc(stride, sizeof *normals);
    cl_long *forces = test_alloc(stride, 3 * sizeof *forces);
    for (int i = 0; i < r->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            positions[i][axis] = m->positions[i][axis];
            rests[i][axis] = m->positions[i][axis] - (float)m->positions[i][axis];
            velocities[i][axis] = m->velocities[i][axis];
            normals[i + PADDING][axis] = m->normals[i][axis];
            forces[axis * stride + i] = llround(m->forces[i][axis] * 0x1p32);
        }
        positions[i][3] = CHARGE;
        velocities[i][3] = m->masses[i] == 0 ? 0 : 1 / m->masses[i];
    }
    cl_command_queue queue = r->host.queue;
    write_reals(queue, r->atoms.positions, real_size(r->host.precision), 4 * r->count, positions[0]);
    if (r->atoms.corrections != NULL)
        write_reals(queue, r->atoms.corrections, sizeof(float), 4 * r->count, rests[0]);
    write_reals(queue, r->atoms.velocities, mixed_size(r), 4 * r->count, velocities[0]);
    write_reals(queue, r->random, sizeof(float), 4 * stride, normals[0]);
    CHECK_CL(clEnqueueWriteBuffer(queue, r->forces, CL_TRUE, 0, 3 * sizeof *forces * stride, forces, 0, NULL,
                                  NULL));
}

void step_rig_write_vectors(step_rig *r, cl_mem buffer, double (*vectors)[3]) {
    double (*padded)[4] = test_alloc(r->count, sizeof *padded);
    for (int i = 0; i < r->count; i++)
        memcpy(padded[i], vectors[i], sizeof vectors[i]);
    write_reals(r->host.queue, buffer, mixed_size(r), 4 * r->count, padded[0]);
}

void step_rig_read_vectors(step_rig *r, cl_mem buffer, double (*vectors)[3]) {
    double (*padded)[4] = test_alloc(r->count, sizeof *padded);
    read_reals(r->host.queue, buffer, mixed_size(r), 4 * r->count, padded[0]);
    for (int i = 0; i < r->count; i++)
        memcpy(vectors[i], padded[i], sizeof vectors[i]);
}

void step_rig_read(step_rig *r, molecules *m) {
    const int stride = r->count + PADDING;
    double (*positions)[4] = test_alloc(stride, sizeof *positions),
           (*rests)[4] = test_alloc(stride, sizeof *rests);
    cl_long *forces = test_alloc(stride, 3 * sizeof *forces);
    cl_command_queue queue = r->host.queue;
    read_reals(queue, r->atoms.positions, real_size(r->host.precision), 4 * r->count, positions[0]);
    if (r->atoms.corrections != NULL)
        read_reals(queue, r->atoms.corrections, sizeof(float), 4 * r->count, rests[0]);
    CHECK_CL(clEnqueueReadBuffer(queue, r->forces, CL_TRUE, 0, 3 * sizeof *forces * stride, forces, 0, NULL,
                                 NULL));
    step_rig_read_vectors(r, r->atoms.velocities, m->velocities);
    for (int i = 0; i < r->count; i++) {
        CHECK_EQUAL(positions[i][3], CHARGE);
        for (int axis = 0; axis < 3; axis++) {
            m->positions[i][axis] = positions[i][axis] + rests[i][axis];
            m->forces[i][axis] = (double)forces[axis * stride + i] * 0x1p-32;
        }
    }
}

cp_move step_rig_move(const step_rig *r, cp_scheme scheme) {
    const double tolerances[] = {[CP_SINGLE] = 3e-6, [CP_MIXED] = 1e-8, [CP_DOUBLE] = 1e-10};
    return (cp_move){.scheme = scheme,
                     .step_size = 0.002,
                     .tolerance = tolerances[r->host.precision],
                     .forces = r->forces,
                     .force_stride = r->count + PADDING,
                     .friction = 50,
                     .thermal_energy = 2.5,
                     .random = r->random,
                     .first_random = PADDING,
                     .removes_drift = true};
}

void check_vectors(const char *what, int count, double (*found)[3], double (*expected)[3], double tolerance) {
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            CHECK_THAT(fabs(found[i][axis] - expected[i][axis]) <= tolerance,
                       "the %s of atom %d is %.12g, not %.12g, with %.3g allowed", what, i, found[i][axis],
                       expected[i][axis], tolerance);
}

void check_lengths(const molecules *m, double tolerance, double rounding) {
    for (int i = 0; i < m->constraint_count; i++) {
        const double *a = m->positions[m->constraints[i].atoms[0]],
                     *b = m->positions[m->constraints[i].atoms[1]];
        const double length = m->constraints[i].length;
        CHECK_NEAR(hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]), length,
                   tolerance * length + rounding);
    }
}

cp_step_findings step_rig_findings(step_rig *r) {
    cp_step_findings findings;
    CHECK_OK(r, WATCHED(r, cp_step_check(r->step, &findings, &r->error)));
    return findings;
}

void check_no_findings(step_rig *r) {
    const cp_step_findings findings = step_rig_findings(r);
    CHECK_EQUAL(findings.broken, -1);
    CHECK_EQUAL(findings.strained, -1);
    CHECK_EQUAL(findings.runaway, -1);
}

void check_move(step_rig *r, molecules *m, const cp_move *move) {
    molecules *expected = molecules_new();
    *expected = *m;
    oracle_advance(expected, move);
    CHECK_OK(r, WATCHED(r, cp_step_advance(r->step, move, &r->error)));
    check_no_findings(r);
    step_rig_read(r, m);
    /* Constraints are about 0.1 nm long, and a nearly flat triangle magnifies their error tenfold. */
    const double allowed = move->tolerance;
    check_vectors("position", r->count, m->positions, expected->positions, allowed);
    check_vectors("velocity", r->count, m->velocities, expected->velocities, allowed / move->step_size);
    check_lengths(m, move->tolerance, r->host.precision == CP_SINGLE ? 5e-7 : 0);
}

step_description step_rig_describe(step_rig *r) {
    check_no_findings(r);
    const StepCounts counts = r->step->constants.counts;
    return (step_description){
        counts.loose_atoms, counts.triangles,           counts.stars, counts.patches, counts.networks,
        counts.pieces,      r->step->watch.whole_solves};
}
