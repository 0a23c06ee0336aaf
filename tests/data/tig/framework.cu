#include <cuda_runtime.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

__device__ u_int64_t gbl_SIGNATURE, gbl_FUELUSAGE, gbl_ERRORSTAT;

extern "C" __global__ void initialize_kernel(u_int64_t start) {
    gbl_SIGNATURE = start;
    gbl_FUELUSAGE = gbl_ERRORSTAT = 0;
}

extern "C" __global__ void finalize_kernel(u_int64_t* fuel, u_int64_t* signature, u_int64_t* error) {
    *fuel = gbl_FUELUSAGE += *fuel;
    *signature = gbl_SIGNATURE ^= *signature;
    *error = gbl_ERRORSTAT;
}
