// The driver's and CUPTI's entry points. Those that need do nothing are aliases of `fakeSuccess`: see CMakeLists.txt.

#include "fake/Machine.h"
#include "recorder/Collector.h"
#include "system/Files.h"
#include "system/SharedLibrary.h"

#include <cstring>
#include <mutex>
#include <ranges>
#include <set>
#include <source_location>

namespace fuelscope::fake {
namespace {

struct CallData {
    std::uint32_t site;
    const char* function;
    void* arguments;
    CUresult* status;
};

using Callback = void(void*, int, std::uint32_t, const CallData*);

struct Node {
    CUDA_KERNEL_NODE_PARAMS parameters;
    Dispatch dispatch;
    std::vector<Node*> after;
    std::list<Node>* graph;
};

struct State {
    std::mutex mutex;
    Machine machine;
    Callback* callback = nullptr;
    std::list<std::list<Node>> graphs;
    std::list<std::vector<Dispatch>> executables;
    std::uintptr_t streams = 16;
    CUstream recordedOn = nullptr; ///< Of the one event.
    CUstream lastCollectorOn = nullptr;
    std::set<CUstream> waiting; ///< The streams that have waited for that since.
};

State& state() {
    static auto* const all = new State;
    return *all;
}

/// Tests choose through the environment what machine this is.
int setting(const char* name, int usual) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoi(text) : usual;
}

/// Tells the subscriber, who may change the arguments.
template <typename Arguments>
CUresult traced(const char* function, Arguments arguments, const auto& body,
                std::source_location place = std::source_location::current()) {
    CUresult status = CUDA_SUCCESS;
    const auto tell = [&](std::uint32_t site) {
        if (const CallData call{site, function, static_cast<void*>(&arguments), &status}; state().callback != nullptr)
            state().callback(nullptr, 1, place.line(), &call);
    };
    tell(0);
    if (const std::scoped_lock lock(state().mutex); true)
        status = body(arguments);
    tell(1);
    return status;
}

template <typename Handle, typename T>
CUresult give(Handle* place, T value) {
    if constexpr (std::is_pointer_v<Handle> && std::is_pointer_v<T>)
        *place = reinterpret_cast<Handle>(value);
    else if (place != nullptr)
        *place = value;
    return CUDA_SUCCESS;
}

template <typename Handle>
CUresult giveFunction(Handle* place, void* module, const char* name, bool isKernelHandle) {
    std::list<Function>& functions = static_cast<Module*>(module)->functions;
    const auto known = std::ranges::find_if(
        functions, [&](const Function& one) { return one.name == name && one.isKernelHandle == isKernelHandle; });
    return give(place, known != functions.end()
                           ? &*known
                           : &functions.emplace_back(static_cast<Module*>(module), name, isKernelHandle));
}

template <typename T>
T& as(void* handle) {
    return *static_cast<T*>(handle);
}

/// A GPU would mix up the counts of two kernels that nothing orders.
CUresult runOn(CUstream stream, const Dispatch& dispatch) {
    stream = stream == nullptr ? CU_STREAM_LEGACY : stream;
    const auto& built = dispatch.function->module->built;
    const bool isOrdered =
        state().lastCollectorOn == nullptr || state().lastCollectorOn == stream || state().waiting.contains(stream);
    if (built && built->program.given && !isOrdered)
        std::abort();
    if (dispatch.function->name == recorder::collector::name) {
        state().lastCollectorOn = stream;
        state().waiting.clear();
    }
    return state().machine.run(dispatch);
}

/// The newest first wherever it may, so that a missing edge shows.
void schedule(const Node& node, std::vector<const Node*>& order) {
    if (std::ranges::contains(order, &node))
        return;
    for (const Node* earlier : node.after | std::views::reverse)
        schedule(*earlier, order);
    order.push_back(&node);
}

} // namespace
} // namespace fuelscope::fake

using namespace fuelscope;
using namespace fuelscope::fake;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult fakeSuccess() {
    return CUDA_SUCCESS;
}

int cuptiSubscribe(void** /*subscriber*/, Callback* callback, void* /*own*/) {
    constexpr int secondSubscriber = 39;
    state().callback = callback;
    return setting("FAKE_PROFILER", 0) != 0 ? secondSubscriber : 0;
}

CUresult cuInit(unsigned /*flags*/) {
    if (const char* path = std::getenv("CUDA_INJECTION64_PATH"))
        SharedLibrary::open(path).value().find<int()>("InitializeInjection")();
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
    return give(version, setting("FAKE_DRIVER", CUDA_VERSION));
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice /*device*/) {
    return setting("FAKE_BUSY", 0) != 0 ? CUDA_ERROR_DEVICE_UNAVAILABLE : CUDA_SUCCESS;
}

/// NVRTC asks any driver that it finds.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
    return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult cuGetErrorName(CUresult /*status*/, const char** name) {
    return give(name, "CUDA_ERROR_OF_THE_FAKE");
}
CUresult cuGetErrorString(CUresult /*status*/, const char** text) {
    return give(text, "the fake driver failed");
}
CUresult cuDeviceGetCount(int* count) {
    return give(count, 1);
}
CUresult cuCtxGetId(CUcontext /*context*/, unsigned long long* id) {
    return give(id, 1);
}
CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
    return traced("cuStreamCreate", 0, [&](int) { return give(stream, std::bit_cast<void*>(++state().streams)); });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
    std::string_view("Fake GPU").copy(name, size);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
    return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? setting("FAKE_MAJOR", 9) : 0);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return traced("cuModuleLoadData", std::pair{module, image},
                  [&](const auto& given) { return give(module, state().machine.load(given.second)); });
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
    return traced("cuModuleLoad", std::pair{module, path}, [&](const auto& given) {
        return give(module, state().machine.load(readFile(given.second).value().c_str()));
    });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option*, void**, unsigned, CUlibraryOption*,
                           void**, unsigned) {
    return traced("cuLibraryLoadData", std::pair{library, image},
                  [&](const auto& given) { return give(library, state().machine.load(given.second)); });
}

