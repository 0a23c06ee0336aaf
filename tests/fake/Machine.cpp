#include "fake/Machine.h"

#include "binary/Containers.h"
#include "device/replay/Replay.h"
#include "launch/Preparing.h"
#include "recorder/Collector.h"

#include <sys/mman.h>

#include <atomic>
#include <format>
#include <thread>

namespace fuelscope::fake {
namespace {

namespace layout = meter::layout;
namespace collector = recorder::collector;

std::uint64_t& wordAt(std::uint64_t address) {
    return *std::bit_cast<std::uint64_t*>(address);
}

std::uint64_t addressOf(Module& module, const meter::CounterRegion& region) {
    return std::bit_cast<std::uint64_t>(module.globals.at(region.symbol).data()) + region.offset;
}

/// Leaves in the counters what the probes would have.
void count(Module& module, const launch::RunResult& result) {
    const meter::Counters& counters = module.built->metered.counters;
    const std::uint64_t total = addressOf(module, counters.regions.at(0));
    const std::uint64_t stripe = total + layout::stripes - layout::total + 7 * layout::stripeBytes;
    wordAt(stripe + layout::stripeFuel) += result.fuel.value_or(0);
    wordAt(stripe + layout::stripeSignature) += result.signature.value_or(0);
    if (result.status == launch::Status::OutOfFuel) {
        wordAt(total + layout::stopped - layout::total) = 1;
        std::atomic_ref(wordAt(wordAt(addressOf(module, {counters.alarm})))) = 1;
    }
    for (std::size_t block = 0; counters.isProfile() && block < result.blockCounts.size(); ++block)
        if (const std::uint32_t counter = counters.counterOfBlock[block]; counter != 0)
            wordAt(addressOf(module, counters.regions.at(1)) + (counter - 1) * layout::counterBytes) =
                result.blockCounts[block];
}

} // namespace

Module* Machine::load(const void* image) {
    Module& module = m_modules.emplace_back();
    const std::string_view bytes = binary::imageAt(image).value().bytes;
    if (binary::isContainer(bytes))
        return &module;
    const project::Project project{project::SourceFile{"loaded.ptx", std::string(bytes)}};
    const build::Build& built = module.built.emplace(build::make(project, m_devices).value());
    for (const ptx::Variable& variable :
         (built.program.given ? built.program.given->metered : built.program.module)->variables)
        module.globals[variable.name].resize(variable.bytes);
    return &module;
}

CUdeviceptr Machine::allocate(std::size_t bytes) {
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    // Kernels see only the start of a pool, which spares copying all of it for each of them.
    m_allocations.emplace_back(static_cast<char*>(start), std::min(bytes, 2UZ << 20));
    return std::bit_cast<CUdeviceptr>(start);
}

Dispatch Machine::dispatchOf(const CUDA_KERNEL_NODE_PARAMS& parameters) {
    Dispatch dispatch{reinterpret_cast<const Function*>(parameters.func),
                      {parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ},
                      {parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ}};
    if (const auto& built = dispatch.function->module->built)
        for (const ptx::Variable& parameter : built->module().findFunction(dispatch.function->name)->parameters)
            dispatch.arguments.emplace_back(static_cast<char*>(parameters.kernelParams[dispatch.arguments.size()]),
                                            parameter.bytes);
    return dispatch;
}

CUresult Machine::run(const Dispatch& dispatch) {
    Module& module = *dispatch.function->module;
    if (dispatch.block.volume() > mostThreads)
        return CUDA_ERROR_INVALID_VALUE;
    if (dispatch.function->name == collector::name) {
        collect(dispatch);
    } else if (module.built) {
        const std::string key = dispatch.function->name + dispatch.block.toString() + dispatch.arguments.at(0);
        if (!m_allocations.empty() || !module.results.contains(key))
            module.results[key] = replay(dispatch);
        if (module.built->program.given)
            count(module, module.results[key]);
    }
    return CUDA_SUCCESS;
}

launch::RunResult Machine::replay(const Dispatch& dispatch) {
    Module& module = *dispatch.function->module;
    std::vector<launch::Argument> arguments;
    for (const std::string& bytes : dispatch.arguments)
        arguments.emplace_back(launch::Value{launch::Value::Kind::Struct, bytes});
    const launch::Launch shape{dispatch.function->name, dispatch.grid, dispatch.block};
    launch::Job job = launch::prepareJob(module.built->analysis, module.built->metered, shape, arguments, {}).value();
    job.returnsWholeBuffers = true;
    for (const std::span<char> memory : m_allocations)
        job.buffers.push_back({.type = launch::ElementType::U8,
                               .fill = launch::Fill::Given,
                               .count = memory.size(),
                               .bytes = {memory.begin(), memory.end()},
                               .number = static_cast<std::uint32_t>(job.buffers.size()),
                               .address = std::bit_cast<std::uint64_t>(memory.data())});
    for (const ptx::Variable& variable : module.built->module().variables)
        job.globalValues.push_back({variable.name, {launch::Value::Kind::Struct, module.globals[variable.name]}});

    launch::RunResult result = replay::CpuDevice().run(job, {}).value();
    if (result.status != launch::Status::Ok && result.status != launch::Status::OutOfFuel)
        throw std::runtime_error(result.message);
    for (auto memory = m_allocations.begin(); const launch::BufferResult& buffer : result.buffers)
        if (memory != m_allocations.end())
            std::ranges::copy(buffer.bytes, (memory++)->begin());
    return result;
}

/// What the recorder's kernel does, without the replay, which would be too slow for many launches.
void Machine::collect(const Dispatch& dispatch) {
    collector::Order order;
    dispatch.arguments[0].copy(reinterpret_cast<char*>(&order), sizeof order);
    const auto take = [](std::uint64_t address) { return std::exchange(wordAt(address), 0); };
    std::vector<std::uint64_t> words{take(order.counters), 0, take(order.counters + layout::stopped - layout::total),
                                     0};
    const std::uint64_t stripe = order.counters + layout::stripes - layout::total + 7 * layout::stripeBytes;
    words[0] += take(stripe + layout::stripeFuel);
    words[1] += take(stripe + layout::stripeSignature);
    for (std::uint64_t word = 0; word < order.takenWords; ++word)
        words.push_back(take(order.profile + (order.firstWord + word) * sizeof word));

    auto& header = *std::bit_cast<collector::RingHeader*>(order.ring);
    while (m_cursor + words.size() - std::atomic_ref(header.consumed) > order.ringWords)
        std::this_thread::yield();
    for (const std::uint64_t word : words)
        wordAt(order.ring + sizeof header + m_cursor++ % order.ringWords * sizeof word) = word;
    std::atomic_ref(header.produced) = m_cursor;
}

} // namespace fuelscope::fake
