#include "recorder/Channel.h"

namespace fuelscope::recorder {
namespace {

/// Numbers the kernels of this process's journal. Callers hold the recorder's lock.
std::uint32_t kernelsAnnounced = 0;

/// The per-thread stream is another one in each thread.
std::pair<CUstream, std::thread::id> identityOf(CUstream stream) {
    return {stream, stream == CU_STREAM_PER_THREAD ? std::this_thread::get_id() : std::thread::id()};
}

} // namespace

Channel::Channel(const Cuda& cuda, Ledger& ledger, const Modules& modules, Ring& ring)
    : m_cuda(cuda), m_ledger(ledger), m_modules(modules), m_ring(ring) {}

Result<void> Channel::open() {
    if (m_collector != nullptr)
        return {};
    const std::span<char> ring = m_ring.memory();
    FS_TRY(m_cuda.check(m_cuda.cuMemHostRegister(ring.data(), ring.size(), CU_MEMHOSTREGISTER_DEVICEMAP),
                        "share memory with the GPU"));
    FS_TRY(m_cuda.check(m_cuda.cuMemHostGetDevicePointer(&m_ringAddress, ring.data(), 0), "share memory with the GPU"));
    FS_TRY(m_cuda.check(m_cuda.cuStreamCreate(&m_ownStream, CU_STREAM_NON_BLOCKING), "create a stream"));
    FS_TRY(m_cuda.check(m_cuda.cuEventCreate(&m_chainEnd, CU_EVENT_DISABLE_TIMING), "create an event"));
    CUdevice device = 0;
    int major = 0;
    m_cuda.cuCtxGetDevice(&device);
    m_cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    m_collectsEarly = major >= 9;
    CUmodule module = nullptr;
    FS_TRY(m_cuda.check(m_cuda.cuModuleLoadData(&module, collector::ptx(m_collectsEarly).c_str()),
                        "load the recorder's kernel"));
    return m_cuda.check(m_cuda.cuModuleGetFunction(&m_collector, module, collector::name),
                        "load the recorder's kernel");
}

Result<void> Channel::copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
    FS_TRY(m_cuda.check(m_cuda.cuMemcpyAsync(to, from, bytes, m_ownStream), "copy memory"));
    return m_cuda.check(m_cuda.cuStreamSynchronize(m_ownStream), "copy memory");
}

Result<collector::Order> Channel::bind(CUmodule module, const meter::Counters& counters) {
    if (const auto known = m_orders.find(module); known != m_orders.end())
        return known->second;
    FS_TRY(open());
    const auto addressOf = [&](const meter::CounterRegion& region) -> Result<CUdeviceptr> {
        CUdeviceptr address = 0;
        FS_TRY(m_cuda.check(m_cuda.cuModuleGetGlobal(&address, nullptr, module, region.symbol.c_str()),
                            "find a module's counters"));
        return address + region.offset;
    };
    const auto store = [&](CUdeviceptr to, std::uint64_t word) {
        return copy(to, reinterpret_cast<CUdeviceptr>(&word), sizeof word);
    };

    collector::Order order{.ring = m_ringAddress, .ringWords = m_ring.words()};
    order.counters = FS_TRY(addressOf(counters.regions.at(0)));
    order.xors = counters.scheme == meter::Scheme::Tig ? 1 : 0;
    FS_TRY(store(FS_TRY(addressOf({counters.alarm})), m_ringAddress + offsetof(collector::RingHeader, alarm)));
    if (const auto limit = m_ledger.settings().fuelLimit) {
        const meter::CounterWord cut =
            meter::limitWord(counters, *limit - std::min<std::uint64_t>(*limit, m_ledger.board().fuel)).value();
        order.limit = *limit;
        order.limitCut = FS_TRY(addressOf(cut.place));
        FS_TRY(store(order.limitCut, cut.value));
    }
    if (counters.isProfile()) {
        const std::uint64_t rowBytes = meter::layout::profileRowBytes(std::ranges::max(counters.counterOfBlock));
        order.profile = FS_TRY(addressOf(counters.regions.at(1)));
        order.rows = counters.regions.at(1).bytes / rowBytes;
        order.takenWords = order.rowWords = rowBytes / sizeof(std::uint64_t);
        if (order.words() > order.ringWords)
            return badInput("a module has too many blocks to be profiled", {}, "Record without a profile.");
    }
    return m_orders[module] = order;
}

CUmodule Channel::moduleOf(const Modules::Loaded& loaded) const {
    CUmodule module = loaded.module;
    if (loaded.library != nullptr)
        m_cuda.cuLibraryGetModule(&module, loaded.library);
    return module;
}

