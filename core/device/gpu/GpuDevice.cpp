#include "device/gpu/GpuDevice.h"

#include "device/gpu/BoundViews.h"
#include "device/gpu/KeptMemory.h"
#include "device/gpu/OutputCapture.h"
#include "launch/Readout.h"
#include "meter/probes/Occupancy.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace fuelscope::gpu {
namespace {

/// Once the launches have taken this long, one more timed pair is enough.
constexpr double patienceMilliseconds = 2000;

/// The plain or the metered module.
struct Form {
    CUmodule module = nullptr;
    std::vector<CUfunction> kernels; ///< By dispatch.
    std::vector<Restorable> globals;
};

class GpuRun {
public:
    GpuRun(const Driver& driver, const launch::Job& job) : m_gpu(driver), m_job(job) {}

    Result<launch::RunResult> run(std::uint32_t device) {
        FS_TRY(m_gpu.open(static_cast<int>(device)));
        m_result.device = FS_TRY(listDevices())[device].name;
        m_result.kernel = m_job.firstMeasured().kernel;
        FS_TRY(loadForms());
        FS_TRY(sizeStack());
        m_kept = FS_TRY(KeptMemory::obtain(m_gpu.driver(), device, m_job));
        FS_TRY(setGlobals(m_plain));
        FS_TRY(setGlobals(m_metered));
        FS_TRY(prepareInputs());
        FS_TRY(launchAll());
        if (m_job.trial && !m_result.spoiltDevice)
            KeptMemory::keep(std::move(m_kept));
        std::ranges::sort(m_result.plain.milliseconds);
        std::ranges::sort(m_result.metered.milliseconds);
        for (const auto& entry : m_moved)
            m_result.movedBlocks.push_back(entry.second);
        return std::move(m_result);
    }

private:
    Result<void> checkShapes(const Form& form) const {
        const auto most = [&](CUdevice_attribute which) { return static_cast<std::uint32_t>(m_gpu.attribute(which)); };
        for (std::size_t index = 0; index < form.kernels.size(); ++index) {
            CUfunction kernel = form.kernels[index];
            const launch::ShapeLimits limits{
                static_cast<std::uint64_t>(m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
                most(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
                {most(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), most(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                 most(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
                most(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                    m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
            FS_TRY(launch::checkShape(m_job.dispatches[index], limits));
        }
        return {};
    }

    Result<Form> loadForm(const std::string& ptx, std::string_view what) {
        Form form;
        form.module = FS_TRY(m_gpu.load(ptx, what));
        std::map<CUfunction, std::uint32_t> mostShared;
        for (const launch::Dispatch& dispatch : m_job.dispatches) {
            form.kernels.push_back(FS_TRY(m_gpu.kernel(form.module, dispatch.kernel)));
            std::uint32_t& bytes = mostShared[form.kernels.back()];
            bytes = std::max(bytes, dispatch.sharedBytes);
        }
        for (const auto& [kernel, bytes] : mostShared)
            m_gpu.driver().cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              static_cast<int>(bytes));
        return form;
    }

    /// Of the first measured kernel.
    void describeResources(const Form& form, launch::Measurement& measurement) const {
        const launch::Dispatch& dispatch = m_job.firstMeasured();
        CUfunction kernel = form.kernels[&dispatch - m_job.dispatches.data()];
        const auto threads = static_cast<int>(std::min(dispatch.block.volume(), 1024UL));
        int blocks = 0;
        m_gpu.driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dispatch.sharedBytes);
        measurement.registers = m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS);
        const int warps = blocks * ((threads + 31) / 32);
        measurement.occupancy = 32.0 * warps / m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    }

    meter::Footprints footprintsOf(const Form& form) const {
        meter::Footprints footprints;
        for (const auto& [dispatch, kernel] : std::views::zip(m_job.dispatches, form.kernels))
            footprints[dispatch.kernel] = {
                static_cast<unsigned>(m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS)),
                static_cast<std::uint64_t>(m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
                std::uint64_t{dispatch.sharedBytes} + m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
        return footprints;
    }

    /// Loads the metered module again, if its kernels need fewer registers for the job's launches.
    Result<void> fitRegisters(bool keepsOccupancy) {
        const meter::Footprints plain = footprintsOf(m_plain);
        std::map<std::string, meter::Room> rooms;
        for (const launch::Dispatch& dispatch : m_job.dispatches) {
            const std::uint64_t block = std::max(rooms[dispatch.kernel].largestBlock, dispatch.block.volume());
            rooms[dispatch.kernel] = {plain.at(dispatch.kernel), block, keepsOccupancy ? block : 0};
        }
        meter::RegisterCaps loaded;
        const auto load = [&](const meter::RegisterCaps& caps) -> Result<meter::Footprints> {
            if (caps != loaded)
                m_metered = FS_TRY(loadForm(FS_TRY(meter::withRegisterCaps(m_job.meteredPtx, caps)), "metered"));
            loaded = caps;
            return footprintsOf(m_metered);
        };
        const unsigned capability = 10 * m_gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                    m_gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        FS_TRY(load(FS_TRY(meter::chooseRegisterCaps(rooms, capability, load))));
        return {};
    }

    Result<void> loadForms() {
        const bool hasCubins = m_job.trial && !m_job.trial->plainCubin.empty();
        m_plain = FS_TRY(loadForm(hasCubins ? m_job.trial->plainCubin : m_job.plainPtx, "original"));
        FS_TRY(checkShapes(m_plain));
        m_metered = FS_TRY(loadForm(hasCubins ? m_job.trial->meteredCubin : m_job.meteredPtx, "metered"));
        // Code that was given runs as it is if it can, and a count is not worth a second compilation.
        FS_TRY(fitRegisters(!hasCubins && !m_job.probesAreGiven && !m_job.onlyCounts));
        describeResources(m_plain, m_result.plain);
        describeResources(m_metered, m_result.metered);

        m_alarm = FS_TRY(m_gpu.allocateHostWord());
        if (const auto pointer = m_gpu.global(m_metered.module, m_job.counters.alarm)) {
            const auto address = std::bit_cast<std::array<char, sizeof(void*)>>(m_alarm);
            FS_TRY(m_gpu.write(*pointer, {address.data(), address.size()}));
        }
        return {};
    }

    /// The driver cannot size a recursion's stack, and its default of 1 KB holds few of the metered frames.
    Result<void> sizeStack() const {
        const std::size_t resident =
            static_cast<std::size_t>(m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)) *
            m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
        const std::size_t stack =
            m_job.mayRecurse ? std::clamp(m_gpu.freeBytes() / 8 / resident, 1UZ << 10, 1UZ << 15) : 1UZ << 10;
        return m_gpu.driver().check(m_gpu.driver().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, stack), "size the stack");
    }

    Result<void> setGlobals(Form& form) const {
        for (const launch::GlobalValue& global : m_job.globalValues)
            if (const auto memory = m_gpu.global(form.module, global.name))
                FS_TRY(m_gpu.write(*memory, global.value.placed(m_kept->memory().addresses)));
        for (const std::string& name : m_job.globals) {
            if (const auto memory = m_gpu.global(form.module, name)) {
                std::string initial = FS_TRY(m_gpu.read(*memory));
                form.globals.push_back({*memory, std::move(initial)});
            }
        }
        for (const meter::CounterRegion& region : m_job.counters.regions)
            if (const auto memory = locate(form, region))
                form.globals.push_back({*memory, std::string(memory->size, '\0')});
        return {};
    }

    std::optional<Memory> locate(const Form& form, const meter::CounterRegion& region) const {
        const std::optional<Memory> whole = m_gpu.global(form.module, region.symbol);
        if (!whole || region.offset + region.bytes > whole->size)
            return std::nullopt;
        return Memory{whole->address + region.offset, region.bytes};
    }

    Result<Ending> dispatch(const Form& form, std::size_t index) {
        BoundViews views(m_gpu.driver());
        std::vector<std::string> values;
        for (const launch::Value& value : m_job.dispatches[index].arguments)
            values.push_back(FS_TRY(views.place(value, m_kept->memory().addresses)));
        std::vector<void*> parameters;
        for (std::string& value : values)
            parameters.push_back(value.data());
        Ending ending = FS_TRY(m_gpu.launch(form.kernels[index], m_job.dispatches[index], parameters));
        if (ending.status == launch::Status::Ok)
            FS_TRY(views.storeSurfaces());
        if (ending.status == launch::Status::Timeout) {
            m_kept->abandon();
            views.abandon();
        }
        return ending;
    }

    /// With those of TIG's kernels that belong to it: the one after it, and before the first the one that starts a run.
    Result<Ending> dispatchMeasured(const Form& form, std::size_t index) {
        if (!m_job.tigGlobals)
            return dispatch(form, index);
        Ending measured;
        for (std::size_t step = index == 1 ? 0 : index; step <= index + 1; ++step) {
            Ending ending = FS_TRY(dispatch(form, step));
            if (ending.status != launch::Status::Ok)
                return ending;
            if (step == index)
                measured = ending;
        }
        return measured;
    }

    Result<void> prepareInputs() {
        for (std::size_t index = 0; m_job.dispatches[index].purpose == launch::Purpose::Preparation; ++index)
            if (const Ending ending = FS_TRY(dispatch(m_plain, index)); ending.status != launch::Status::Ok)
                return badInput(std::format("{} did not finish", m_job.dispatches[index].kernel), {}, ending.message);
        return {};
    }

    /// Runs the whole sequence once. Gives the time in milliseconds, or nothing after it has set a status other than
    /// `ok`.
    Result<std::optional<double>> runSequence(const Form& form) {
        for (const std::vector<Restorable>* group :
             {&form.globals, &m_kept->memory().results, &m_kept->memory().scratch})
            for (const Restorable& item : *group)
                FS_TRY(item.restore(m_gpu));

        const bool isMetered = &form == &m_metered;
        double milliseconds = 0;
        meter::Reading counted;
        std::vector<launch::LaunchResult> launches;
        for (std::size_t index = 0; index < m_job.dispatches.size(); ++index) {
            if (m_job.dispatches[index].purpose != launch::Purpose::Measured)
                continue;
            const Ending ending = FS_TRY(dispatchMeasured(form, index));
            milliseconds += ending.milliseconds;
            const meter::Reading before = counted;
            if (isMetered && ending.status == launch::Status::Ok)
                counted = FS_TRY(readCounters());
            // Threads that stopped can make the others fault or wait, and that is not the kernel's fault.
            if (meter::alarmOf(*m_alarm) == meter::Alarm::OutOfFuel || counted.outOfFuel) {
                endOutOfFuel(ending, counted, milliseconds);
            } else if (meter::alarmOf(*m_alarm) == meter::Alarm::WildStore) {
                m_result.status = launch::Status::Fault;
                m_result.message = meter::wildStoreMessage();
            } else if (ending.status != launch::Status::Ok) {
                m_result.status = ending.status;
                m_result.message = std::string(isMetered ? "" : launch::onlyPlainFailed) + ending.message;
            }
            if (m_result.status != launch::Status::Ok) {
                m_result.spoiltDevice = ending.status != launch::Status::Ok;
                if (isMetered)
                    m_result.launches = std::move(launches);
                return std::nullopt;
            }
            launches.push_back({m_job.dispatches[index].kernel, counted.fuel - before.fuel,
                                launch::signatureSince(m_job.meter.scheme, before.signature, counted.signature)});
        }
        if (isMetered)
            compareWithFirst(counted, launches);
        return milliseconds;
    }

    void endOutOfFuel(const Ending& ending, const meter::Reading& counted, double milliseconds) {
        m_result.status = launch::Status::OutOfFuel;
        m_result.message = launch::outOfFuelMessage(m_job.meter.fuelLimit);
        m_result.signature.reset();
        if (ending.status == launch::Status::Timeout)
            m_result.message += " Some threads went on until the time limit.";
        if (ending.status == launch::Status::Ok) {
            m_result.fuel = counted.fuel;
            m_result.blockCounts = counted.blockCounts;
            m_result.metered.milliseconds = {milliseconds};
        }
    }

    Result<meter::Reading> readCounters() const {
        return launch::readBill(m_job, [&](const meter::CounterRegion& region) {
            const std::optional<Memory> memory = locate(m_metered, region);
            return memory ? m_gpu.read(*memory) : std::string();
        });
    }

    void compareWithFirst(const meter::Reading& now, const std::vector<launch::LaunchResult>& launches) {
        if (!m_result.fuel) {
            m_result.fuel = now.fuel;
            m_result.signature = now.signature;
            m_result.blockCounts = now.blockCounts;
            m_result.warpCounts = now.warpCounts;
            m_result.launches = launches;
        }
        m_result.stable &= m_result.launches == launches;
        for (std::uint32_t block = 0; block < now.blockCounts.size(); ++block) {
            if (const std::uint64_t first = m_result.blockCounts[block]; first != now.blockCounts[block]) {
                launch::MovedBlock& moved = m_moved.try_emplace(block, block, first, first).first->second;
                moved = {block, std::min(moved.least, now.blockCounts[block]),
                         std::max(moved.most, now.blockCounts[block])};
            }
        }
    }

    /// After the plain kernel has run.
    Result<std::vector<launch::Output>> findOutputs() const {
        const auto variableOf = [this](const launch::Watched& watched) -> Restorable {
            const Memory memory = m_gpu.global(m_plain.module, watched.variable).value_or(Memory());
            const auto found = std::ranges::find(m_plain.globals, memory.address,
                                                 [](const Restorable& one) { return one.memory.address; });
            return found != m_plain.globals.end() ? *found : Restorable{memory};
        };
        std::vector<std::uint64_t> before;
        for (const launch::Watched& watched : m_job.trial->watched)
            before.push_back(watched.buffer ? FS_TRY(m_kept->initialDigest(*watched.buffer))
                                            : launch::digestOf(variableOf(watched).initial));
        return m_job.trial->findOutputs(before, [&](const launch::Watched& watched) {
            const Memory memory =
                watched.buffer ? m_kept->memory().results[*watched.buffer].memory : variableOf(watched).memory;
            return memory.size > 0 ? m_gpu.read(memory) : std::string();
        });
    }

    Result<void> launchAll() {
        // Metered first: only that form ends by itself if the kernel is endless.
        OutputCapture output;
        const std::optional<double> firstMetered = FS_TRY(runSequence(m_metered));
        m_result.printed = output.text();
        if (!firstMetered || m_job.onlyCounts)
            return {};
        const bool wantsBuffers = !m_job.trial || m_job.returnsWholeBuffers;
        std::vector<std::string> meteredBuffers;
        if (wantsBuffers)
            meteredBuffers = FS_TRY(m_kept->memory().readResults(m_gpu));
        const std::optional<double> firstPlain = FS_TRY(runSequence(m_plain));
        if (!firstPlain)
            return {};
        if (wantsBuffers)
            launch::recordBuffers(m_result, m_job, std::move(meteredBuffers),
                                  FS_TRY(m_kept->memory().readResults(m_gpu)));
        else
            m_result.outputs = FS_TRY(findOutputs());
        if (m_job.trial && std::min(*firstMetered, *firstPlain) > m_job.trial->hopelessMilliseconds) {
            m_result.metered.milliseconds = {*firstMetered};
            m_result.plain.milliseconds = {*firstPlain};
            return {};
        }

        // In turns, so that a drifting clock affects both alike.
        double spent = *firstMetered + *firstPlain;
        for (std::uint32_t round = 0; round == 0 || (round < m_job.repeats && spent < patienceMilliseconds); ++round) {
            for (const auto& [form, measurement] :
                 {std::pair{&m_metered, &m_result.metered}, {&m_plain, &m_result.plain}}) {
                const std::optional<double> milliseconds = FS_TRY(runSequence(*form));
                if (!milliseconds)
                    return {};
                measurement->milliseconds.push_back(*milliseconds);
                spent += *milliseconds;
            }
        }
        return {};
    }

    Context m_gpu;
    const launch::Job& m_job;
    Form m_plain;
    Form m_metered;
    std::unique_ptr<KeptMemory> m_kept;
    const volatile std::uint64_t* m_alarm = nullptr;
    std::map<std::uint32_t, launch::MovedBlock> m_moved;
    launch::RunResult m_result;
};

} // namespace

Result<launch::RunResult> GpuDevice::run(const launch::Job& job, const std::stop_token& /*stop*/) {
    return GpuRun(*FS_TRY(Driver::get()), job).run(m_index);
}

} // namespace fuelscope::gpu
