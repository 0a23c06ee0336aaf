// 32,768 multiply-adds a thread, in eight independent chains.
extern "C" __global__ void multiplies(unsigned* out) {
    unsigned chains[8];
    const unsigned factor = out[threadIdx.x];
    for (unsigned i = 0; i < 8; ++i)
        chains[i] = threadIdx.x + i;
#pragma unroll 32
    for (unsigned round = 0; round < 4096; ++round)
        for (unsigned& chain : chains)
            asm volatile("mad.lo.u32 %0, %0, %1, %1;" : "+r"(chain) : "r"(factor));
    unsigned all = 0;
    for (unsigned chain : chains)
        all ^= chain;
    out[1024 + threadIdx.x] = all;
}

// Each thread reads 16 bytes and writes them elsewhere.
extern "C" __global__ void copy(const uint4* from, uint4* to) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    to[index] = from[index];
}

// Integer code without divergence, for the CPU replay.
extern "C" __global__ void converged(unsigned* out) {
    unsigned a = blockIdx.x * blockDim.x + threadIdx.x, b = 1, sum = 0;
    for (unsigned round = 0; round < 2000; ++round) {
        a += ((b << 4 ^ b >> 5) + b) ^ (sum + out[sum & 3]);
        sum += 0x9e3779b9;
        b += min(a * a, b) ^ (a >> 11);
    }
    out[4 + blockIdx.x * blockDim.x + threadIdx.x] = a ^ b;
}
