#pragma once

#include "compile/Options.h"

/// NVIDIA's compilers, called in this process. They can crash, so only the worker calls them.
namespace fuelscope::compile {

Result<Compiled> compileWithNvrtc(const Source& source, const Options& options);
Result<Compiled> compileWithNvvm(const Source& source, const Options& options);

} // namespace fuelscope::compile
