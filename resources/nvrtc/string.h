#pragma once
#include <stddef.h>
namespace std {
using ::memcpy, ::memset;
}
