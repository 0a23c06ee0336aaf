// Each kernel runs as 4 blocks of 96 threads, with a word of dynamic shared memory for each thread.
// It checks its own results, and writes 1 for each thread that got what it should.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_scan.cuh>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cstdio>

#define KERNEL(name) extern "C" __global__ void name(unsigned* out)
#define SELF (blockIdx.x * blockDim.x + threadIdx.x)

__device__ int lock, protected_count, arrivals;

KERNEL(spin_lock) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    const int before = *(volatile int*)&protected_count;
    *(volatile int*)&protected_count = before + 1;
    __threadfence();
    atomicExch(&lock, 0);
    out[SELF] = atomicAdd(&arrivals, 1) != 383 || *(volatile int*)&protected_count == 384;
}

__device__ volatile unsigned handed_on;

KERNEL(blocks_in_a_chain) {
    if (threadIdx.x == 0) {
        while (handed_on != blockIdx.x) {}
        handed_on = blockIdx.x + 1;
    }
    __syncthreads();
    out[SELF] = handed_on > blockIdx.x;
}

struct Pair {
    double weight;
    short parts[5];
};
__constant__ Pair pairs[2] = {{0.5, {1, 2, 3, 4, 5}}, {-2, {6, 7, 8, 9, -10}}};
__device__ int five = 5;
__device__ int* pointer_to_five = &five;

__device__ __noinline__ Pair scaled(Pair pair, const int* factor) {
    pair.weight *= *factor * pair.parts[threadIdx.x % 5];
    return pair;
}

KERNEL(state_spaces) {
    extern __shared__ int dynamic[];
    __shared__ int fixed[96];
    int local[3] = {5, 5, 5};
    dynamic[threadIdx.x] = fixed[threadIdx.x] = 5;
    const int* places[] = {dynamic + threadIdx.x, fixed + threadIdx.x, local + threadIdx.x % 3, pointer_to_five};
    const int* place = places[threadIdx.x % 4];
    const int part = threadIdx.x % 5 == 4 ? -10 : int(threadIdx.x % 5) + 6;
    out[SELF] = scaled(pairs[1], place).weight == -10 * part && __isShared(place) == (threadIdx.x % 4 < 2);
}

KERNEL(groups_and_scans) {
    namespace cg = cooperative_groups;
    const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    unsigned before, sum = 28;
    if (tile.meta_group_rank() % 3 != 0)
        sum = cg::reduce(tile, tile.thread_rank(), cg::plus<unsigned>());
    __shared__ cub::BlockScan<unsigned, 96>::TempStorage storage;
    cub::BlockScan<unsigned, 96>(storage).ExclusiveSum(threadIdx.x, before);
    out[SELF] = sum == 28 && before == threadIdx.x * (threadIdx.x - 1) / 2 && __syncthreads_count(threadIdx.x % 3) == 64;
}

KERNEL(library_maths) {
    const double x = 0.01 * (SELF + 1);
    const float y = x;
    const half2 pair = __hfma2(__floats2half2_rn(threadIdx.x, 1), __float2half2_rn(2), __float2half2_rn(1));
    out[SELF] = fabs(pow(sin(x), 2) + pow(cos(x), 2) - 1) < 1e-14 && fabs(log(exp(x)) - x) < 1e-14 &&
                fabsf(tanf(atanf(y)) - y) < 1e-5f && fabs(rsqrt(x * x) * x - 1) < 1e-14 &&
                __low2float(pair) == 2 * threadIdx.x + 1 && __high2float(pair) == 3;
}

KERNEL(packed_bytes) {
    const unsigned bytes = threadIdx.x * 0x01000001;
    out[SELF] = __vsadu4(bytes, 0x64020364) == 2 * (100 - threadIdx.x) + 5;
}

struct Link {
    Link* next;
    unsigned value;
};

KERNEL(allocates) {
    Link* list = nullptr;
    for (unsigned value = 1; value <= 8; ++value)
        list = new Link{list, value * SELF};
    unsigned sum = 0;
    while (Link* const first = list) {
        sum += first->value;
        list = first->next;
        delete first;
    }
    out[SELF] = sum == 36 * SELF && malloc(1ull << 40) == nullptr;
}

__device__ uint2 seven_and_nine = {7, 9};

KERNEL(copies_asynchronously) {
    __shared__ uint2 whole[96], halved[96];
    halved[threadIdx.x] = {1, 1};
    __pipeline_memcpy_async(&whole[threadIdx.x], &seven_and_nine, 8);
    __pipeline_memcpy_async(&halved[threadIdx.x], &seven_and_nine, 8, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[SELF] = whole[threadIdx.x].y == 9 && halved[threadIdx.x].x == 7 && halved[threadIdx.x].y == 0;
}

KERNEL(prints) {
    if (SELF == 100)
        printf("%d|%5x|%.2f|%lld|%c|%-6s|100%%\n", -7, 0xab, 2.5, 1LL << 40, 'x', "text");
    out[SELF] = 1;
}
