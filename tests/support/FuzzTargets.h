#pragma once

#include <map>
#include <string>

namespace fuelscope::test {

/// Each feeds bytes to one of our parsers, and to what follows it. It may refuse them, but must not crash. It gives
/// the error, and throws if a promise is broken.
using FuzzTarget = std::string (*)(const std::string& bytes);
const std::map<std::string, FuzzTarget>& fuzzTargets();

} // namespace fuelscope::test
