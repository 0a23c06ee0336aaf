#pragma once

#include "meter/cost/CostModel.h"
#include "meter/probes/Instrument.h"
#include "meter/probes/Occupancy.h"
#include "recorder/Cuda.h"
#include "recorder/Ledger.h"

#include <set>

namespace fuelscope::recorder {

/// Some of a profile's counters, numbered from 0.
struct CounterRange {
    std::uint32_t first = ptx::none;
    std::uint32_t end = 0;
};

/// A module that the program loads, if it has PTX.
struct Image {
    record::Module listed;
    std::set<std::string, std::less<>> kernels = {};
    std::shared_ptr<const ptx::Module> original = {}; ///< Only while launches may be kept.
    /// What the driver gets in its place. It may read this for as long as the module is loaded.
    std::string meteredText = {};
    std::string meteredFile = {}; ///< The same, if the program loads from a file.
    meter::Counters counters = {};
    std::map<std::string, CounterRange, std::less<>> countersOfKernel = {}; ///< Only with a profile.
};

using ImagePointer = std::shared_ptr<const Image>;

/// How a kernel is listed whose module has no PTX.
record::Module machineCodeOnly();

/// Meters what the program loads, and remembers it. Any thread may call.
class Modules {
public:
    Modules(const Cuda& cuda, Ledger& ledger);

    /// `address` is what the program passes to the driver. Null if it has no PTX.
    std::shared_ptr<Image> prepare(const void* address);
    /// Likewise, from a file's content.
    ImagePointer prepareFile(const std::string& bytes);
    /// A cubin that the driver linked from this PTX alone stands for it.
    void noteLinked(const void* cubin, std::string ptx);

    struct Loaded {
        CUlibrary library = nullptr; ///< One of these two is set.
        CUmodule module = nullptr;
        ImagePointer image = {};
    };

    void add(Loaded loaded);
    /// `handle` is a library or a module.
    void remove(const void* handle);

    /// Those with a kernel of this name; without a name, all that are metered. The newest come first.
    std::vector<Loaded> candidatesFor(std::string_view kernel) const;

private:
    Result<Image> meter(std::string ptx, const void* address) const;
    Result<meter::RegisterCaps> capsFor(const Image& image, const meter::Analysis& analysis,
                                        meter::ProbeOptions options, const void* address) const;

    const Cuda& m_cuda;
    Ledger& m_ledger;
    meter::CostModel m_costs;
    mutable std::mutex m_mutex;
    std::vector<Loaded> m_loaded;
    std::map<std::string, std::string> m_linked; ///< PTX, by its cubin's SHA-256.
};

} // namespace fuelscope::recorder
