#pragma once

#include "meter/Instrument.h"
#include "run/Argument.h"
#include "run/Launch.h"

namespace fuelscope::run {

/// Everything that a device needs for one run, checked as far as it can be without one.
struct RunJob {
    int device = 0;
    Launch launch; ///< With the kernel's exact name.
    std::vector<Argument> arguments;
    std::string plainPtx;
    std::string meteredPtx;
    meter::CounterSymbols symbols;
    meter::Scheme scheme = meter::Scheme::Path;
    std::uint64_t fuelLimit = 0;
    std::vector<std::string> globals; ///< The module's variables, which each launch must find unchanged.
    bool mayRecurse = false;
    bool returnsWholeBuffers = false;
};

/// The kernel that a person means by `name`, or the only one if that is empty.
Result<std::size_t> findKernel(const meter::Analysis& analysis, const std::string& name);

Result<RunJob> prepareRun(const meter::Analysis& analysis, const meter::MeteredPtx& metered, const Launch& launch);

} // namespace fuelscope::run
