// Newton's method for a square root, with a bug: it waits for an exact result, which most inputs never give.
// The fuel limit ends the run.

extern "C" __global__ void endless(float* roots) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    float square = index + 1;
    float root = square;
    while (root * root != square)
        root = (root + square / root) / 2;
    roots[index] = root;
}
