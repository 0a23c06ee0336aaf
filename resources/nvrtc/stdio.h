// NVRTC declares printf itself. On a host, this header also brings in types such as uint.
#pragma once
#include <stdint.h>
namespace std {
using ::printf;
}
