#include "collective/parts.h"

#include "model/check.h"

/* So that a walk may pass its end within an int. */
enum { MAX_MEMBERS = 1 << 30, MAX_VARIABLES = 1 << 10 };

static cp_status copy_atoms(const int *atoms, int count, int atom_count, Members *members, cp_error *error) {
    REQUIRE(is_within(count, 1, MAX_MEMBERS) && atoms != NULL,
            "centroids or an RMSD have %d particles, but the limits are 1 and %d", count, MAX_MEMBERS);
    members->count = count;
    TRY(ALLOCATE_IN(&members->memory, error, members->atoms, count));
    for (int i = 0; i < count; i++) {
        REQUIRE(is_within(atoms[i], 0, atom_count - 1), "a centroid or an RMSD names particle %d of %d",
                atoms[i], atom_count);
        members->atoms[i] = atoms[i];
    }
    return ALLOCATE_IN(&members->memory, error, members->weights, count);
}

static cp_status copy_rmsd(const cp_rmsd *rmsd, int atom_count, Members *members, cp_error *error) {
    TRY(copy_atoms(rmsd->atoms, rmsd->count, atom_count, members, error));
    REQUIRE(rmsd->reference != NULL, "an RMSD has no reference");
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0;
        for (size_t i = 0; i < (size_t)rmsd->count; i++)
            sum += rmsd->reference[3 * i + axis];
        REQUIRE(isfinite(sum), "a reference position of an RMSD is not finite");
        for (size_t i = 0; i < (size_t)rmsd->count; i++) {
            members->weights[i][0] = 1.0 / rmsd->count;
            members->weights[i][1 + axis] = rmsd->reference[3 * i + axis] - sum / rmsd->count;
        }
    }
    bool failed = false;
    members->given_rmsd =
        (cp_rmsd){rmsd->count, members->atoms,
                  cp_pool_copy(&members->memory, rmsd->reference, rmsd->count, sizeof(double[3]), &failed)};
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static cp_status copy_centroids(const cp_centroids *given, int atom_count, Members *members,
                                cp_error *error) {
    REQUIRE(given->count > 0 && given->starts != NULL && given->weights != NULL && given->starts[0] == 0,
            "the centroids lack their starts or their weights");
    members->centroid_count = given->count;
    TRY(ALLOCATE_IN(&members->memory, error, members->centroids, given->count));
    for (int k = 0; k < given->count; k++) {
        REQUIRE(given->starts[k] < given->starts[k + 1], "centroid %d has no particles", k);
        members->centroids[k].members = (Range){given->starts[k], given->starts[k + 1]};
    }
    TRY(copy_atoms(given->atoms, given->starts[given->count], atom_count, members, error));
    for (int i = 0; i < members->count; i++)
        members->weights[i][0] = given->weights[i];
    bool failed = false;
    members->given_centroids = (cp_centroids){
        given->count, cp_pool_copy(&members->memory, given->starts, given->count + 1, sizeof(int), &failed),
        members->atoms,
        cp_pool_copy(&members->memory, given->weights, members->count, sizeof(double), &failed)};
    return failed ? OUT_OF_MEMORY(error) : CP_OK;
}

static cp_status find_set(const Bonded *bonded, int number, HostPart *part, cp_error *error) {
    REQUIRE(is_within(number, 0, bonded->set_count - 1) && bonded->sets[number]->model.group == CP_NO_GROUP,
            "there is no set of bonded terms %d, or it is in a group of its own", number);
    part->set = bonded->sets[number];
    part->set_number = number;
    return CP_OK;
}

static cp_status copy_variable(const Bonded *bonded, const cp_variable *given, HostPart *part,
                               cp_error *error) {
    if (given->set == CP_NO_SET)
        return copy_rmsd(&given->rmsd, bonded->atom_count, &part->members, error);
    TRY(find_set(bonded, given->set, part, error));
    if (given->centroids.count == 0)
        return cp_set_check_points(&part->set->model, bonded->atom_count, error);
    TRY(copy_centroids(&given->centroids, bonded->atom_count, &part->members, error));
    return cp_set_check_points(&part->set->model, given->centroids.count, error);
}

