static __device__ __noinline__ uint scaled(uint value, uint by) { return value * by + threadIdx.x; }

extern "C" __global__ void solve(uint* values, uint rounds) {
    uint value = values[threadIdx.x];
    for (uint round = 0; round != rounds + threadIdx.x % 3; ++round)
        value = scaled<3>(value) + scaled(value, round);
    values[threadIdx.x] = apply([](uint last) { return last ^ last >> 3; }, value);
}
