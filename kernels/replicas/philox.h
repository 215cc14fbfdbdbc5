/* Philox4x32-10, a generator without a state, for the CPU and the kernels. It is from Salmon, Moraes, Dror
 * and Shaw, "Parallel random numbers: as easy as 1, 2, 3", SC11. */
#ifndef CLUSTERPAIR_PHILOX_H
#define CLUSTERPAIR_PHILOX_H

typedef struct {
    unsigned words[4];
} RandomBits;

/* The counter's low half is the index, and its high half the stream. */
INLINE RandomBits philox(Offset key, Offset stream, Offset index) {
    unsigned a = (unsigned)index, b = (unsigned)(index >> 32), c = (unsigned)stream,
             d = (unsigned)(stream >> 32);
    unsigned low_key = (unsigned)key, high_key = (unsigned)(key >> 32);
    for (int turn = 0; turn < 10; turn++) {
        const Offset first = (Offset)0xD2511F53U * a, second = (Offset)0xCD9E8D57U * c;
        a = (unsigned)(second >> 32) ^ b ^ low_key;
        b = (unsigned)second;
        c = (unsigned)(first >> 32) ^ d ^ high_key;
        d = (unsigned)first;
        low_key += 0x9E3779B9U;
        high_key += 0xBB67AE85U;
    }
    const RandomBits bits = {{a, b, c, d}};
    return bits;
}

/* The scalars of gaussians.cl. */
typedef struct {
    Offset key, stream, first, count;
} GaussianRange;

#endif
