// It needs nearly all of the 64 registers that a block of 1,024 threads leaves to each.
extern "C" __global__ void crowded(unsigned* out, unsigned rounds) {
    unsigned state[WORDS];
    for (int i = 0; i < WORDS; ++i) state[i] = out[threadIdx.x] + i * threadIdx.x;
#pragma unroll 1
    for (unsigned round = 0; round < rounds; ++round)
        for (int i = 0; i < WORDS; ++i) state[i] = state[i] * state[(i + 1) % WORDS] + round;
    unsigned sum = 0;
    for (int i = 0; i < WORDS; ++i) sum = sum * 31 + state[i];
    out[threadIdx.x] = sum;
}
