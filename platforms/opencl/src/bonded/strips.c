#include "bonded/strips.h"

#include "device/outbox.h"

#include <limits.h>
#include <string.h>

/* What the buffer will hold. */
typedef struct {
    Pool scratch;
    Text source;
    size_t uniform_count, real_count, point_count;
    Strip *strips;
    int *points;
    double *reals;
} Image;

static bool has_strips(const BondedSet *set) {
    return has_group(set) && !fits_tiles(set) && set->model.term_count > 0;
}

static cp_status write_shapes(Strips *strips, BondedSet *const *sets, int set_count, Image *image,
                              cp_error *error) {
    int *owners = NULL, count = 0; /* the first set of each shape */
    TRY(ALLOCATE_IN(&image->scratch, error, owners, set_count));
    for (int s = 0; s < set_count; s++) {
        if (!has_strips(sets[s]))
            continue;
        int shape = 0;
        while (shape < count && !cp_sets_share_function(sets[owners[shape]], sets[s]))
            shape++;
        strips->firsts[s].shape = shape;
        if (shape == count) {
            owners[count++] = s;
            cp_set_write_function(sets[s], "strip", shape, &image->source);
        }
    }
    cp_text_add(&image->source, "#define FOR_EACH_SHAPE(DO)");
    for (int shape = 0; shape < count; shape++)
        cp_text_add(&image->source, " DO(%d, strip_%d, %d)", shape, shape,
                    sets[owners[shape]]->model.point_count);
    cp_text_add(&image->source, "\n");
    return CP_OK;
}

static cp_status make_room(Strips *strips, const BondedSet *set, Strip *first, Image *image,
                           cp_error *error) {
    const cp_bonded_set *model = &set->model;
    first->group_bit = 1U << model->group;
    first->parameter_count = cp_set_packed_count(set);
    first->points = (int)image->point_count;
    first->table = (int)image->real_count;
    image->real_count += set->function.table_size;
    first->parameters = (int)image->real_count;
    image->real_count += (size_t)model->term_count * first->parameter_count;
    image->point_count += (size_t)model->term_count * model->point_count;
    REQUIRE(image->real_count <= INT_MAX && image->point_count <= INT_MAX,
            "the bonded terms have more than %d particles, or parameters and coefficients", INT_MAX);
    strips->count += divide_up(model->term_count, TILE_TERMS);
    strips->derivative_count = larger(strips->derivative_count, set->function.derivative_count);
    strips->groups |= first->group_bit;
    strips->derivative_groups |= set->function.derivative_count > 0 ? first->group_bit : 0;
    return CP_OK;
}

static void pack_terms(const BondedSet *set, int first, int count, double *packed) {
    for (int i = 0; i < count; i++)
        cp_set_pack_term(set, first + i, packed + (size_t)i * cp_set_packed_count(set));
}

/* Returns the end of the set's strips. */
static Strip *fill(const BondedSet *set, Strip strip, const Image *image, Strip *next) {
    const cp_bonded_set *model = &set->model;
    cp_set_pack_uniforms(set, image->reals + strip.uniforms);
    if (set->function.table_size > 0)
        memcpy(image->reals + strip.table, set->function.table, set->function.table_size * sizeof(double));
    pack_terms(set, 0, model->term_count, image->reals + strip.parameters);
    memcpy(image->points + strip.points, model->points, sizeof(int) * model->term_count * model->point_count);
    for (int left = model->term_count; left > 0; left -= TILE_TERMS) {
        strip.term_count = smaller(left, TILE_TERMS);
        *next++ = strip;
        strip.points += strip.term_count * model->point_count;
        strip.parameters += strip.term_count * strip.parameter_count;
    }
    return next;
}

static cp_status upload(Strips *strips, Runtime *runtime, const Image *image) {
    StripSections *at = &strips->sections;
    const size_t strip_bytes = strips->count * sizeof(Strip), point_bytes = image->point_count * sizeof(int);
    const Section sections[] = {
        {&at->points, point_bytes}, {&at->reals, image->real_count * runtime->real_size}, {0}};
    TRY(cp_buffer_reserve_sections(runtime, &strips->buffer, strip_bytes, sections));
    TRY(cp_buffer_write(&runtime->queue, &strips->buffer, 0, strip_bytes, image->strips));
    TRY(cp_buffer_write(&runtime->queue, &strips->buffer, at->points, point_bytes, image->points));
    return cp_buffer_write_reals(&runtime->queue, &strips->buffer, at->reals, image->real_count,
                                 image->reals);
}

