// Each kernel takes 128 zeroed words and runs as one block of 128 threads.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

#define KERNEL extern "C" __global__ void

struct Shape {
    __device__ virtual unsigned area(unsigned side) const { return side * side; }
};
struct Triangle : Shape {
    __device__ unsigned area(unsigned side) const override {
        unsigned sum = 0;
        while (side > 0) sum += side--;
        return sum;
    }
};
__device__ __noinline__ unsigned measure(const Shape* shape, unsigned side) { return shape->area(side); }

KERNEL virtual_calls(unsigned* out) {
    Shape square;
    Triangle triangle;
    out[threadIdx.x] = measure(threadIdx.x % 3 ? &square : &triangle, threadIdx.x);
}

__device__ unsigned ackermann(unsigned m, unsigned n) {
    return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
}

KERNEL recursion(unsigned* out) { out[threadIdx.x] = ackermann(threadIdx.x % 3 + 1, threadIdx.x % 4); }

KERNEL jump_table(unsigned* out) {
    unsigned value = threadIdx.x;
    for (int step = 0; step < 20 + threadIdx.x % 5; ++step) {
        switch (value % 7) {
        case 0: value += out[threadIdx.x] + 5; break;
        case 1: value = __brev(value); break;
        case 2: value = value * value + 1; break;
        case 3: value = __popc(value) * 77; break;
        case 4: value /= step + 1; break;
        case 5: value ^= value >> 7; break;
        default: out[threadIdx.x] = value++;
        }
    }
    out[threadIdx.x] = value;
}

// The loop is long enough for the meter to leave it several times, with lanes that have spent different amounts.
KERNEL tensor_cores(unsigned* out) {
    using namespace nvcuda::wmma;
    __shared__ alignas(32) half tile[256];
    __shared__ alignas(32) float sums[4][256];
    tile[threadIdx.x] = tile[threadIdx.x + 128] = threadIdx.x % 3;
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
#pragma unroll 1
    for (int round = 0; round < 3000; ++round) {
        if ((round + threadIdx.x) % 5 == 0) out[threadIdx.x] += round / (threadIdx.x + 1);
        load_matrix_sync(a, tile, 16);
        load_matrix_sync(b, tile, 16);
        mma_sync(c, a, b, c);
    }
    store_matrix_sync(sums[threadIdx.x / 32], c, 16, mem_row_major);
    __syncthreads();
    out[threadIdx.x] += sums[threadIdx.x / 32][threadIdx.x];
}

KERNEL early_return_before_barriers(unsigned* out) {
    __shared__ unsigned ring[40];
    unsigned value = threadIdx.x;
    if (threadIdx.x >= 40) return;
    for (int round = 0; round < 2000; ++round) {
        if (value % 3 == 0) value = value / (round + 1) + 7;
        ring[threadIdx.x] = value + __shfl_xor_sync(~0u, value, 1);
        __syncthreads();
        value = ring[(threadIdx.x + 1) % 40];
        __syncthreads();
    }
    out[threadIdx.x] = value;
}

KERNEL library_calls(unsigned* out) {
    auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    out[threadIdx.x] = tile.shfl(unsigned(1000 * std::fabs(std::sin(1e15 * threadIdx.x))), 3);
    if (threadIdx.x == 5) printf("thread %u of %d\n", threadIdx.x, 128);
}
