// Each block sorts its own 256 keys in shared memory, with a barrier after every pass.

constexpr unsigned keysPerBlock = 256;

__device__ __noinline__ void order(unsigned* a, unsigned* b, bool ascending) {
    if ((*a > *b) == ascending) {
        unsigned first = *a;
        *a = *b;
        *b = first;
    }
}

extern "C" __global__ void bitonic(unsigned* keys) {
    __shared__ unsigned tile[keysPerBlock];
    unsigned self = threadIdx.x;
    tile[self] = keys[blockIdx.x * keysPerBlock + self];
    __syncthreads();

    for (unsigned run = 2; run <= blockDim.x; run *= 2) {
        for (unsigned stride = run / 2; stride > 0; stride /= 2) {
            unsigned partner = self ^ stride;
            if (partner > self)
                order(&tile[self], &tile[partner], (self & run) == 0);
            __syncthreads();
        }
    }
    keys[blockIdx.x * keysPerBlock + self] = tile[self];
}
