#include "replicas/streams.h"

#include "device/hash.h"
#include "dynamics/program/state.h"
#include "dynamics/schemes.h"
#include "kernels/replicas/philox.h"

/* More would save few launches, and crowd the cache. */
enum { RESERVATIONS_A_LAUNCH = 4 };
/* A host's number has 24 random bits or more. */
enum { SEED_VECTORS = 2, SEED_DRAWS = 3 };

typedef struct {
    bool gaussians, uniforms, globals;
} Uses;

static Uses find_uses(const Run *run, const cp_integrator *integrator) {
    const cp_program *program = integrator->program;
    Uses uses = {.gaussians = integrator->collisions.range != 0 ||
                              (program == NULL && cp_scheme_draws(integrator->scheme))};
    for (int k = 0; k < run->barostat_count; k++)
        uses.uniforms |= can_move_box(&run->barostats[k].settings);
    for (int i = 0; program != NULL && i < program->analysis.count; i++) {
        uses.gaussians |= program->analysis.instructions[i].draws_to_reserve > 0;
        uses.globals |= reads_random_globals(&program->analysis.instructions[i]);
    }
    return uses;
}

static cp_status hash_gaussians(Run *source, Offset *key, cp_error *error) {
    cl_ulong words[SEED_VECTORS * sizeof(cl_float4) / sizeof(cl_ulong)];
    Buffer random = {0};
    int first;
    TRY(cp_run_reserve_gaussians(source, SEED_VECTORS, &random.memory, &first, error));
    TRY(cp_buffer_read(queue_for(source->atoms.runtime, error), &random, first * sizeof(cl_float4),
                       sizeof words, words));
    for (size_t k = 0; k < COUNT_OF(words); k++)
        *key = hash_word(*key, words[k]);
    return CP_OK;
}

cp_status cp_streams_seed(Streams *streams, Run *source, const cp_integrator *integrator, long long member,
                          cp_error *error) {
    const Uses uses = find_uses(source, integrator);
    *streams = (Streams){.member = (Offset)member, .gaussians = streams->gaussians, .draw = streams->draw};
    for (int k = 0; k < SEED_DRAWS; k++) {
        double drawn[3] = {0};
        if (uses.uniforms)
            drawn[0] = source->callbacks.draw_uniform(source->callbacks.user);
        if (uses.globals)
            integrator->program->callbacks.draw(integrator->program->callbacks.user, &drawn[1], &drawn[2]);
        streams->key = hash_reals(streams->key, ITEMS(drawn));
    }
    return uses.gaussians ? hash_gaussians(source, &streams->key, error) : CP_OK;
}

static Offset stream_of(const Streams *streams, StreamKind kind) {
    return streams->member * STREAM_KINDS + kind;
}

static cp_status refill(Streams *streams, Run *run, int count, cp_error *error) {
    Queue *queue = queue_for(run->atoms.runtime, error);
    const char *const sources[] = {cp_source_replicas_philox, cp_source_replicas_gaussians};
    const Export exports[] = {{"draw_gaussians", &streams->draw}};
    const GaussianRange range = {streams->key, stream_of(streams, STREAM_GAUSSIANS),
                                 streams->spent[STREAM_GAUSSIANS], (Offset)count};
    if (streams->draw.handle == NULL)
        TRY(cp_build(queue->runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)}));
    TRY(cp_buffer_reserve(queue->runtime, &streams->gaussians, count * sizeof(cl_float4)));
    TRY(LAUNCH_AHEAD(queue, &streams->draw, groups_for(&streams->draw, count), AS_IS(range),
                     BUFFER(streams->gaussians), BUFFER(run->solver.state->block)));
    streams->next = 0;
    streams->end = count;
    return CP_OK;
}

cp_status cp_streams_reserve_gaussians(Streams *streams, Run *run, int count, cl_mem *random, int *first,
                                       cp_error *error) {
    if (count > streams->end - streams->next)
        TRY(refill(streams, run, count * smaller(RESERVATIONS_A_LAUNCH, INT_MAX / count), error));
    *random = streams->gaussians.memory;
    *first = streams->next;
    streams->next += count;
    streams->spent[STREAM_GAUSSIANS] += count;
    return CP_OK;
}

static RandomBits next_bits(const Streams *streams, StreamKind kind) {
    return philox(streams->key, stream_of(streams, kind), streams->spent[kind]);
}

/* Never 0 or 1. */
static double fraction_of(unsigned word) {
    return (word + 0.5) * 0x1p-32;
}

double cp_streams_peek_uniform(const Streams *streams) {
    return fraction_of(next_bits(streams, STREAM_BAROSTATS).words[0]);
}

double cp_streams_draw_uniform(Streams *streams) {
    const double uniform = cp_streams_peek_uniform(streams);
    streams->spent[STREAM_BAROSTATS]++;
    return uniform;
}

void cp_streams_draw_globals(Streams *streams, double *uniform, double *gaussian) {
    const RandomBits bits = next_bits(streams, STREAM_PROGRAM);
    streams->spent[STREAM_PROGRAM]++;
    *uniform = fraction_of(bits.words[0]);
    *gaussian = sqrt(-2 * log(fraction_of(bits.words[1]))) * cos(2 * PI * fraction_of(bits.words[2]));
}