TargetPointer Channel::announce(std::string name, CUmodule module, const ImagePointer& image) {
    auto target = std::make_shared<Target>(std::move(name), kernelsAnnounced++, module);
    if (image && image->listed.isMetered()) {
        target->image = image;
        target->ownOrder = target->order = m_ledger.require(bind(module, image->counters));
        if (const auto own = image->countersOfKernel.find(target->name); own != image->countersOfKernel.end()) {
            // Two counters are four words.
            target->ownOrder.firstWord = own->second.first / 2 * 4UL;
            target->ownOrder.takenWords = (own->second.end + 1) / 2 * 4UL - target->ownOrder.firstWord;
        }
    }
    CUdevice device = 0;
    std::array<char, 256> deviceName{};
    m_cuda.cuCtxGetDevice(&device);
    m_cuda.cuDeviceGetName(deviceName.data(), deviceName.size() - 1, device);
    m_ledger.write(journal::KernelSeen{target->name, image ? image->listed : machineCodeOnly(), deviceName.data()});
    return target;
}

TargetPointer Channel::find(CUfunction function) {
    if (const auto known = m_targets.find(function); known != m_targets.end())
        return known->second;
    const DespiteCapture relaxed(m_cuda);
    CUfunction loaded = function;
    CUmodule module = nullptr;
    const char* name = nullptr;
    if (m_cuda.cuFuncGetModule(&module, function) != CUDA_SUCCESS &&
        (m_cuda.cuKernelGetFunction(&loaded, reinterpret_cast<CUkernel>(function)) != CUDA_SUCCESS ||
         m_cuda.cuFuncGetModule(&module, loaded) != CUDA_SUCCESS))
        return nullptr;
    if (m_cuda.cuFuncGetName(&name, loaded) != CUDA_SUCCESS)
        return nullptr;

    const std::vector<Modules::Loaded> candidates = m_modules.candidatesFor(name);
    const auto own = std::ranges::find(candidates, module, [&](const auto& one) { return moduleOf(one); });
    return m_targets[function] = announce(name, module, own != candidates.end() ? own->image : nullptr);
}

std::vector<TargetPointer> Channel::everyModuleAs(const std::string& name) {
    const DespiteCapture relaxed(m_cuda);
    std::vector<TargetPointer> targets;
    for (const Modules::Loaded& loaded : m_modules.candidatesFor({})) {
        // A module of another context has no globals here.
        CUmodule module = moduleOf(loaded);
        if (CUdeviceptr found = 0;
            m_cuda.cuModuleGetGlobal(&found, nullptr, module, loaded.image->counters.alarm.c_str()) == CUDA_SUCCESS)
            targets.push_back(announce(name, module, loaded.image));
    }
    return targets;
}

void Channel::forgetTargets() {
    m_targets.clear();
    m_orders.clear();
}

void Channel::joinChain(CUstream stream) {
    if (m_lastStream != identityOf(stream))
        m_cuda.cuStreamWaitEvent(stream, m_chainEnd, 0);
}

void Channel::extendChain(CUstream stream) {
    m_cuda.cuEventRecord(m_chainEnd, stream);
    m_lastStream = identityOf(stream);
}

bool Channel::collect(const Target& target, CUstream stream) {
    collector::Order order = target.ownOrder;
    void* parameter = &order;
    CUlaunchAttribute early{};
    early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    early.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig shape{1, 1, 1, order.threads(), 1, 1, 0, stream, &early, m_collectsEarly ? 1U : 0U};
    return m_cuda.cuLaunchKernelEx(&shape, m_collector, &parameter, nullptr) == CUDA_SUCCESS;
}

void Channel::withdraw(std::size_t launches) {
    m_ring.drain();
    // A call that waits for its kernel also returns that kernel's fault, which spoils the context.
    const CUresult health = m_cuda.cuEventQuery(m_chainEnd);
    const bool isSpoilt = health != CUDA_SUCCESS && health != CUDA_ERROR_NOT_READY;
    m_ring.withdraw(launches, isSpoilt ? record::Fate::Unfinished : record::Fate::Refused);
}

void Channel::finish() {
    if (m_ring.isIdle())
        return;
    const DespiteCapture relaxed(m_cuda);
    const CUresult status = m_cuda.cuEventSynchronize(m_chainEnd);
    m_ring.drain();
    if (status != CUDA_SUCCESS)
        m_ring.withdraw(~0UZ, record::Fate::Unfinished);
}

} // namespace fuelscope::recorder
