/* Unit Gaussians, by Box and Muller's transform. */

INLINE float2 gaussian_pair(unsigned radial, unsigned angular) {
    const float radius = sqrt(-2 * log(((float)radial + 0.5F) * 0x1p-32F));
    const float half_turns = (float)as_int(angular) * 0x1p-31F;
    return radius * (float2)(cospi(half_turns), sinpi(half_turns));
}

/* After a halt the buffer keeps the numbers that the replay needs. */
KERNEL(GROUP_SIZE)
draw_gaussians(GaussianRange range, __global float4 *restrict gaussians, __global StateBlock *state) {
    const Offset i = get_global_id(0);
    if (i >= range.count || is_halted(state))
        return;
    const RandomBits bits = philox(range.key, range.stream, range.first + i);
    gaussians[i] =
        (float4)(gaussian_pair(bits.words[0], bits.words[1]), gaussian_pair(bits.words[2], bits.words[3]));
}
