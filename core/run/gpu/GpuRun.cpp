#include "run/gpu/GpuRun.h"

#include "run/gpu/Context.h"
#include "run/gpu/OutputCapture.h"
#include "support/Files.h"
#include "support/Parallel.h"

#include <algorithm>
#include <cstring>
#include <format>

namespace fuelscope::run::gpu {
namespace {

constexpr std::size_t previewBytes = 256;
/// Once the launches have taken this long, one more timed pair is enough.
constexpr double patienceMilliseconds = 2000;

std::vector<std::uint64_t> wordsOf(const std::string& bytes) {
    std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t));
    std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint64_t));
    return words;
}

/// Device memory, and what it must hold before each launch.
struct Restorable {
    Memory memory;
    std::string initial = {};
    std::optional<Memory> copy = {}; ///< Restores faster, and keeps the GPU busy up to the launch.
};

/// The plain or the metered kernel.
struct Form {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    std::vector<Restorable> globals;
};

class GpuRun {
public:
    GpuRun(const Driver& driver, const RunJob& job) : m_gpu(driver), m_job(job), m_launch(job.launch) {}

    Result<RunResult> run() {
        FS_TRY(m_gpu.open(m_job.device));
        m_result.device = FS_TRY(listDevices())[m_job.device].name;
        m_result.kernel = m_launch.kernel;
        FS_TRY(loadForms());
        FS_TRY(prepareArguments());
        FS_TRY(launchAll());
        std::ranges::sort(m_result.plain.milliseconds);
        std::ranges::sort(m_result.metered.milliseconds);
        return std::move(m_result);
    }

private:
    Result<void> checkShape(CUfunction kernel) const {
        const auto refuse = [](std::string_view what, std::uint64_t asked, std::uint64_t most) -> Result<void> {
            if (asked > most)
                return badInput(std::format("{} is {}, and the limit here is {}", what, grouped(asked), grouped(most)));
            return {};
        };
        FS_TRY(refuse("the block's number of threads", m_launch.block.volume(),
                      m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)));
        FS_TRY(refuse("the block's z size", m_launch.block.z, m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)));
        FS_TRY(refuse("the grid's x size", m_launch.grid.x, m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)));
        FS_TRY(refuse("the grid's y size", m_launch.grid.y, m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)));
        FS_TRY(refuse("the grid's z size", m_launch.grid.z, m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)));
        return refuse("the dynamic shared memory, in bytes,", m_launch.sharedBytes,
                      m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                          m_gpu.attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
    }

    Result<Form> loadForm(const std::string& ptx, std::string_view what, Measurement& measurement,
                          unsigned maxRegisters = 0) {
        Form form;
        form.module = FS_TRY(m_gpu.load(ptx, what, maxRegisters));
        form.kernel = FS_TRY(m_gpu.kernel(form.module, m_launch.kernel));
        std::vector<std::string> names = m_job.globals;
        names.insert(names.end(),
                     {m_job.symbols.total, m_job.symbols.stopped, m_job.symbols.stripes, m_job.symbols.counts});
        for (const std::string& name : names) {
            if (const auto memory = m_gpu.global(form.module, name)) {
                std::string initial = FS_TRY(m_gpu.read(*memory));
                form.globals.push_back({*memory, std::move(initial)});
            }
        }
        const Driver& driver = m_gpu.driver();
        const auto threads = static_cast<int>(std::min(m_launch.block.volume(), 1024UL));
        int blocks = 0;
        driver.cuFuncSetAttribute(form.kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  static_cast<int>(m_launch.sharedBytes));
        driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, form.kernel, threads, m_launch.sharedBytes);
        measurement.registers = m_gpu.attribute(form.kernel, CU_FUNC_ATTRIBUTE_NUM_REGS);
        const int warps = blocks * ((threads + 31) / 32);
        measurement.occupancy = 32.0 * warps / m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
        return form;
    }

    Result<void> loadForms() {
        m_plain = FS_TRY(loadForm(m_job.plainPtx, "original", m_result.plain));
        FS_TRY(checkShape(m_plain.kernel));
        m_metered = FS_TRY(loadForm(m_job.meteredPtx, "metered", m_result.metered));
        // The probes' registers must not make a block too large that fitted before.
        if (!checkShape(m_metered.kernel))
            m_metered =
                FS_TRY(loadForm(m_job.meteredPtx, "metered", m_result.metered, (m_result.plain.registers + 7) / 8 * 8));

        m_alarm = FS_TRY(m_gpu.allocateHostWord());
        if (const auto pointer = m_gpu.global(m_metered.module, m_job.symbols.alarm)) {
            const auto address = std::bit_cast<std::array<char, sizeof(void*)>>(m_alarm);
            FS_TRY(m_gpu.write(*pointer, {address.data(), address.size()}));
        }
        // The driver cannot size a recursion's stack, and its default of 1 KB holds few of the metered frames.
        const std::size_t resident =
            static_cast<std::size_t>(m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)) *
            m_gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
        const std::size_t stack =
            m_job.mayRecurse ? std::clamp(m_gpu.freeBytes() / 8 / resident, 1UZ << 10, 1UZ << 15) : 1UZ << 10;
        return m_gpu.driver().check(m_gpu.driver().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, stack), "size the stack");
    }

    Result<void> prepareArguments() {
        m_buffers.reserve(m_job.arguments.size());
        m_values.reserve(m_job.arguments.size());
        for (const Argument& argument : m_job.arguments) {
            if (argument.isBuffer()) {
                const Memory memory = FS_TRY(m_gpu.allocate(argument.count * sizeOf(argument.type)));
                m_parameters.push_back(&m_buffers.emplace_back(memory, initialBytes(argument)).memory.address);
            } else {
                m_parameters.push_back(m_values.emplace_back(argument.bytes).data());
            }
        }
        for (Restorable& buffer : m_buffers) {
            if (buffer.memory.size < m_gpu.freeBytes() / 2) {
                buffer.copy = FS_TRY(m_gpu.allocate(buffer.memory.size));
                FS_TRY(m_gpu.write(*buffer.copy, std::exchange(buffer.initial, {})));
            }
        }
        return {};
    }

    /// Gives the time in milliseconds, or nothing after it has set a status other than `ok`.
    Result<std::optional<double>> launch(const Form& form) {
        for (const std::vector<Restorable>* group : {&form.globals, &std::as_const(m_buffers)})
            for (const Restorable& item : *group)
                FS_TRY(item.copy ? m_gpu.copy(item.memory, *item.copy) : m_gpu.write(item.memory, item.initial));
        const Outcome outcome = FS_TRY(m_gpu.launch(form.kernel, m_launch, m_parameters));
        const bool isMetered = &form == &m_metered;
        m_result.status = outcome.status;
        m_result.spoiltDevice = outcome.status != Status::Ok;
        m_result.message =
            (isMetered || outcome.message.empty() ? "" : "The metered kernel ended, but the plain one did not. ") +
            outcome.message;
        if (isMetered && outcome.status == Status::Ok)
            FS_TRY(readCounters());
        // Threads that stopped can make the others fault or wait, and that is not the kernel's fault.
        if (*m_alarm != 0 || m_result.fuel > m_job.fuelLimit) {
            m_result.status = Status::OutOfFuel;
            m_result.message = std::format("The kernel ran out of fuel: its limit is {}.", grouped(m_job.fuelLimit));
            if (outcome.status == Status::Timeout)
                m_result.message += " Some threads went on until the time limit.";
            m_result.signature.reset();
            if (outcome.status == Status::Ok)
                m_result.metered.milliseconds = {outcome.milliseconds};
        }
        return m_result.status == Status::Ok ? std::optional(outcome.milliseconds) : std::nullopt;
    }

    Result<std::vector<std::uint64_t>> readCounter(const std::string& name) const {
        const auto memory = m_gpu.global(m_metered.module, name);
        return memory ? m_gpu.read(*memory).transform(wordsOf) : std::vector<std::uint64_t>();
    }

    Result<void> readCounters() {
        std::uint64_t fuel = 0;
        std::uint64_t signature = 0;
        const auto addFuel = [&](std::uint64_t more) { fuel = fuel + more < fuel ? ~0ULL : fuel + more; };
        std::ranges::for_each(FS_TRY(readCounter(m_job.symbols.total)), addFuel);
        const std::vector<std::uint64_t> stripes = FS_TRY(readCounter(m_job.symbols.stripes));
        for (std::size_t at = 0; at < stripes.size(); at += meter::stripeBytes / 8) {
            addFuel(stripes[at + meter::stripeFuelOffset / 8]);
            const std::uint64_t part = stripes[at + meter::stripeSignatureOffset / 8];
            signature = m_job.scheme == meter::Scheme::Path ? signature + part : signature ^ part;
        }
        for (const std::uint64_t whole : FS_TRY(readCounter(m_job.symbols.signature)))
            signature ^= whole;
        if (m_result.fuel) {
            m_result.stable &= m_result.fuel == fuel && m_result.signature == signature;
            m_result.fuel = fuel > m_job.fuelLimit ? fuel : m_result.fuel;
            return {};
        }
        m_result.fuel = fuel;
        m_result.signature = signature;
        m_result.blockCounts = FS_TRY(readCounter(m_job.symbols.counts));
        return {};
    }

    Result<void> launchAll() {
        // Metered first: only that form ends by itself if the kernel is endless.
        OutputCapture output;
        const std::optional<double> firstMetered = FS_TRY(launch(m_metered));
        m_result.printed = output.text();
        if (!firstMetered)
            return {};
        std::vector<std::string> meteredBuffers;
        for (const Restorable& buffer : m_buffers)
            meteredBuffers.push_back(FS_TRY(m_gpu.read(buffer.memory)));
        const std::optional<double> firstPlain = FS_TRY(launch(m_plain));
        if (!firstPlain)
            return {};
        FS_TRY(compareBuffers(std::move(meteredBuffers)));

        // In turns, so that a drifting clock affects both alike.
        double spent = *firstMetered + *firstPlain;
        for (std::uint32_t round = 0; round == 0 || (round < m_launch.repeats && spent < patienceMilliseconds);
             ++round) {
            for (const auto& [form, measurement] :
                 {std::pair{&m_metered, &m_result.metered}, {&m_plain, &m_result.plain}}) {
                const std::optional<double> milliseconds = FS_TRY(launch(*form));
                if (!milliseconds)
                    return {};
                measurement->milliseconds.push_back(*milliseconds);
                spent += *milliseconds;
            }
        }
        return {};
    }

    Result<void> compareBuffers(std::vector<std::string> meteredBuffers) {
        for (std::uint32_t index = 0; index < m_job.arguments.size(); ++index) {
            const Argument& argument = m_job.arguments[index];
            if (!argument.isBuffer())
                continue;
            std::string& metered = meteredBuffers[m_result.buffers.size()];
            const std::string plain = FS_TRY(m_gpu.read(m_buffers[m_result.buffers.size()].memory));
            std::optional<Difference> difference;
            if (plain != metered) {
                const std::uint64_t at =
                    (std::ranges::mismatch(plain, metered).in1 - plain.begin()) / sizeOf(argument.type);
                difference = {at, formatElement(argument.type, plain, at), formatElement(argument.type, metered, at)};
            }
            m_result.buffers.push_back({index, argument.type, argument.count, {}, {}, std::move(metered), difference});
        }
        forEachInParallel(m_result.buffers.size(), [&](std::size_t index) {
            BufferResult& buffer = m_result.buffers[index];
            buffer.sha256 = sha256(buffer.bytes);
            buffer.sum = sumOf(buffer.type, buffer.bytes);
            if (!m_job.returnsWholeBuffers)
                buffer.bytes = buffer.bytes.substr(0, previewBytes);
        });
        return {};
    }

    Context m_gpu;
    const RunJob& m_job;
    const Launch& m_launch;
    Form m_plain;
    Form m_metered;
    std::vector<Restorable> m_buffers;
    std::vector<std::string> m_values;
    std::vector<void*> m_parameters;
    const volatile std::uint64_t* m_alarm = nullptr;
    RunResult m_result;
};

} // namespace

Result<RunResult> runOnGpu(const RunJob& job) {
    return GpuRun(*FS_TRY(Driver::get()), job).run();
}

} // namespace fuelscope::run::gpu
