namespace {
__device__ __noinline__ uint hidden_score(uint value) { return value * value % 1009; }
}
template <int scale> __device__ __noinline__ uint scaled(uint value) { return hidden_score(value) * scale; }
template <typename Work> __device__ __noinline__ uint apply(Work work, uint value) { return work(value); }

extern "C" __global__ void make_instance(uint* values) { values[threadIdx.x] = hidden_score(threadIdx.x); }
