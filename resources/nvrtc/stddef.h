#pragma once
typedef decltype((char*)0 - (char*)0) ptrdiff_t;
namespace std {
using ::ptrdiff_t, ::size_t;
using nullptr_t = decltype(nullptr);
}
