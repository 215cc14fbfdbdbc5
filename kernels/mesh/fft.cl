/* Fourier transforms of several sequences, in place in local memory. The forward transform leaves the
 * frequencies in digit-reversed order and the inverse takes them so, which suits a convolution. */

/* MAX_RADIX and MAX_ODD_RADIX, the largest that the grid has, bound a butterfly's loops. */
#define MAX_STAGES 7

/* A loop that the work-group shares. Unrolling lets a GPU start all of its loads at once. */
#if FFT_GROUP_SIZE > 1
#define FOR_SHARE(index, count)                                                                              \
    UNROLL for (int round = 0, index = (int)(get_local_id(0) % FFT_GROUP_SIZE);                              \
                round < ((count) + FFT_GROUP_SIZE - 1) / FFT_GROUP_SIZE;                                     \
                round++, index += FFT_GROUP_SIZE) if (index < (count))
#else
#define FOR_SHARE(index, count) for (int index = 0; index < (count); index++)
#endif

/* The same for a loop that loads nothing from global memory. A joint launch's other roles fill the waits that
 * unrolling would, and its program compiles sooner without. */
#if IS_JOINT
#define FOR_LOCAL_SHARE(index, count)                                                                        \
    ROLLED for (int index = (int)get_local_id(0); index < (count); index += FFT_GROUP_SIZE)
#else
#define FOR_LOCAL_SHARE FOR_SHARE
#endif

/* `radices` has a hexadecimal digit for each stage, the first stage's lowest. */
typedef struct {
    int size, radices;
} Axis;

/* Element e of sequence s is at values[e * pitch + s], and roots[k] is exp(-2 pi i k / size). */
typedef struct {
    Axis axis;
    int count, pitch;
    __local real2 *values;
    __local const real2 *roots;
} Sequences;

INLINE int radix_of(Axis axis, int stage) {
    return axis.radices >> (4 * stage) & 15;
}

/* The length of the blocks that a stage works within. */
INLINE int block_length(Axis axis, int stage) {
    int length = axis.size;
    UNROLL for (int earlier = 0; earlier < MAX_STAGES; earlier++) {
        length /= earlier < stage && radix_of(axis, earlier) != 0 ? radix_of(axis, earlier) : 1;
    }
    return length;
}

INLINE int place_of_frequency(Axis axis, uint frequency) {
    uint place = 0;
    UNROLL for (int stage = 0; stage < MAX_STAGES; stage++) {
        const uint radix = radix_of(axis, stage) != 0 ? (uint)radix_of(axis, stage) : 1;
        place = place * radix + frequency % radix;
        frequency /= radix;
    }
    return (int)place;
}

INLINE int frequency_at(Axis axis, uint place) {
    uint frequency = 0;
    UNROLL for (int stage = MAX_STAGES - 1; stage >= 0; stage--) {
        const uint radix = radix_of(axis, stage) != 0 ? (uint)radix_of(axis, stage) : 1;
        frequency = frequency * radix + place % radix;
        place /= radix;
    }
    return (int)frequency;
}

