#pragma once

#include "project/Project.h"

namespace fuelscope::tune {

/// One thing that a sweep varies: a generator's parameter, the block size, or else a macro.
struct Axis {
    std::string name;
    std::vector<std::string> values;
    bool operator==(const Axis&) const = default;
};

/// Reads `NAME=1..10`, `NAME=a,b,c`, or a list that has ranges in it.
Result<Axis> parseAxis(std::string_view text);

/// One value of each axis.
using Configuration = std::vector<std::string>;

/// Every combination, with the last axis running fastest. Refuses an axis that cannot apply, and too many.
Result<std::vector<Configuration>> combine(const project::Project& project, const std::vector<Axis>& axes);

/// Another block size keeps the number of threads, rounded up to whole blocks.
Result<project::Project> configure(project::Project project, const std::vector<Axis>& axes,
                                   const Configuration& values);

/// "unroll=3 word=64"
std::string describe(const std::vector<Axis>& axes, const Configuration& values);

} // namespace fuelscope::tune
