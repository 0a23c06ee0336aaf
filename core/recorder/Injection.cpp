// Where the recorder starts, and how it hears of the program's calls: through CUPTI's callbacks.

#include "recorder/Calls.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <format>

namespace fuelscope::recorder {
namespace {

/// The little of CUPTI's interface that this needs, which has not changed since CUDA 4. Not every toolkit has its
/// header.
namespace cupti {

struct CallData {
    std::uint32_t isOnExit;
    const char* function;
    void* arguments;
    CUresult* status;
};

constexpr int driverDomain = 1;
constexpr int secondSubscriber = 39;

using Callback = void(void* own, int domain, std::uint32_t id, const CallData* call);
using Subscribe = int(void** subscriber, Callback* callback, void* own);
using EnableDomain = int(std::uint32_t enable, void* subscriber, int domain);
using EnableCallback = int(std::uint32_t enable, void* subscriber, int domain, std::uint32_t id);
using GetCallbackName = int(int domain, std::uint32_t id, const char** name);
constexpr std::uint32_t mostCallbacks = 4096;

} // namespace cupti

/// Never destroyed: the program may call the driver from its own destructors.
struct Injection {
    Cuda cuda;
    std::unique_ptr<Ledger> ledger;
    Recorder recorder{cuda, *ledger};
    pid_t process = getpid();
};

Injection* injection = nullptr;

/// The driver and the recorder make calls of their own, inside the program's. Those are not looked at.
struct ThreadState {
    unsigned depth = 0;
    Sequel* sequel = nullptr; ///< Owned. A plain pointer, since a thread's destructors may call the driver too.
};

thread_local ThreadState threadState;

const Handler& handlerOf(std::uint32_t id, std::string_view function) {
    static std::array<std::atomic<const Handler*>, cupti::mostCallbacks> known;
    std::atomic<const Handler*>& slot = known[id % known.size()];
    if (slot == nullptr)
        slot = new Handler(handlerFor(function.substr(0, function.find('_'))));
    return *slot;
}

void onCall(void* /*own*/, int /*domain*/, std::uint32_t id, const cupti::CallData* call) {
    ThreadState& state = threadState;
    if (call->isOnExit == 0) {
        if (state.depth++ != 0)
            return;
        if (const Handler& handler = handlerOf(id, call->function); handler.enter != nullptr) {
            const bool perThread = std::string_view(call->function).ends_with("_ptsz");
            state.sequel = new Sequel(handler.enter({injection->recorder, call->arguments, perThread}));
        }
        return;
    }
    // The call that loaded the recorder has an exit but no entry.
    if (state.depth == 1) {
        if (const std::unique_ptr<Sequel> sequel(std::exchange(state.sequel, nullptr)); sequel && *sequel)
            (*sequel)(*call->status);
        // Whatever the call was, the program may be about to read what a kernel wrote.
        if (!handlerOf(id, call->function).isLaunch)
            injection->recorder.drain();
    }
    state.depth -= std::min(state.depth, 1U);
}

/// The recorder makes these for each launch, and hearing of a call takes time. None gives the program a result.
void ignoreOwnCalls(SharedLibrary& library, void* subscriber) {
    constexpr auto ignored =
        std::to_array<std::string_view>({"cuCtxGetId", "cuStreamIsCapturing", "cuEventRecord", "cuStreamWaitEvent"});
    auto* nameOf = library.find<cupti::GetCallbackName>("cuptiGetCallbackName");
    auto* enable = library.find<cupti::EnableCallback>("cuptiEnableCallback");
    for (std::uint32_t id = 1; nameOf != nullptr && enable != nullptr && id < cupti::mostCallbacks; ++id)
        if (const char* name = nullptr; nameOf(cupti::driverDomain, id, &name) == 0 && name != nullptr &&
                                        std::ranges::contains(ignored, split(name, '_')[0]))
            enable(0, subscriber, cupti::driverDomain, id);
}

Result<void> subscribe(const std::vector<std::string>& candidates) {
    for (const std::string& path : candidates) {
        Result<SharedLibrary> library = SharedLibrary::open(path);
        auto* start = library ? library->find<cupti::Subscribe>("cuptiSubscribe") : nullptr;
        auto* enable = library ? library->find<cupti::EnableDomain>("cuptiEnableDomain") : nullptr;
        if (start == nullptr || enable == nullptr)
            continue;
        void* subscriber = nullptr;
        const int status = start(&subscriber, onCall, nullptr);
        if (status == cupti::secondSubscriber)
            return missing("the program is already under a profiler, and NVIDIA's CUPTI serves only one at a time",
                           "Record it without the profiler.");
        if (status == 0 && enable(1, subscriber, cupti::driverDomain) == 0) {
            ignoreOwnCalls(*library, subscriber);
            return {};
        }
    }
    return missing("recording needs NVIDIA's CUPTI, and no libcupti.so that works with this driver was found",
                   "Install the toolkit's cuda-cupti package, or set FUELSCOPE_CUPTI to the library.");
}

void drainForever() {
    // The program's signals are for its own threads.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (;;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        injection->recorder.drain();
    }
}

void finishAtExit() {
    if (getpid() != injection->process || threadState.depth != 0)
        return;
    ++threadState.depth;
    injection->recorder.finish();
    --threadState.depth;
}

void start(const char* folder) {
    Result<std::unique_ptr<Ledger>> opened = Ledger::open(folder);
    if (!opened) {
        std::ignore = std::fputs(("fuelscope: " + opened.error().toString() + '\n').c_str(), stderr);
        _exit(journal::exitStatusOf(journal::Stop::Failure));
    }
    const Ledger& ledger = **opened;
    const Cuda cuda{ledger.require(SharedLibrary::open("libcuda.so.1"))};
    if (!cuda.library.firstMissing().empty())
        ledger.stop(journal::Stop::Failure,
                    std::format("recording needs a driver for CUDA 12.4 or later: this one lacks {}",
                                cuda.library.firstMissing()));
    ledger.followStop();
    injection = new Injection{cuda, *std::move(opened)};
    ledger.require(subscribe(ledger.settings().cuptis));
    std::thread(drainForever).detach();
    std::ignore = std::atexit(finishAtExit);
}

} // namespace
} // namespace fuelscope::recorder

/// The driver calls this as it starts, in the library that CUDA_INJECTION64_PATH names.
extern "C" int InitializeInjection() { // NOLINT(readability-identifier-naming)
    const char* folder = std::getenv(fuelscope::record::journal::folderVariable);
    if (folder != nullptr && fuelscope::recorder::injection == nullptr)
        fuelscope::recorder::start(folder);
    return 1;
}
