#include "recorder/Modules.h"

#include "base/Archive.h"
#include "base/Bytes.h"
#include "binary/Containers.h"
#include "meter/ptx/Calls.h"
#include "meter/ptx/Parser.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace fuelscope::recorder {
namespace {

/// A library is for every GPU of the process, so its PTX must suit the oldest.
unsigned oldestCapability(const Cuda& cuda) {
    int count = 0;
    cuda.cuDeviceGetCount(&count);
    unsigned oldest = ~0U;
    for (CUdevice device = 0; device < count; ++device) {
        int major = 0;
        int minor = 0;
        cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
        cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
        oldest = std::min<unsigned>(oldest, 10 * major + minor);
    }
    return oldest;
}

/// Has the driver compile the image.
Result<meter::Footprints> footprintsOf(const Cuda& cuda, const void* image, const Image& named) {
    const DespiteCapture relaxed(cuda);
    CUlibrary library = nullptr;
    CUresult status = cuda.cuLibraryLoadData(&library, image, nullptr, nullptr, 0, nullptr, nullptr, 0);
    const std::unique_ptr<CUlib_st, decltype(cuda.cuLibraryUnload)> owner(library, cuda.cuLibraryUnload);
    meter::Footprints footprints;
    for (auto name = named.kernels.begin(); status == CUDA_SUCCESS && name != named.kernels.end(); ++name) {
        CUkernel kernel = nullptr;
        status = cuda.cuLibraryGetKernel(&kernel, library, name->c_str());
        const auto attribute = [&](CUfunction_attribute which) {
            int value = 0;
            if (status == CUDA_SUCCESS)
                status = cuda.cuKernelGetAttribute(&value, which, kernel, 0);
            return static_cast<unsigned>(value);
        };
        footprints[*name] = {attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                             attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
    }
    if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        return missing("its PTX is too new for the driver", "Update the driver, or build with an older toolkit.");
    FS_TRY(cuda.check(status, "load its PTX"));
    return footprints;
}

/// For each kernel, the counters of a profile that its launch can add to.
std::map<std::string, CounterRange, std::less<>> countersOfKernels(const meter::Analysis& analysis,
                                                                   const meter::Counters& counters) {
    const std::vector<ptx::Function>& functions = analysis.module->functions;
    const auto include = [&](CounterRange range, std::size_t function) {
        for (const std::uint32_t counter :
             std::span(counters.counterOfBlock)
                 .subspan(analysis.functions[function].firstBlock, functions[function].blocks.size()))
            range = {std::min(range.first, counter - 1), std::max(range.end, counter)};
        return range;
    };
    // A call out of the module may launch any of its kernels.
    const bool launchesKernels = std::ranges::any_of(functions, [](const ptx::Function& function) {
        return std::ranges::any_of(function.calls, [](const ptx::Call& call) {
            return call.kind == ptx::CallKind::External && !ptx::isRuntimeCall(call);
        });
    });
    CounterRange callees;
    for (std::size_t index = 0; index < functions.size(); ++index)
        if (!functions[index].isKernel || launchesKernels)
            callees = include(callees, index);
    std::map<std::string, CounterRange, std::less<>> ranges;
    for (std::size_t index = 0; index < functions.size(); ++index)
        if (functions[index].isKernel && !functions[index].blocks.empty())
            ranges[functions[index].name] = include(functions[index].calls.empty() ? CounterRange() : callees, index);
    return ranges;
}

constexpr std::string_view withoutRdc = "Build it without -rdc=true.";

std::shared_ptr<Image> refusedImage(const binary::Module& module, std::string file, const Error& why) {
    auto image = std::make_shared<Image>(record::Module{std::move(file), why.cause, why.remedy});
    for (std::string& name : binary::kernelNames(module).value_or(std::vector<std::string>()))
        image->kernels.insert(std::move(name));
    return image;
}

} // namespace

record::Module machineCodeOnly() {
    return {{},
            "it has no PTX for this GPU, only machine code",
            "Build it with PTX, as nvcc's -arch=sm_NN does and -arch=native does not. With NVRTC, load what "
            "nvrtcGetPTX gives."};
}

Modules::Modules(const Cuda& cuda, Ledger& ledger)
    : m_cuda(cuda), m_ledger(ledger),
      m_costs(ledger.require(ledger.settings().costTable.empty()
                                 ? meter::CostModel::builtIn(ledger.settings().costs)
                                 : meter::CostModel::parse(ledger.settings().costTable, ledger.settings().costs))) {}

std::shared_ptr<Image> Modules::prepare(const void* address) {
    const Result<binary::Image> given = binary::imageAt(address);
    if (!given)
        return nullptr;
    // A file that was linked with nothing else can stand for the result.
    const binary::Module& module = given->parts.size() == 1 ? given->parts.front() : given->module;
    Result<std::optional<binary::Ptx>> ptx = binary::bestPtx(module, oldestCapability(m_cuda));
    if (!ptx)
        return refusedImage(given->module, {}, ptx.error());
    if (!*ptx && !given->parts.empty())
        return refusedImage(
            given->module, {},
            {.cause = "several files were linked into its machine code", .remedy = std::string(withoutRdc)});
    if (const std::scoped_lock lock(m_mutex); !*ptx && !m_linked.empty())
        if (const auto linked = m_linked.find(sha256(given->bytes)); linked != m_linked.end())
            *ptx = binary::Ptx{linked->second, {}};
    if (!*ptx)
        return nullptr;

    const std::string file = std::format("modules/{:.16}.ptx", sha256((*ptx)->text));
    m_ledger.require(writeWhole(m_ledger.recordingFolder() / file, (*ptx)->text));
    Result<Image> image = meter(std::move((*ptx)->text), address);
    if (!image)
        return refusedImage(given->module, file, image.error());
    image->listed.file = file;
    return std::make_shared<Image>(*std::move(image));
}

ImagePointer Modules::prepareFile(const std::string& bytes) {
    // A file may be cut short, and `prepare` trusts its headers.
    if (binary::isContainer(bytes) && !binary::listModules(bytes))
        return nullptr;
    const std::shared_ptr<Image> image = prepare(bytes.c_str());
    if (image && image->listed.isMetered()) {
        image->meteredFile = m_ledger.recordingFolder() / journal::folderName / image->listed.file;
        m_ledger.require(writeWhole(image->meteredFile, image->meteredText));
    }
    return image;
}

Result<Image> Modules::meter(std::string ptx, const void* address) const {
    const journal::Settings& settings = m_ledger.settings();
    const auto original = std::make_shared<ptx::Module>(FS_TRY(ptx::parse(std::move(ptx), "its PTX")));
    const meter::Analysis analysis = FS_TRY(meter::analyse(original, m_costs, settings.scheme));
    if (analysis.isTigModule)
        return badInput("it follows TIG's protocol, which keeps a bill of its own", {}, "Meter it with 'instrument'.");

    Image image;
    for (const ptx::Function& function : original->functions)
        if (function.isKernel)
            image.kernels.insert(function.name);
    meter::ProbeOptions options{settings.fuelLimit, settings.profile};
    meter::MeteredPtx metered = FS_TRY(meter::instrument(analysis, options));
    image.meteredText = std::move(metered.text);
    image.counters = metered.counters;
    if (image.counters.isProfile())
        image.countersOfKernel = countersOfKernels(analysis, image.counters);
    const auto caps = capsFor(image, analysis, options, address);
    // Only the driver knows all the functions that it defines itself.
    if (!caps && original->needsLinking)
        return badInput("it needs linking with other modules", {}, std::string(withoutRdc));
    if (!caps)
        return std::unexpected(caps.error());
    options.registerCaps = *caps;
    if (!options.registerCaps.empty())
        image.meteredText = FS_TRY(meter::instrument(analysis, options)).text;
    if (!settings.keep.empty())
        image.original = original;
    return image;
}

/// This also shows that the driver takes the metered text, before the program depends on it.
Result<meter::RegisterCaps> Modules::capsFor(const Image& image, const meter::Analysis& analysis,
                                             meter::ProbeOptions options, const void* address) const {
    int driver = 0;
    m_cuda.cuDriverGetVersion(&driver);
    const std::filesystem::path cached =
        std::filesystem::path(m_ledger.settings().cacheFolder) /
        sha256(std::format("caps {} {} {} {}", driver, oldestCapability(m_cuda), sha256(image.meteredText),
                           sha256(FS_TRY(binary::imageAt(address)).bytes)));
    if (Result<meter::RegisterCaps> known = readWhole(cached).and_then(unpack<meter::RegisterCaps>))
        return known;

    // The original may need compiling too, which is worth it only if some metered kernel is large.
    const meter::Footprints uncapped = FS_TRY(footprintsOf(m_cuda, image.meteredText.c_str(), image));
    constexpr unsigned alwaysFree = 32;
    std::map<std::string, meter::Room> rooms;
    if (std::ranges::any_of(uncapped, [](const auto& kernel) { return kernel.second.registers > alwaysFree; })) {
        const meter::Footprints plain = FS_TRY(footprintsOf(m_cuda, address, image));
        for (const ptx::Function& function : analysis.module->functions)
            if (function.isKernel)
                rooms[function.name] = meter::roomForAnyLaunch(function, plain.at(function.name));
    }
    const auto assemble = [&](const meter::RegisterCaps& tried) -> Result<meter::Footprints> {
        options.registerCaps = tried;
        return tried.empty() ? uncapped
                             : footprintsOf(m_cuda, FS_TRY(meter::instrument(analysis, options)).text.c_str(), image);
    };
    meter::RegisterCaps caps = FS_TRY(meter::chooseRegisterCaps(rooms, oldestCapability(m_cuda), assemble));
    std::ignore = writeWhole(cached, pack(caps)); // A cache that cannot be written only costs time.
    return caps;
}

void Modules::noteLinked(const void* cubin, std::string ptx) {
    const Result<binary::Image> image = binary::imageAt(cubin);
    const std::scoped_lock lock(m_mutex);
    if (image)
        m_linked[sha256(image->bytes)] = std::move(ptx);
}

void Modules::add(Loaded loaded) {
    const std::scoped_lock lock(m_mutex);
    m_loaded.push_back(std::move(loaded));
}

void Modules::remove(const void* handle) {
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_loaded, [&](const Loaded& loaded) { return loaded.library == handle || loaded.module == handle; });
}

std::vector<Modules::Loaded> Modules::candidatesFor(std::string_view kernel) const {
    const std::scoped_lock lock(m_mutex);
    std::vector<Loaded> candidates;
    for (const Loaded& loaded : m_loaded | std::views::reverse)
        if (kernel.empty() ? loaded.image->listed.isMetered() : loaded.image->kernels.contains(kernel))
            candidates.push_back(loaded);
    return candidates;
}

} // namespace fuelscope::recorder
