#pragma once

#include "recorder/Ring.h"

#include <thread>
#include <unordered_map>

namespace fuelscope::recorder {

/// A kernel as one context has it.
struct Target {
    std::string name;
    std::uint32_t number = 0; ///< In the journal.
    CUmodule module = nullptr;
    ImagePointer image = {};     ///< Null unless it is metered.
    collector::Order order = {}; ///< For any kernel of the module, as a graph's node can be given another.
    collector::Order ownOrder = {};
};

using TargetPointer = std::shared_ptr<const Target>;

/// The recorder's state in one of the program's contexts, which must be current for every call.
///
/// A module has one set of counters, so metered launches form a chain: each waits for the collector of the one before,
/// on whichever stream that was.
class Channel {
public:
    Channel(const Cuda& cuda, Ledger& ledger, const Modules& modules, Ring& ring);

    /// `function` may also be a library's kernel. Null if it is neither.
    TargetPointer find(CUfunction function);
    /// One under this name for each metered module, for work of which nothing more is known.
    std::vector<TargetPointer> everyModuleAs(const std::string& name);
    /// For when a module is unloaded, since its handles will be used again.
    void forgetTargets();

    /// Before and after metered work is put on a stream.
    void joinChain(CUstream stream);
    void extendChain(CUstream stream);
    /// For when a stream is destroyed, since its handle will be used again.
    void forgetStream() { m_lastStream.reset(); }
    /// False if the context has failed.
    bool collect(const Target& target, CUstream stream);
    /// Null until a metered kernel has been found.
    CUfunction collector() const { return m_collector; }

    /// The call that made the last so many metered launches has failed.
    void withdraw(std::size_t launches);
    /// Waits for all that is expected, and passes it on.
    void finish();
    /// Between the host and the device, either way, and without waiting for the program's streams.
    Result<void> copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes);

    Ring& ring() const { return m_ring; }

private:
    Result<void> open();
    CUmodule moduleOf(const Modules::Loaded& loaded) const;
    TargetPointer announce(std::string name, CUmodule module, const ImagePointer& image);
    Result<collector::Order> bind(CUmodule module, const meter::Counters& counters);

    const Cuda& m_cuda;
    Ledger& m_ledger;
    const Modules& m_modules;
    Ring& m_ring;
    std::unordered_map<CUfunction, TargetPointer> m_targets;
    std::map<CUmodule, collector::Order> m_orders;

    // From the first metered kernel on:
    CUfunction m_collector = nullptr;
    bool m_collectsEarly = false;
    CUdeviceptr m_ringAddress = 0;
    CUstream m_ownStream = nullptr;
    CUevent m_chainEnd = nullptr;
    /// Where the chain ends, if that stream is known to be the same one still.
    std::optional<std::pair<CUstream, std::thread::id>> m_lastStream;
};

} // namespace fuelscope::recorder
