#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fuelscope::generate::field {

/// The IR of `@add`, `@subtract` and `@multiply`, which take and give a `%number` below the odd modulus.
/// The product is Montgomery's, with R = 2^(bits of all limbs). The lowest limb comes first.
std::string writeArithmetic(const std::vector<std::uint64_t>& modulus, unsigned limbBits);

} // namespace fuelscope::generate::field