INLINE real2 times(real2 a, real2 b) {
    return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE real2 times_minus_i(real2 a) {
    return (real2)(a.y, -a.x);
}

INLINE void dft2(real2 *a, real2 *b) {
    const real2 difference = *a - *b;
    *a += *b;
    *b = difference;
}

INLINE void dft4(real2 *v) {
    dft2(v, v + 2);
    dft2(v + 1, v + 3);
    const real2 even = v[2], odd = times_minus_i(v[3]);
    v[2] = v[0] - v[1];
    v[0] += v[1];
    v[1] = even + odd;
    v[3] = even - odd;
}

INLINE void dft8(real2 *v) {
    real2 even[4] = {v[0], v[2], v[4], v[6]}, odd[4] = {v[1], v[3], v[5], v[7]};
    dft4(even);
    dft4(odd);
    const real root_half = REAL(0.70710678118654752440);
    odd[1] = root_half * (times_minus_i(odd[1]) + odd[1]);
    odd[2] = times_minus_i(odd[2]);
    odd[3] = root_half * (times_minus_i(odd[3]) - odd[3]);
    UNROLL for (int k = 0; k < 4; k++) {
        v[k] = even[k] + odd[k];
        v[k + 4] = even[k] - odd[k];
    }
}

/* Mirror elements meet conjugate roots, so their sums take the cosines and their differences the sines. */
INLINE void dft_odd(real2 *v, const int radix, __local const real2 *roots, const int root_step) {
    real2 sums[MAX_ODD_RADIX / 2 + 1], differences[MAX_ODD_RADIX / 2 + 1];
    sums[0] = v[0];
    UNROLL for (int k = 1; k <= MAX_ODD_RADIX / 2; k++) {
        if (2 * k < radix) {
            sums[k] = v[k] + v[radix - k];
            differences[k] = v[k] - v[radix - k];
            v[0] += sums[k];
        }
    }
    UNROLL for (int q = 1; q <= MAX_ODD_RADIX / 2; q++) {
        real2 even = sums[0], odd = (real2)0;
        UNROLL for (int k = 1; k <= MAX_ODD_RADIX / 2; k++) {
            if (2 * q < radix && 2 * k < radix) {
                const int turn = q * k % radix;
                const real2 root = roots[(2 * turn < radix ? turn : radix - turn) * root_step];
                even += root.x * sums[k];
                odd += (2 * turn < radix ? root.y : -root.y) * differences[k];
            }
        }
        if (2 * q < radix) {
            v[q] = even - times_minus_i(odd);
            v[radix - q] = even + times_minus_i(odd);
        }
    }
}

/* Swapping the real and imaginary parts before and after makes a forward operation its inverse. */
INLINE void butterfly(Sequences sequences, const int radix, const int length, const bool forward,
                      uint number) {
    const uint gap = (uint)(length / radix), rank = number / (uint)sequences.count, offset = rank % gap;
    __local real2 *values = sequences.values + (rank / gap * (uint)length + offset) * (uint)sequences.pitch +
                            number % (uint)sequences.count;
    const uint step = gap * (uint)sequences.pitch, turn = offset * (uint)(sequences.axis.size / length);
    real2 v[MAX_RADIX < 8 ? 8 : MAX_RADIX];
    UNROLL for (int k = 0; k < MAX_RADIX; k++) {
        if (k < radix) {
            v[k] = forward ? values[k * step] : values[k * step].yx;
            v[k] = !forward && k > 0 && gap > 1 ? times(v[k], sequences.roots[k * turn]) : v[k];
        }
    }
    if (radix == 2)
        dft2(v, v + 1);
    else if (radix == 4)
        dft4(v);
    else if (radix == 8)
        dft8(v);
    else
        dft_odd(v, radix, sequences.roots, sequences.axis.size / radix);
    UNROLL for (int k = 0; k < MAX_RADIX; k++) {
        if (k < radix) {
            v[k] = forward && k > 0 && gap > 1 ? times(v[k], sequences.roots[k * turn]) : v[k];
            values[k * step] = forward ? v[k] : v[k].yx;
        }
    }
}

/* Macros, so that the compiler sees each stage's constants before it unrolls anything. */
#define RUN_STAGE(sequences, size, radices, count, stage, forward)                                           \
    if (((radices) >> (4 * (stage)) & 15) != 0) {                                                            \
        const int radix = (radices) >> (4 * (stage)) & 15;                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        FOR_LOCAL_SHARE(number, (size) / (radix + !radix) * (count))                                         \
        butterfly(sequences, radix, block_length((sequences).axis, stage), forward, (uint)number);           \
    }

/* Unnormalised. It starts and ends with a barrier. */
#define TRANSFORM(values, roots, size, radices, count, pitch, forward)                                       \
    do {                                                                                                     \
        const Sequences sequences = {{size, radices}, count, pitch, values, roots};                          \
        RUN_STAGE(sequences, size, radices, count, (forward) ? 0 : 6, forward)                               \
        RUN_STAGE(sequences, size, radices, count, (forward) ? 1 : 5, forward)                               \
        RUN_STAGE(sequences, size, radices, count, (forward) ? 2 : 4, forward)                               \
        RUN_STAGE(sequences, size, radices, count, 3, forward)                                               \
        RUN_STAGE(sequences, size, radices, count, (forward) ? 4 : 2, forward)                               \
        RUN_STAGE(sequences, size, radices, count, (forward) ? 5 : 1, forward)                               \
        RUN_STAGE(sequences, size, radices, count, (forward) ? 6 : 0, forward)                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
    } while (0)
