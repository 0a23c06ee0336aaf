#include "recorder/Recorder.h"

#include <algorithm>

namespace fuelscope::recorder {

Recorder::Recorder(const Cuda& cuda, Ledger& ledger)
    : m_cuda(cuda), m_ledger(ledger), m_modules(cuda, ledger), m_keeper(cuda, ledger) {}

Channel* Recorder::channel() {
    unsigned long long context = 0;
    if (m_cuda.cuCtxGetId(nullptr, &context) != CUDA_SUCCESS)
        return nullptr;
    if (const auto known = m_channels.find(context); known != m_channels.end())
        return &known->second;
    const std::scoped_lock lock(m_draining);
    return &m_channels.try_emplace(context, m_cuda, m_ledger, m_modules, m_rings.emplace_back(m_ledger)).first->second;
}

bool Recorder::isCapturing(CUstream stream) const {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return m_cuda.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Sequel Recorder::launch(const LaunchCall& call) {
    if (isCapturing(call.stream))
        return {};
    std::unique_lock lock(m_launching);
    Channel* const context = channel();
    TargetPointer target = context != nullptr ? context->find(call.function) : nullptr;
    if (!target) {
        return [this](CUresult status) {
            if (status == CUDA_SUCCESS)
                m_ledger.stop(journal::Stop::Failure,
                              "the program launched a kernel that the recorder cannot identify");
        };
    }

    // In the journal before the call, which under CUDA_LAUNCH_BLOCKING may be the program's last.
    const journal::Launched launched{m_ledger.board().launches++, target->number, call.shape};
    m_ledger.write(launched);
    if (target->image)
        context->joinChain(call.stream);
    if (const auto occurrence = m_keeper.claim(*target))
        m_keeper.keep(*context, *target, call, launched, *occurrence);
    if (!target->image)
        return {};

    context->ring().expect(launched.number, target->image, target->ownOrder);
    return [lock = std::move(lock), context, target = std::move(target), stream = call.stream](CUresult status) {
        if (status == CUDA_SUCCESS && context->collect(*target, stream))
            context->extendChain(stream);
        else
            context->withdraw(1);
    };
}

Sequel Recorder::instantiate(const CUgraphExec* executable, CUgraph graph, CUgraphNode node) {
    std::unique_lock lock(m_launching);
    Channel* const context = channel();
    if (context == nullptr || graph == nullptr)
        return {};
    auto chained = std::make_unique<ChainedGraph>(m_cuda, *context);
    std::vector<Site> sites = m_ledger.require(chained->chain(graph));
    return [=, this, lock = std::move(lock), chained = std::move(chained)](CUresult status) mutable {
        chained.reset();
        if (status != CUDA_SUCCESS)
            return;
        std::vector<Site>& known = m_graphs[*executable];
        // An update pairs the nodes of two graphs by their order, and the program goes on naming those of the first.
        auto place = node == nullptr ? known.begin() : std::ranges::find(known, node, &Site::node);
        for (auto site = sites.begin(); site != sites.end() && place != known.end(); ++site, ++place)
            *place = {place->node, site->target, site->shape};
        if (known.empty())
            known = sites;
    };
}

Sequel Recorder::changeKernelNode(CUgraphExec executable, CUgraphNode node, CUfunction function, record::Shape shape) {
    return [=, this](CUresult status) {
        const std::scoped_lock lock(m_launching);
        std::vector<Site>& sites = m_graphs[executable];
        const auto site = std::ranges::find(sites, node, &Site::node);
        if (status != CUDA_SUCCESS || site == sites.end())
            return;
        Channel* const context = channel();
        const TargetPointer target = context != nullptr ? context->find(function) : nullptr;
        // Its collector would read another module's counters.
        if (!target || target->order.counters != site->target->order.counters)
            m_ledger.stop(
                journal::Stop::Failure,
                "the program gave a node of an executable graph a kernel of another module, which cannot be metered");
        *site = {node, target, shape};
    };
}

Sequel Recorder::launchGraph(CUgraphExec executable, CUstream stream) {
    if (isCapturing(stream))
        return {};
    std::unique_lock lock(m_launching);
    Channel* const context = channel();
    const auto graph = m_graphs.find(executable);
    if (context == nullptr || graph == m_graphs.end())
        return {};

    std::size_t metered = 0;
    for (const Site& site : graph->second) {
        const std::uint64_t number = m_ledger.board().launches++;
        m_ledger.write(journal::Launched{number, site.target->number, site.shape});
        if (m_keeper.claim(*site.target))
            m_keeper.refuse(*site.target, number, "it is part of a graph, which cannot be stopped halfway");
        if (site.target->image) {
            context->ring().expect(number, site.target->image, site.target->order);
            ++metered;
        }
    }
    if (metered == 0)
        return {};
    context->joinChain(stream);
    return [lock = std::move(lock), context, stream, metered](CUresult status) {
        if (status == CUDA_SUCCESS)
            context->extendChain(stream);
        else
            context->withdraw(metered);
    };
}

void Recorder::forgetGraph(CUgraphExec executable) {
    const std::scoped_lock lock(m_launching);
    m_graphs.erase(executable);
}

void Recorder::forgetStream() {
    const std::scoped_lock lock(m_launching);
    for (auto& entry : m_channels)
        entry.second.forgetStream();
}

void Recorder::forgetModule(const void* handle) {
    finish();
    const std::scoped_lock lock(m_launching);
    m_modules.remove(handle);
    for (auto& entry : m_channels)
        entry.second.forgetTargets();
}

void Recorder::finish() {
    const std::scoped_lock lock(m_launching);
    for (auto& entry : m_channels)
        entry.second.finish();
}

void Recorder::drain() {
    m_ledger.followStop();
    const std::scoped_lock lock(m_draining);
    for (Ring& ring : m_rings)
        ring.drain();
}

} // namespace fuelscope::recorder
