#include "fluid.h"

#include "check.h"

fluid fluid_of(cp_method method, int count) {
    fluid f = {.sample = sample_fluid(method, TRICLINIC_BOX, count, 5), .atoms = molecules_new()};
    const exclusion_table excluded = oracle_exclusions(&f.sample.model);
    f.springs = test_alloc(2 * count, sizeof *f.springs);
    f.spring_parameters = test_alloc(2 * count, sizeof *f.spring_parameters);
    f.molecule_of_atom = test_alloc(count, sizeof *f.molecule_of_atom);
    for (int i = 0, first = 0; i < count; i++) {
        f.sample.particles[i].epsilon = 1; /* a charge without one would collapse onto another */
        add_atom(f.atoms, 12, -1, (vec3){0});
        memcpy(f.atoms->positions[i], f.sample.positions[i], sizeof(vec3));
        if (i == 0 || !oracle_is_excluded(excluded, i, i - 1)) {
            first = i;
            f.molecule_count++;
        }
        f.molecule_of_atom[i] = f.molecule_count - 1;
        if (i == first + 1)
            add_constraint(f.atoms, first, i);
        for (int j = i - 2; i > first + 1 && j < i; j++, f.spring_count++) {
            memcpy(f.springs[f.spring_count], (int[]){j, i}, sizeof *f.springs);
            f.spring_parameters[f.spring_count][0] = distance(f.sample.positions[i], f.sample.positions[j]);
            f.spring_parameters[f.spring_count][1] = 50000;
        }
    }
    return f;
}

void set_box(simulation_rig *s, cell box) {
    cp_moment moment = cp_simulation_get_moment(s->simulation);
    memcpy(moment.box, box.row, sizeof moment.box);
    cp_simulation_set_moment(s->simulation, &moment);
}

double volume_now(const simulation_rig *s) {
    const cp_moment moment = cp_simulation_get_moment(s->simulation);
    return moment.box[0][0] * moment.box[1][1] * moment.box[2][2];
}

cp_status start_fluid(simulation_rig *s, const fluid *f, int barostat_interval) {
    const cp_pair_force pairs = {{.nonbonded = &f->sample.model}, PAIR_GROUP, PAIR_GROUP, false};
    const cp_barostat barostat = {.kind = CP_ISOTROPIC,
                                  .interval = barostat_interval,
                                  .groups = ALL_GROUPS,
                                  .pressures = {10},
                                  .thermal_energy = THERMAL_ENERGY};
    const cp_bonded_set springs = harmonic_bonds(1, f->spring_count, f->springs[0], f->spring_parameters[0]);
    int number;
    cp_status status = simulation_rig_start(s);
    if (status != CP_OK)
        return status;
    set_box(s, f->sample.box);
    status = SIMULATE(s, set_pair_forces, &pairs, 1, CP_ALL_FORCES, NULL);
    if (status == CP_OK)
        status = SIMULATE(s, add_bonded_set, &springs, &number);
    if (status == CP_OK)
        status = SIMULATE(s, add_barostat, &barostat, f->molecule_of_atom, f->molecule_count, &number);
    return status;
}

simulation_rig *open_fluid(const fluid *f, cp_precision precision, int barostat_interval) {
    simulation_rig *s = simulation_rig_open(f->atoms, precision);
    CHECK_OK(s->rig, start_fluid(s, f, barostat_interval));
    return s;
}

double energy_of(simulation_rig *s, unsigned groups) {
    double energy;
    CHECK_OK(s->rig, SIMULATE(s, evaluate, (cp_evaluation){FORCES_AND_ENERGY, groups}, &energy));
    return energy;
}
