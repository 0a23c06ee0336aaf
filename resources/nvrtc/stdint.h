// The 64-bit types are long long, as in CCCL and cuRAND under NVRTC, or they would clash.
#pragma once
#include <stddef.h>
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t, intptr_t, intmax_t;
typedef unsigned char uint8_t, u_int8_t;
typedef unsigned short uint16_t, u_int16_t, ushort;
typedef unsigned int uint32_t, u_int32_t, uint;
typedef unsigned long long uint64_t, u_int64_t, uintptr_t, uintmax_t;
namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intmax_t, ::intptr_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintmax_t, ::uintptr_t;
}
#include <cuda/std/cstdint> // The limits and the macros for constants.
