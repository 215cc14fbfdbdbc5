/* Derivatives by the offsets' globals. The device gives the energy's slopes by each offset atom's packed
 * parameters, and the length of each offset exception. The dispersion correction uses the globals' defaults,
 * and so adds nothing. */
#include "queries/partners.h"
#include "queries/rates.h"

#include "model/box.h"

typedef struct {
    const View *view;
    Queries *queries;
    Force *force;
    cp_reading *reading;
    Question question;
    Queue *worker;
    bool has_lj_offsets;  /* among the wanted ones */
    VisitScalars scalars; /* with the counts of the wanted offsets */
} Job;

/* The wanted offsets' atoms, and then their exceptions' pairs, as the queries' input. */
static cp_status list_targets(Job *job) {
    const View *view = job->view;
    const cp_model *model = &job->force->nonbonded->parameters.model;
    cp_error *error = view->runtime->error;
    const size_t most = (size_t)model->particle_offset_count + 2 * (size_t)model->exception_offset_count;
    TRY(cp_storage_reserve(&view->runtime->pool, &job->queries->input, most * sizeof(cl_int), error));
    cl_int *words = job->queries->input.data;
    size_t count = 0;
    for (int k = 0; k < model->particle_offset_count; k++) {
        const cp_offset *offset = &model->particle_offsets[k];
        if (!is_wanted(&job->question, offset))
            continue;
        words[count++] = offset->target;
        job->has_lj_offsets |= offset->sigma != 0 || offset->epsilon != 0;
    }
    job->scalars = cp_partners_scalars(view, job->force, (int)count);
    for (int k = 0; job->question.direct && k < model->exception_offset_count; k++) {
        if (!is_wanted(&job->question, &model->exception_offsets[k]))
            continue;
        const cp_exception *exception = &model->exceptions[model->exception_offsets[k].target];
        words[count++] = exception->first;
        words[count++] = exception->second;
        job->scalars.exception_count++;
    }
    return CP_OK;
}

static cp_status upload_targets(const Job *job, ForceQueries *own) {
    const View *view = job->view;
    const cl_int *words = job->queries->input.data;
    const size_t bytes =
        ((size_t)job->scalars.lead_count + 2 * (size_t)job->scalars.exception_count) * sizeof *words;
    if (cp_memo_has(&own->targets, words, bytes))
        return CP_OK;
    own->targets.bytes = 0;
    TRY(cp_buffer_reserve(view->runtime, &own->words, bytes));
    TRY(cp_buffer_write(job->worker, &own->words, 0, bytes, words));
    return cp_memo_keep(view->runtime, &own->targets, words, bytes);
}

static cp_status enqueue_gradients(const Job *job, ForceQueries *own) {
    const View *view = job->view;
    const Nonbonded *force = job->force->nonbonded;
    const Atoms *atoms = view->atoms;
    if (own->gradients.handle == NULL) {
        Flavour linear = force->flavour;
        linear.rule = RULE_GEOMETRIC;
        linear.grid = linear.grid == GRID_NONE ? GRID_NONE : GRID_GEOMETRIC;
        const Export exports[] = {{"gradients", &own->gradients}};
        TRY(cp_partners_build(view->runtime, job->force, &linear, cp_source_queries_gradients,
                              ITEMS(exports)));
    }
    const int groups = job->scalars.lead_count * job->scalars.share_count +
                       groups_for(&own->gradients, job->scalars.exception_count);
    return LAUNCH(job->worker, &own->gradients, groups, SCALARS(job->scalars), fits_argument(&force->flavour),
                  BUFFER(force->coulomb_table), BUFFER(atoms->slots), BUFFER(atoms->order),
                  BUFFER(force->term.links.buffer), MEMORY(view->pass->host_positions), BUFFER(own->words),
                  BUFFER(job->reading->results));
}

static Contents contents_of(const Job *job) {
    const int planes = job->has_lj_offsets ? plane_count(job->force->nonbonded) : 1;
    return (Contents){.particle_count = job->scalars.lead_count,
                      .share_count = job->question.direct ? job->scalars.share_count : 0,
                      .exception_count = job->scalars.exception_count,
                      .plane_count = job->question.reciprocal ? planes : 0};
}

