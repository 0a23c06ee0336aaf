#pragma once
#include <stdint.h>
namespace std {
using ::abs, ::free, ::labs, ::llabs, ::malloc;
}