static cp_status lay(Strips *strips, Runtime *runtime, BondedSet *const *sets, int set_count, Image *image) {
    cp_error *error = runtime->error;
    cp_pool_drop(&runtime->pool, strips->firsts);
    TRY(ALLOCATE_FOR(runtime, strips->firsts, set_count));
    strips->count = strips->derivative_count = strips->end_unsent = 0;
    for (int s = 0; s < set_count; s++) {
        strips->firsts[s] = (Strip){.uniforms = (int)image->uniform_count, .set = s};
        image->uniform_count += sets[s]->function.uniform_count;
    }
    cp_pool_drop(&runtime->pool, strips->uniforms);
    TRY(ALLOCATE_FOR(runtime, strips->uniforms, image->uniform_count));
    image->real_count = image->uniform_count;
    for (int s = 0; s < set_count; s++) {
        if (has_strips(sets[s]))
            TRY(make_room(strips, sets[s], &strips->firsts[s], image, error));
    }
    if (strips->count == 0)
        return CP_OK;
    TRY(write_shapes(strips, sets, set_count, image, error));
    TRY(cp_keep_source(runtime, &strips->source, &image->source));
    TRY(ALLOCATE_IN(&image->scratch, error, image->strips, strips->count));
    TRY(ALLOCATE_IN(&image->scratch, error, image->points, image->point_count));
    TRY(ALLOCATE_IN(&image->scratch, error, image->reals, image->real_count));
    Strip *next = image->strips;
    for (int s = 0; s < set_count; s++)
        next = has_strips(sets[s]) ? fill(sets[s], strips->firsts[s], image, next) : next;
    memcpy(strips->uniforms, image->reals, image->uniform_count * sizeof(double));
    return upload(strips, runtime, image);
}

cp_status cp_strips_lay(Strips *strips, Runtime *runtime, BondedSet *const *sets, int set_count) {
    Image image = {0};
    const cp_status status = lay(strips, runtime, sets, set_count, &image);
    cp_text_free(&image.source);
    return cp_pool_release_after(&image.scratch, status);
}

static size_t offset_of_real(const Strips *strips, const Runtime *runtime, size_t index) {
    return strips->sections.reals + index * runtime->real_size;
}

cp_status cp_strips_update(Strips *strips, Runtime *runtime, const BondedSet *set, int number, int first,
                           int count) {
    const size_t each = (size_t)cp_set_packed_count(set);
    const size_t offset = offset_of_real(strips, runtime, strips->firsts[number].parameters + first * each);
    double *packed = NULL;
    TRY(ALLOCATE(runtime->error, packed, count * each));
    pack_terms(set, first, count, packed);
    const cp_status status =
        cp_buffer_write_reals(&runtime->queue, &strips->buffer, offset, count * each, packed);
    free(packed);
    return status;
}

void cp_strips_take_globals(Strips *strips, const BondedSet *set, int number) {
    if (!has_strips(set) || set->function.uniform_count == 0) /* any other set may be newer than `firsts` */
        return;
    const int first = strips->firsts[number].uniforms, end = first + set->function.uniform_count;
    cp_set_pack_uniforms(set, strips->uniforms + first);
    strips->first_unsent = strips->end_unsent > 0 ? smaller(strips->first_unsent, first) : first;
    strips->end_unsent = larger(strips->end_unsent, end);
}

cp_status cp_strips_send_globals(Strips *strips, Runtime *runtime) {
    if (strips->end_unsent == 0)
        return CP_OK;
    const size_t first = (size_t)strips->first_unsent;
    TRY(cp_outbox_send(&runtime->queue, &strips->buffer, offset_of_real(strips, runtime, first),
                       strips->end_unsent - first, runtime->real_size, strips->uniforms + first));
    strips->end_unsent = 0;
    return CP_OK;
}
