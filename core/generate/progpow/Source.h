#pragma once

#include "generate/progpow/Program.h"

#include <string>

namespace fuelscope::generate::progpow {

/// The search keeps the hashes of this many nonces, evenly spread, and this many nonces that pass.
inline constexpr unsigned sampleCount = 8;
inline constexpr unsigned foundCapacity = 1024;

/// The dataset kernel and the search kernel.
std::string writeSource(const Setup& setup, bool openCl, std::uint64_t unroll, std::uint64_t blockSize);

} // namespace fuelscope::generate::progpow