CUresult cuModuleUnload(CUmodule module) {
    return traced("cuModuleUnload", module, [](auto) { return CUDA_SUCCESS; });
}
CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
    return give(module, library);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return traced("cuModuleGetFunction", 0, [&](int) { return giveFunction(function, module, name, false); });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
    return traced("cuLibraryGetKernel", 0, [&](int) { return giveFunction(kernel, library, name, true); });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
    return cuModuleGetFunction(function, reinterpret_cast<CUmodule>(as<Function>(kernel).module),
                               as<Function>(kernel).name.c_str());
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute which, CUkernel, CUdevice) {
    return give(value, which == CU_FUNC_ATTRIBUTE_NUM_REGS ? 40 : 0);
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
    return as<Function>(function).isKernelHandle ? CUDA_ERROR_INVALID_HANDLE
                                                 : give(module, as<Function>(function).module);
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
    return give(name, as<Function>(function).name.c_str());
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* /*bytes*/, CUmodule module, const char* name) {
    std::map<std::string, std::string>& globals = as<Module>(module).globals;
    return globals.contains(name) ? give(address, std::bit_cast<CUdeviceptr>(globals[name].data()))
                                  : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    return traced("cuMemAlloc_v2", std::pair{address, bytes},
                  [&](auto) { return give(address, state().machine.allocate(bytes)); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* host, unsigned /*flags*/) {
    return give(address, std::bit_cast<CUdeviceptr>(host));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream /*stream*/) {
    std::memcpy(std::bit_cast<void*>(to), std::bit_cast<void*>(from), bytes);
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    return traced("cuStreamSynchronize", stream, [](auto) { return CUDA_SUCCESS; });
}

CUresult cuEventRecord(CUevent /*event*/, CUstream stream) {
    return traced("cuEventRecord", 0, [&](int) { return give(&state().recordedOn, stream); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent /*event*/, unsigned /*flags*/) {
    return traced("cuStreamWaitEvent", 0, [&](int) {
        if (state().recordedOn == state().lastCollectorOn)
            state().waiting.insert(stream);
        return CUDA_SUCCESS;
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned shared, CUstream stream, void** parameters,
                        void** extra) {
    const struct {
        CUfunction function;
        std::array<unsigned, 7> shape;
        CUstream stream;
        void** parameters;
        void** extra;
    } arguments{function, {gridX, gridY, gridZ, blockX, blockY, blockZ, shared}, stream, parameters, extra};
    return traced("cuLaunchKernel", arguments, [&](const auto&) {
        return runOn(stream, Machine::dispatchOf({function, gridX, gridY, gridZ, blockX, blockY, blockZ, shared,
                                                  parameters, extra, nullptr, nullptr}));
    });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* shape, CUfunction function, void** parameters, void** extra) {
    return cuLaunchKernel(function, shape->gridDimX, shape->gridDimY, shape->gridDimZ, shape->blockDimX,
                          shape->blockDimY, shape->blockDimZ, shape->sharedMemBytes, shape->hStream, parameters, extra);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
    return give(graph, &state().graphs.emplace_back());
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* parameters) {
    auto& nodes = as<std::list<Node>>(graph);
    Node& added = nodes.emplace_back(*parameters, Machine::dispatchOf(*parameters), std::vector<Node*>(), &nodes);
    for (CUgraphNode earlier : std::span(after, count))
        added.after.push_back(&as<Node>(earlier));
    return give(node, &added);
}

CUresult cuGraphAddDependencies(CUgraph, const CUgraphNode* from, const CUgraphNode* to, const CUgraphEdgeData*,
                                size_t) {
    as<Node>(*to).after.push_back(&as<Node>(*from));
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
    std::list<Node>& nodes = *as<Node>(node).graph;
    for (Node& other : nodes)
        std::erase(other.after, &as<Node>(node));
    nodes.remove_if([&](const Node& one) { return &one == static_cast<void*>(node); });
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
    for (Node& node : as<std::list<Node>>(graph))
        if (nodes != nullptr)
            give(nodes++, &node);
    return give(count, as<std::list<Node>>(graph).size());
}

/// The test's graphs have none of their own.
CUresult cuGraphGetEdges(CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, size_t* count) {
    return give(count, 0);
}
CUresult cuGraphNodeGetType(CUgraphNode /*node*/, CUgraphNodeType* type) {
    return give(type, CU_GRAPH_NODE_TYPE_KERNEL);
}
CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* parameters) {
    return give(parameters, as<Node>(node).parameters);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
    return traced("cuGraphInstantiateWithFlags", std::pair{executable, graph}, [&](auto) {
        std::vector<const Node*> order;
        for (const Node& node : as<std::list<Node>>(graph) | std::views::reverse)
            schedule(node, order);
        std::ranges::transform(order, std::back_inserter(state().executables.emplace_back()), &Node::dispatch);
        return give(executable, &state().executables.back());
    });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    return traced("cuGraphLaunch", std::pair{executable, stream}, [&](auto) {
        for (const Dispatch& dispatch : as<std::vector<Dispatch>>(executable))
            runOn(stream, dispatch);
        return CUDA_SUCCESS;
    });
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
