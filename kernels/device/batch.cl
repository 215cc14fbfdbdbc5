/* How a kernel in a batch finds its arguments; device/batch/source.c writes these into its head. A seat is a
 * launch's second dimension, which no kernel knows of. */

/* The arena comes twice, so that the compiler still knows which buffers a kernel only reads. */
#define BATCH_PARAMETERS                                                                                     \
    __global char *restrict written_arena, __global const char *restrict read_arena,                         \
        __global const char *restrict mail, uint first_row, uint row_bytes

#define FIND_ROW                                                                                             \
    __global const char *const own_row = mail + (first_row + (uint)get_group_id(1) * row_bytes);             \
    uint row_end = 0

INLINE uint take_place(uint *end, uint bytes) {
    const uint place = argument_place(*end, bytes);
    *end = place + bytes;
    return place;
}

#define TAKE_VALUE(type) (*(__global const type *)(own_row + take_place(&row_end, sizeof(type))))
/* NULL becomes the start of the arena, so a kernel must learn from a scalar that a buffer is absent. */
#define TAKE_BUFFER(arena) ((__global void *)((arena) + (TAKE_VALUE(Offset) & -(Offset)ARENA_ALIGNMENT)))
