#pragma once

#include "meter/analysis/Analysis.h"
#include "meter/probes/Counters.h"
#include "meter/probes/Splicer.h"

#include <map>

namespace fuelscope::meter {

/// Goes up whenever the same input and options give other bytes. The golden files in tests/data/probes pin it.
inline constexpr unsigned probeVersion = 3;

struct ProbeOptions {
    /// Without one, a TIG module gets TIG's placeholder, and any other runs unlimited.
    std::optional<std::uint64_t> fuelLimit = {};
    /// Also counts each block's executions.
    bool profile = false;
    /// A `.maxnreg` to give each of these kernels.
    std::map<std::string, unsigned> registerCaps = {};
    /// Without them, it takes names that appear nowhere in the text, comments included.
    std::optional<Names> names = {};
};

struct MeteredPtx {
    std::string text;
    std::vector<Insertion> insertions;
    Names names;
    std::uint64_t fuelLimit = 0;
    Counters counters = {};
};

/// The counters of today's probes. In a profiling build, `profiled` marks each function that is not skipped.
Counters countersOf(const ptx::Module& module, const Names& names, Scheme scheme, std::uint64_t limit,
                    const std::vector<bool>& profiled = {});

/// Metered PTX in which these kernels take at most so many registers. Unlike the driver's option, this also overrides a
/// kernel's own `.maxnreg`.
Result<std::string> withRegisterCaps(std::string metered, const std::map<std::string, unsigned>& caps);

/// Inserts the probes. The same analysis and options give the same bytes.
/// With a sink, the text goes there in pieces, and the result has neither text nor insertions.
Result<MeteredPtx> instrument(const Analysis& analysis, const ProbeOptions& options = {}, TextSink sink = {});

} // namespace fuelscope::meter
