#pragma once

#include "run/Element.h"

namespace fuelscope::run {

/// The elements of a NumPy .npy file, which must be of this type, little-endian and in C order.
Result<std::string> readNpy(const std::string& path, ElementType type);

} // namespace fuelscope::run