static cp_status find_function(const Bonded *bonded, const cp_collective *force, HostPart *part,
                               cp_error *error) {
    TRY(find_set(bonded, force->function, part, error));
    const cp_bonded_set *model = &part->set->model;
    REQUIRE(model->kind == CP_FORMULA_TERMS && model->parameter_count == 0 &&
                3 * model->point_count >= force->variable_count,
            "the function of a collective force must be a formula with a coordinate for each variable, and "
            "without parameters");
    part->is_function = true;
    part->record.variable_count = force->variable_count;
    return CP_OK;
}

static void release(UNUSED void *user, void *object) {
    HostPart *part = object;
    cp_pool_release(&part->members.memory);
    free(part);
}

/* `created` starts as NULLs. */
static cp_status create_parts(const Bonded *bonded, const cp_collective *force, HostPart **created, int count,
                              cp_error *error) {
    for (int k = 0; k < count; k++) {
        HostPart *part = NULL;
        TRY(ALLOCATE(error, part, 0));
        TRY(cp_pool_hold(&bonded->runtime->pool, release, NULL, part, error));
        created[k] = part;
        part->set_number = CP_NO_SET;
        TRY(k < force->variable_count ? copy_variable(bonded, &force->variables[k], part, error)
                                      : find_function(bonded, force, part, error));
    }
    return CP_OK;
}

static cp_status make_room(Parts *parts, Pool *pool, int count, cp_error *error) {
    CollectiveForce *forces =
        cp_pool_resize(pool, parts->forces, ((size_t)parts->force_count + 1) * sizeof *forces);
    if (forces == NULL)
        return OUT_OF_MEMORY(error);
    parts->forces = forces;
    HostPart **all = cp_pool_resize(pool, parts->parts, ((size_t)parts->part_count + count) * sizeof *all);
    if (all == NULL)
        return OUT_OF_MEMORY(error);
    parts->parts = all;
    for (int k = 0; k < count; k++)
        all[parts->part_count + k] = NULL;
    return CP_OK;
}

cp_status cp_parts_add(Parts *parts, const Bonded *bonded, const cp_collective *force, cp_error *error) {
    const bool has_function = force->function != CP_NO_SET;
    REQUIRE(is_within(force->group, 0, 31), "a collective force needs a group from 0 to 31, not %d",
            force->group);
    REQUIRE(is_within(force->variable_count, !has_function, has_function ? MAX_VARIABLES : 1) &&
                (force->variables != NULL || force->variable_count == 0),
            "a collective force has %d variables, but may have %d, and without a function needs one",
            force->variable_count, MAX_VARIABLES);
    Pool *pool = &bonded->runtime->pool;
    const int first = parts->part_count, count = force->variable_count + has_function;
    TRY(make_room(parts, pool, count, error));
    const cp_status status = create_parts(bonded, force, parts->parts + first, count, error);
    for (int k = 0; status != CP_OK && k < count; k++)
        cp_pool_drop(pool, parts->parts[first + k]);
    TRY(status);
    parts->part_count += count;
    parts->forces[parts->force_count++] =
        (CollectiveForce){{first, first + force->variable_count}, has_function, 1U << force->group};
    return CP_OK;
}

cp_status cp_parts_update_rmsd(Parts *parts, const Bonded *bonded, int force, int variable,
                               const cp_rmsd *rmsd, cp_error *error) {

    const Range variables = parts->forces[force].variables;
    REQUIRE(is_within(variable, 0, variables.end - variables.first - 1) &&
                parts->parts[variables.first + variable]->set == NULL,
            "variable %d of collective force %d is no RMSD", variable, force);
    HostPart *part = parts->parts[variables.first + variable];
    Members members = {0};
    const cp_status status = copy_rmsd(rmsd, bonded->atom_count, &members, error);
    cp_pool_release(status == CP_OK ? &part->members.memory : &members.memory);
    TRY(status);
    part->members = members;
    part->has_members = false;
    return CP_OK;
}
