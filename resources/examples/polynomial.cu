// Each thread evaluates a polynomial at its own point, by Horner's rule. Sweep UNROLL in the Tune tab.
#ifndef UNROLL
#define UNROLL 1
#endif

extern "C" __global__ void polynomial(float* values, const float* coefficients, unsigned degree) {
    const unsigned self = blockIdx.x * blockDim.x + threadIdx.x;
    const float x = values[self];
    float sum = 0;
    constexpr int copies = UNROLL;
#pragma unroll copies
    for (unsigned power = 0; power <= degree; ++power)
        sum = fmaf(sum, x, coefficients[power]);
    values[self] = sum;
}
