#pragma once

#include "generate/mq/System.h"

namespace fuelscope::generate::mq {

struct Shape {
    unsigned searched = 0; ///< The low variables, which each thread runs through. Its number gives the rest.
    unsigned unroll = 0;
    unsigned literalCoefficients = 0;
    unsigned wordBits = 32;
    std::uint64_t capacity = 0;
};

std::string writeSource(const System& system, const Shape& shape);

} // namespace fuelscope::generate::mq
