// The kernels of the overhead benchmark. overhead.tsv gives their launches.
#include <stdint.h>

#define KERNEL extern "C" __global__ void

__device__ inline unsigned globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL saxpy(float* y, const float* x, float a, unsigned n) {
    unsigned i = globalId();
    if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL stencil(float* out, const float* in, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

KERNEL escape_time(unsigned* out, int width, int height, int limit) {
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    if (px >= width || py >= height) return;
    float cx = 3.0f * px / width - 2.0f, cy = 2.0f * py / height - 1.0f, x = 0, y = 0;
    int steps = 0;
    while (steps < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        ++steps;
    }
    out[py * width + px] = steps;
}

KERNEL collatz(unsigned* out, unsigned n) {
    unsigned i = globalId();
    if (i >= n) return;
    uint64_t value = i + 1;
    unsigned steps = 0;
    for (; value != 1; ++steps) value = value & 1 ? 3 * value + 1 : value >> 1;
    out[i] = steps;
}

KERNEL binary_search(unsigned* out, const unsigned* sorted, const unsigned* keys, unsigned size, unsigned n) {
    unsigned i = globalId();
    if (i >= n) return;
    unsigned key = keys[i] % size, low = 0, high = size;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    out[i] = low;
}

KERNEL bitonic_sort(unsigned* data) {
    __shared__ unsigned tile[1024];
    unsigned t = threadIdx.x;
    tile[t] = data[globalId()];
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run *= 2)
        for (unsigned step = run / 2; step > 0; step /= 2) {
            unsigned partner = t ^ step;
            if (partner > t) {
                unsigned a = tile[t], b = tile[partner];
                if ((a > b) == ((t & run) == 0)) {
                    tile[t] = b;
                    tile[partner] = a;
                }
            }
            __syncthreads();
        }
    data[globalId()] = tile[t];
}

KERNEL tiled_product(float* c, const float* a, const float* b, int n) {
    constexpr int side = 16;
    __shared__ float left[side][side], right[side][side];
    int tx = threadIdx.x, ty = threadIdx.y, column = blockIdx.x * side + tx, row = blockIdx.y * side + ty;
    float sum = 0;
    for (int base = 0; base < n; base += side) {
        left[ty][tx] = a[row * n + base + tx];
        right[ty][tx] = b[(base + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < side; ++k) sum += left[ty][k] * right[k][tx];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL reduction(unsigned* sums, const unsigned* in, unsigned n) {
    __shared__ unsigned partial[256];
    unsigned t = threadIdx.x, i = globalId();
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half) partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}

KERNEL histogram(unsigned* bins, const unsigned char* bytes, unsigned n) {
    __shared__ unsigned local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = globalId(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

// Rows hold 1 to 32 entries, near the diagonal.
KERNEL sparse_product(float* y, const unsigned* lengths, const unsigned* columns, const float* values, const float* x,
                      unsigned rows) {
    unsigned row = globalId();
    if (row >= rows) return;
    float sum = 0;
    for (unsigned k = row * 32, end = k + lengths[row] % 32 + 1; k < end; ++k)
        sum += values[k] * x[(row + columns[k] % 4096) & (rows - 1)];
    y[row] = sum;
}

KERNEL n_body(float4* pull, const float4* bodies, int n) {
    float4 self = bodies[globalId()], sum = {};
    for (int j = 0; j < n; ++j) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f), weight = other.w * inverse * inverse * inverse;
        sum.x += dx * weight;
        sum.y += dy * weight;
        sum.z += dz * weight;
    }
    pull[globalId()] = sum;
}

KERNEL xtea(uint2* blocks, const unsigned* key, int rounds) {
    uint2 v = blocks[globalId()];
    for (unsigned round = 0, sum = 0; round < rounds; ++round) {
        v.x += (((v.y << 4) ^ (v.y >> 5)) + v.y) ^ (sum + key[sum & 3]);
        sum += 0x9e3779b9;
        v.y += (((v.x << 4) ^ (v.x >> 5)) + v.x) ^ (sum + key[(sum >> 11) & 3]);
    }
    blocks[globalId()] = v;
}

KERNEL binary_gcd(unsigned* out, const unsigned* left, const unsigned* right) {
    unsigned a = left[globalId()] | 1, b = right[globalId()] | 1;
    while (a != b) {
        if (a > b) a = (a - b) >> (__ffs(a - b) - 1);
        else b = (b - a) >> (__ffs(b - a) - 1);
    }
    out[globalId()] = a;
}

KERNEL prefix_sum(unsigned* data) {
    __shared__ unsigned tile[256];
    unsigned t = threadIdx.x;
    tile[t] = data[globalId()];
    __syncthreads();
    for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
        unsigned earlier = t >= distance ? tile[t - distance] : 0;
        __syncthreads();
        tile[t] += earlier;
        __syncthreads();
    }
    data[globalId()] = tile[t];
}

KERNEL warp_dot(unsigned* total, const unsigned* a, const unsigned* b, unsigned n) {
    unsigned sum = 0;
    for (unsigned i = globalId(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

KERNEL relu(float* out, const float* in, unsigned n) {
    unsigned i = globalId();
    if (i < n) out[i] = fmaxf(in[i], 0.0f);
}
