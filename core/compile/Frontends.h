#pragma once

#include "compile/Options.h"
#include <stop_token>

/// NVIDIA's compilers, called in this process. They can crash, so only the worker calls them.
namespace fuelscope::compile {

Result<Compiled> compileWithNvrtc(const Source& source, const Options& options);
Result<Compiled> compileWithNvvm(const Source& source, const Options& options);

/// A process of its own, so anyone may call this one.
Result<Compiled> compileWithNvcc(const Source& source, const Options& options, const std::stop_token& stop = {});

} // namespace fuelscope::compile
