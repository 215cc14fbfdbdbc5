/* Energies between groups of atoms. The atoms of the shorter list find their partners, and each group of the
 * list with fewer takes a turn on the mesh. */
#include "queries/grouping.h"
#include "queries/partners.h"
#include "queries/potentials.h"

#include "model/box.h"
#include "terms/splitting.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(CELL_TERMS == CP_GROUP_TERM_COUNT, "a cell has each term");

typedef struct {
    const View *view;
    Queries *queries;
    const cp_grouping *grouping;
    double *energies;
    bool adds;
    double *charges; /* of each group of the list that takes turns on the mesh */
    size_t cell_count;
    int huge_cell; /* where a pair's energy was past the limit, or -1 */
} Job;

static Offset list_place(const Job *job, int list) {
    return (2 * (size_t)job->view->atoms->count + (size_t)(list * job->grouping->atom_counts[0])) *
           sizeof(cl_int);
}

static cp_status upload_labels(const Job *job, cp_error *error) {
    const View *view = job->view;
    Queries *queries = job->queries;
    const Member *members = job->grouping->members;
    const size_t member_bytes = (size_t)job->grouping->member_count * sizeof *members;
    if (cp_memo_has(&queries->members, members, member_bytes))
        return CP_OK;
    const size_t bytes = list_place(job, 1) + (size_t)job->grouping->atom_counts[1] * sizeof(cl_int);
    TRY(cp_storage_reserve(&view->runtime->pool, &queries->input, bytes, error));
    cl_int *words = memset(queries->input.data, -1, bytes);
    for (int list = 0; list < 2; list++) {
        cl_int *next = words + list_place(job, list) / sizeof *words;
        for (const Member *member = members; member < members + job->grouping->member_count; member++) {
            words[2 * member->atom + list] = member->groups[list];
            if (member->groups[list] >= 0)
                *next++ = member->atom;
        }
    }
    queries->members.bytes = 0;
    TRY(cp_buffer_reserve(view->runtime, &queries->labels, bytes));
    TRY(cp_buffer_write(view->queue, &queries->labels, 0, bytes, words));
    return cp_memo_keep(view->runtime, &queries->members, members, member_bytes);
}

static Offset harvest_place(const Job *job) {
    return job->cell_count * CELL_WORDS * sizeof(cl_long);
}

static cp_status enqueue_pairs(const Job *job, const Force *force, ForceQueries *own) {
    const View *view = job->view;
    const Forces *forces = view->forces;
    if (own->group_pairs.handle == NULL || own->revision != force->term->revision) {
        cp_kernel_release(view->runtime, &own->group_pairs);
        cp_kernel_release(view->runtime, &own->harvest);
        const Export exports[] = {{"group_pairs", &own->group_pairs}, {"harvest", &own->harvest}};
        TRY(cp_partners_build(view->runtime, force, NULL, cp_source_queries_groups, ITEMS(exports)));
        own->revision = force->term->revision;
    }
    const int list = job->grouping->atom_counts[1] < job->grouping->atom_counts[0];
    const Links *links = cp_links_of(force);
    const Nonbonded *nonbonded = cp_nonbonded_of(force);
    VisitScalars scalars = cp_partners_scalars(view, force, job->grouping->atom_counts[list]);
    scalars.leads = list_place(job, list);
    scalars.leads_are_second = list;
    scalars.column_count = job->grouping->group_counts[1];
    scalars.harvest = harvest_place(job);
    return LAUNCH(view->queue, &own->group_pairs,
                  links != NULL ? scalars.lead_count * scalars.share_count : force->group_jobs.count,
                  SCALARS(scalars), fits_argument(&nonbonded->flavour), BUFFER(nonbonded->coulomb_table),
                  BUFFER(nonbonded->type_table), BUFFER(forces->constants), BUFFER(forces->atoms.slots),
                  BUFFER(forces->atoms.order), BUFFER(*(links != NULL ? &links->buffer : &forces->groups)),
                  MEMORY(view->pass->host_positions), BUFFER(job->queries->labels),
                  BUFFER(job->queries->results));
}

static void add_record(const Job *job, const char *record) {
    const Runtime *runtime = job->view->runtime;
    const int columns = job->grouping->group_counts[1];
    cl_int cell = 0;
    memcpy(&cell, record + CELL_TERMS * runtime->mixed_size, sizeof cell);
    const int twin_row = job->grouping->twins[1][cell % columns],
              twin_column = job->grouping->twins[0][cell / columns];
    const int mirror = twin_row >= 0 && twin_column >= 0 ? twin_row * columns + twin_column : cell;
    for (size_t term = 0; term < CELL_TERMS; term++) {
        const double energy = mixed_at(runtime, record, term);
        if (energy == 0)
            continue;
        job->energies[term * job->cell_count + (size_t)cell] += energy;
        if (mirror != cell)
            job->energies[term * job->cell_count + (size_t)mirror] += energy;
    }
}

