// Kernels that never end, and that a meter could easily hang or crash. Each takes 128 zeroed words.
#define KERNEL extern "C" __global__ void

__device__ __noinline__ unsigned branch_twice(unsigned depth, unsigned salt) {
    if (depth == 0) return salt;
    unsigned left = branch_twice(depth - 1, salt + 1);
    return left * branch_twice(depth - 1, left) + depth;
}

KERNEL exponential(unsigned* out) { out[threadIdx.x] = branch_twice(80 + out[0], threadIdx.x); }

// The first warp waits at a barrier for the second, which spins.
KERNEL counted_barrier(volatile unsigned* out) {
    if (threadIdx.x >= 32)
        while (out[0] == 0) asm volatile("{ .reg .b32 t; div.u32 t, 7, 3; div.u32 t, t, 3; div.u32 t, t, 3; }");
    asm volatile("bar.sync 1, 64;");
}

// Once the spinning warp has stopped, the other passes the barrier and follows a pointer that nobody set.
KERNEL fault_after_stop(volatile unsigned* out) {
    __shared__ unsigned* volatile target;
    target = nullptr;
    __syncthreads();
    if (threadIdx.x >= 32) {
        while (out[0] == 0) asm volatile("{ .reg .b32 t; div.u32 t, 7, 3; div.u32 t, t, 3; div.u32 t, t, 3; }");
        target = (unsigned*)out;
    }
    __syncthreads();
    *target = 1;
}

// No thread spends enough to look at the total, but the largest grid would take minutes.
KERNEL many_short_threads(volatile unsigned* out) {
    for (unsigned round = 0; round < 40 + out[0]; ++round) out[1];
}