static cp_status keep_rates(const Job *job, Contents contents, cp_error *error) {
    Pool *pool = &job->reading->runtime.pool;
    Storage *particles = &job->reading->particles, *exceptions = &job->reading->exceptions,
            *scratch = &job->queries->input;
    TRY(cp_storage_reserve(pool, particles, (size_t)contents.particle_count * sizeof(ParticleRates), error));
    TRY(cp_particle_rates(&job->question, particles->data, error));
    if (contents.exception_count == 0)
        return CP_OK;
    const int all_exceptions = job->force->nonbonded->parameters.model.exception_count;
    TRY(cp_storage_reserve(pool, exceptions, (size_t)contents.exception_count * sizeof(ExceptionRates),
                           error));
    TRY(cp_storage_reserve(&job->view->runtime->pool, scratch, (size_t)all_exceptions * sizeof(cp_exception),
                           error));
    cp_exception_rates(&job->question, scratch->data, exceptions->data);
    return CP_OK;
}

/* On the idle queue the kernels run beside the rest of the evaluation, instead of after it. */
static Queue *choose_worker(const Job *job, Contents contents) {
    const View *view = job->view;
    const bool can_follow_meshes = contents.plane_count == 0 || view->meshes_done != NULL;
    return can_follow_meshes && cp_potentials_are_left(view, job->force, contents.plane_count)
               ? view->idle_queue
               : view->queue;
}

static cp_status enqueue_kernels(const Job *job, ForceQueries *own, Contents contents) {
    const View *view = job->view;
    const Targets targets = {.queue = job->worker,
                             .words = &own->words,
                             .count = contents.particle_count,
                             .plane_count = contents.plane_count,
                             .output = &job->reading->results,
                             .results = first_potential(contents) * view->runtime->mixed_size};
    const bool is_beside = job->worker != view->queue;
    if (targets.results > 0)
        TRY(enqueue_gradients(job, own));
    if (targets.count > 0 && targets.plane_count > 0) {
        job->worker->gate = is_beside ? view->meshes_done : NULL;
        TRY(cp_potentials_of_all(job->queries, job->force, targets));
    }
    if (!is_beside || number_count(contents) == 0)
        return CP_OK;
    /* The host's next move overwrites the positions. */
    TRY(cp_queue_mark(job->worker, &job->reading->ready));
    return cp_queue_await(view->queue, job->reading->ready);
}

static cp_status run(Job *job, ForceQueries *own, cp_error *error) {
    const View *view = job->view;
    TRY(list_targets(job));
    const Contents contents = contents_of(job);
    job->worker = choose_worker(job, contents);
    TRY(upload_targets(job, own));
    TRY(keep_rates(job, contents, error));
    TRY(cp_reading_reserve(job->reading, contents));
    cp_view_use_evaluation(view);
    TRY(enqueue_kernels(job, own, contents));
    return cp_reading_send(job->reading, contents, job->worker, view->idle_queue);
}

cp_status cp_reading_ask_offsets(cp_reading *reading, cp_engine *engine, int force, const char *const *names,
                                 cp_error *error) {
    TRY(cp_reading_start(reading, error));
    const View view = cp_engine_view(engine, error);
    REQUIRE(force >= 0 && force < view.forces->count && view.forces->items[force].nonbonded != NULL,
            "there is no nonbonded force %d", force);
    REQUIRE(view.holds_evaluation && view.is_first_part,
            "derivatives by offsets come from the first part, straight after an evaluation");
    REQUIRE(reading->runtime.context == view.runtime->context &&
                reading->runtime.mixed_size == view.runtime->mixed_size,
            "the reading was made for another host than the engine");
    Force *own = &view.forces->items[force];
    Job job = {.view = &view,
               .force = own,
               .reading = reading,
               .question = {.force = own->nonbonded,
                            .names = names,
                            .direct = own->selection.direct,
                            .reciprocal = own->selection.reciprocal && own->reciprocal.force != NULL,
                            .volume = box_volume(&view.pass->box)}};
    TRY(cp_query_start(view, &job.queries));
    const bool has_work = job.question.direct || job.question.reciprocal;
    return cp_view_close(&view, has_work ? run(&job, &job.queries->forces[force], error) : CP_OK);
}