static void clear_energies(const Job *job) {
    if (!job->adds && job->cell_count > 0)
        memset(job->energies, 0, CP_GROUP_TERM_COUNT * job->cell_count * sizeof *job->energies);
}

/* A second read is needed only if there are far more records than the last time. */
static cp_status harvest(Job *job, const Kernel *kernel) {
    const View *view = job->view;
    Queries *queries = job->queries;
    const size_t record_bytes = RECORD_SIZE * view->runtime->mixed_size;
    const HarvestScalars scalars = {.harvest = harvest_place(job), .cell_count = (int)job->cell_count};
    TRY(LAUNCH(view->queue, kernel, groups_for(kernel, scalars.cell_count), AS_IS(scalars),
               BUFFER(queries->results)));
    const int guess =
        smaller(scalars.cell_count, queries->last_record_count + queries->last_record_count / 8 + 256);
    TRY(cp_query_fetch(job->queries, scalars.harvest, sizeof(Harvest) + (size_t)guess * record_bytes));
    clear_energies(job); /* a large matrix takes the CPU as long as the device needs for its pairs */
    TRY(cp_queue_finish(view->queue));
    const Harvest header = *(const Harvest *)queries->output.data;
    if (header.record_count > guess)
        TRY(cp_query_read(job->queries, scalars.harvest,
                          sizeof header + (size_t)header.record_count * record_bytes));
    queries->last_record_count = header.record_count;
    job->huge_cell = header.huge_cell - 1;
    for (size_t k = 0; k < (size_t)header.record_count; k++)
        add_record(job, (const char *)queries->output.data + sizeof header + k * record_bytes);
    return CP_OK;
}

static cp_status add_direct(Job *job) {
    const View *view = job->view;
    Queries *queries = job->queries;
    const size_t sums = harvest_place(job) + sizeof(Harvest);
    TRY(cp_buffer_reserve(view->runtime, &queries->results,
                          sums + job->cell_count * RECORD_SIZE * view->runtime->mixed_size));
    TRY(cp_buffer_reserve_zeroed(view->queue, &queries->results, sums));
    const Kernel *reaper = NULL;
    for (int k = 0; k < view->forces->count; k++) {
        const Force *force = &view->forces->items[k];
        if (!force->selection.direct || (cp_links_of(force) == NULL && force->group_jobs.count == 0))
            continue;
        TRY(enqueue_pairs(job, force, &queries->forces[k]));
        reaper = &queries->forces[k].harvest;
    }
    if (reaper != NULL)
        return harvest(job, reaper);
    clear_energies(job);
    return cp_queue_finish(view->queue);
}

static double *energy_at(const Job *job, size_t term, int list, int group, int other) {
    const int row = list == 0 ? group : other, column = list == 0 ? other : group;
    return &job->energies[term * job->cell_count + (size_t)row * (size_t)job->grouping->group_counts[1] +
                          (size_t)column];
}

/* What an atom has with itself counts only in its group's own energy. */
static void add_self_terms(const Job *job, const Force *force, bool reciprocal) {
    const Nonbonded *own = force->nonbonded;
    const Flavour *flavour = &own->flavour;
    const bool feels_field = force->selection.direct && flavour->exclusions_feel_field;
    for (int k = 0; (reciprocal || feels_field) && k < job->grouping->member_count; k++) {
        const Member member = job->grouping->members[k];
        const cp_particle *particle = &own->parameters.particles[member.atom];
        if (member.groups[0] < 0 || member.groups[1] < 0)
            continue;
        *energy_at(job, CP_GROUP_COULOMB, 0, member.groups[0], member.groups[1]) +=
            reciprocal ? ewald_self_energy(flavour, square(particle->charge))
                       : field_self_energy(flavour, square(particle->charge));
        if (flavour->grid == GRID_NONE)
            continue;
        double lj[4];
        cp_pack_lennard_jones(&own->parameters.model, flavour, own->parameters.type_is_active, particle, lj);
        *energy_at(job, CP_GROUP_LENNARD_JONES, 0, member.groups[0], member.groups[1]) +=
            dispersion_self_energy(flavour, own_grid_c6(flavour, lj));
    }
}

