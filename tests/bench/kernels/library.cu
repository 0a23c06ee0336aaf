// Times ten of CUB's algorithms on 2^26 random numbers, and prints a name and milliseconds on each line.
#include <cub/cub.cuh>
#include <thrust/device_vector.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int count = 1 << 26;
constexpr int segments = count / 1024;

__global__ void fill(unsigned* numbers, unsigned* runs, int* offsets) {
    const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned mixed = (at ^ at >> 15) * 0x2c1b3c6dU;
    numbers[at] = (mixed ^ mixed >> 12) * 0x297a2d39U;
    runs[at] = (at + numbers[at] % 2) / 16;
    if (at <= segments)
        offsets[at] = at * 1024;
}

struct IsSmall {
    __device__ bool operator()(unsigned number) const { return number < 1U << 31; }
};

template <class T> T* raw(thrust::device_vector<T>& vector) { return vector.data().get(); }

template <class Algorithm> void measure(const char* name, Algorithm run) {
    std::size_t bytes = 0;
    run(nullptr, bytes);
    thrust::device_vector<char> room(bytes + 1);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    float times[9];
    for (float& time : times) {
        // The first keeps the GPU busy while the second is queued.
        run(raw(room), bytes);
        cudaEventRecord(start);
        run(raw(room), bytes);
        cudaEventRecord(end);
        if (cudaEventSynchronize(end) != cudaSuccess)
            std::exit(1);
        cudaEventElapsedTime(&time, start, end);
    }
    std::sort(times, times + 9);
    std::printf("%s\t%f\n", name, times[4]);
}

#define MEASURE(algorithm, ...) \
    measure(#algorithm, [&](void* room, std::size_t& bytes) { cub::Device##algorithm(room, bytes, __VA_ARGS__); })

int main() {
    thrust::device_vector<unsigned> numberRoom(count), runRoom(count), outRoom(count), moreRoom(count);
    thrust::device_vector<int> offsetRoom(segments + 1), foundRoom(256);
    unsigned *numbers = raw(numberRoom), *runs = raw(runRoom), *out = raw(outRoom), *more = raw(moreRoom);
    int *offsets = raw(offsetRoom), *found = raw(foundRoom);
    fill<<<count / 256, 256>>>(numbers, runs, offsets);

    MEASURE(RadixSort::SortKeys, numbers, out, count);
    MEASURE(RadixSort::SortPairs, numbers, out, runs, more, count);
    MEASURE(MergeSort::SortKeysCopy, numbers, out, count, cuda::std::less<>());
    MEASURE(SegmentedRadixSort::SortKeys, numbers, out, count, segments, offsets, offsets + 1);
    MEASURE(Scan::InclusiveSum, numbers, out, count);
    MEASURE(Reduce::Sum, numbers, out, count);
    MEASURE(Reduce::ReduceByKey, runs, out, numbers, more, found, cuda::std::plus<>(), count);
    MEASURE(Select::If, numbers, out, found, count, IsSmall());
    MEASURE(Partition::If, numbers, out, found, count, IsSmall());
    MEASURE(Histogram::HistogramEven, reinterpret_cast<unsigned char*>(numbers), found, 257, 0, 256, 4 * count);
}
