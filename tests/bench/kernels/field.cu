// The field generator's chain of products, as one would write it in plain CUDA C++: coarsely integrated operand
// scanning. LIMB, WIDE, LIMBS, MODULUS, INVERSE and PRODUCTS are macros.

__device__ __forceinline__ void multiply(LIMB* a, const LIMB* b) {
    constexpr LIMB modulus[LIMBS] = MODULUS;
    constexpr int bits = 8 * sizeof(LIMB);
    LIMB total[LIMBS + 1] = {};
#pragma unroll
    for (int i = 0; i < LIMBS; ++i) {
        WIDE sum = 0;
#pragma unroll
        for (int j = 0; j < LIMBS; ++j)
            total[j] = sum = WIDE(a[j]) * b[i] + total[j] + (sum >> bits);
        const WIDE top = total[LIMBS] + (sum >> bits);
        const LIMB factor = total[0] * INVERSE;
        sum = WIDE(factor) * modulus[0] + total[0];
#pragma unroll
        for (int j = 1; j < LIMBS; ++j)
            total[j - 1] = sum = WIDE(factor) * modulus[j] + total[j] + (sum >> bits);
        total[LIMBS - 1] = sum = top + (sum >> bits);
        total[LIMBS] = modulus[LIMBS - 1] >> (bits - 1) ? sum >> bits : 0;
    }
    LIMB less[LIMBS], borrow = 0;
#pragma unroll
    for (int j = 0; j < LIMBS; ++j) {
        const WIDE difference = WIDE(total[j]) - modulus[j] - borrow;
        less[j] = difference;
        borrow = difference >> bits & 1;
    }
#pragma unroll
    for (int j = 0; j < LIMBS; ++j)
        a[j] = borrow > total[LIMBS] ? total[j] : less[j];
}

// It has the generated kernel's name and parameters, so that it can run on the same inputs.
extern "C" __global__ void field_operations(const LIMB* as, const LIMB* bs, LIMB*, LIMB*, LIMB*, LIMB* chains, unsigned count) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    LIMB a[LIMBS], b[LIMBS];
    for (int j = 0; j < LIMBS; ++j)
        a[j] = as[index * LIMBS + j], b[j] = bs[index * LIMBS + j];
#pragma unroll 1
    for (int product = 0; product < PRODUCTS; ++product)
        multiply(a, b);
    for (int j = 0; j < LIMBS; ++j)
        chains[index * LIMBS + j] = a[j];
}