/* Weighs the potentials of one group of `list`, which the queries' output has, by the other list's atoms. */
static void add_potentials(const Job *job, const Nonbonded *force, int list, int group, Targets targets) {
    const Runtime *runtime = job->view->runtime;
    const void *potentials = job->queries->output.data;
    const cp_model *model = &force->parameters.model;
    const double per_charge =
        2 * background_energy(&force->flavour, box_volume(&job->view->pass->box), job->charges[group], 1);
    size_t target = 0;
    for (int k = 0; k < job->grouping->member_count; k++) {
        const Member *member = &job->grouping->members[k];
        const cp_particle *particle = &force->parameters.particles[member->atom];
        const int other = member->groups[1 - list];
        if (other < 0)
            continue;
        const double share = member->groups[list] == group ? 0.5 : 1;
        *energy_at(job, CP_GROUP_COULOMB, list, group, other) +=
            share * (packed_charge(particle->charge) * mixed_at(runtime, potentials, target) +
                     per_charge * particle->charge);
        double lj[4] = {0};
        if (targets.plane_count > 1)
            cp_pack_lennard_jones(model, &force->flavour, force->parameters.type_is_active, particle, lj);
        for (size_t plane = 1; plane < (size_t)targets.plane_count; plane++, lj[2] *= lj[3])
            *energy_at(job, CP_GROUP_LENNARD_JONES, list, group, other) +=
                share * lj[2] * mixed_at(runtime, potentials, plane * (size_t)targets.count + target);
        target++;
    }
}

static cp_status add_reciprocal(Job *job, Force *force, cp_error *error) {
    const View *view = job->view;
    const int list = job->grouping->group_counts[1] < job->grouping->group_counts[0];
    const Targets targets = {.queue = view->queue,
                             .words = &job->queries->labels,
                             .atoms = list_place(job, 1 - list),
                             .count = job->grouping->atom_counts[1 - list],
                             .plane_count = plane_count(force->nonbonded),
                             .output = &job->queries->results};
    const size_t bytes = (size_t)targets.count * (size_t)targets.plane_count * view->runtime->mixed_size;
    TRY(cp_buffer_reserve(view->runtime, &job->queries->results, bytes));
    free(job->charges);
    TRY(ALLOCATE(error, job->charges, job->grouping->group_counts[list]));
    for (int k = 0; k < job->grouping->member_count; k++) {
        const Member *member = &job->grouping->members[k];
        if (member->groups[list] >= 0)
            job->charges[member->groups[list]] += force->nonbonded->parameters.particles[member->atom].charge;
    }
    for (int group = 0; group < job->grouping->group_counts[list]; group++) {
        TRY(cp_potentials_of_group(job->queries, force, list, group, targets));
        TRY(cp_query_read(job->queries, 0, bytes));
        add_potentials(job, force->nonbonded, list, group, targets);
    }
    return CP_OK;
}

static cp_status run(Job *job, const cp_request *request, cp_error *error) {
    const View *view = job->view;
    if (job->grouping->atom_counts[0] == 0 || job->grouping->atom_counts[1] == 0) {
        clear_energies(job);
        return CP_OK;
    }
    TRY(upload_labels(job, error));
    TRY(cp_view_place_atoms(view, request));
    TRY(add_direct(job));
    for (int k = 0; k < view->forces->count; k++) {
        Force *force = &view->forces->items[k];
        const bool reciprocal = force->selection.reciprocal && force->reciprocal.force != NULL;
        if (reciprocal)
            TRY(add_reciprocal(job, force, error));
        if (force->nonbonded != NULL)
            add_self_terms(job, force, reciprocal);
    }
    return CP_OK;
}

cp_status cp_engine_group_energies(cp_engine *engine, const cp_request *request, const cp_grouping *grouping,
                                   bool adds, double *energies, cp_error *error) {
    const long long cell_count = (long long)grouping->group_counts[0] * grouping->group_counts[1];
    REQUIRE(cell_count <= CP_MAX_GROUP_PAIRS, "there are %d by %d groups, but the limit is %d pairs of them",
            grouping->group_counts[0], grouping->group_counts[1], CP_MAX_GROUP_PAIRS);
    const View view = cp_engine_view(engine, error);
    REQUIRE(view.is_first_part, "the energies of groups come from the first part");
    REQUIRE(grouping->place_count == view.atoms->count, "the groups are of another number of atoms");
    Job job = {
        .view = &view, .grouping = grouping, .adds = adds, .cell_count = (size_t)cell_count, .huge_cell = -1};
    job.energies = energies;
    TRY(cp_query_start(view, &job.queries));
    const cp_status status = cp_view_close(&view, run(&job, request, error));
    free(job.charges);
    TRY(status);
    REQUIRE(job.huge_cell < 0,
            "two atoms of first[%d] and second[%d] have an energy that is NaN or beyond %g kJ/mol; they may "
            "be on top of each other",
            job.huge_cell / grouping->group_counts[1], job.huge_cell % grouping->group_counts[1],
            HUGE_PAIR_ENERGY);
    return CP_OK;
}
