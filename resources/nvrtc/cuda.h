// The real one declares the driver's host functions, which NVRTC refuses.
#pragma once
#include <stdlib.h>
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
