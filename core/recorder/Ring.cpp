#include "recorder/Ring.h"

#include <thread>

namespace fuelscope::recorder {

Ring::Ring(Ledger& ledger)
    : m_ledger(ledger), m_words(ledger.settings().profile ? 1 << 22 : 1 << 16),
      m_memory(ledger.require(mapMemory(sizeof(collector::RingHeader) + m_words * sizeof(std::uint64_t)))) {}

void Ring::expect(std::uint64_t launch, ImagePointer image, const collector::Order& order) {
    const std::scoped_lock lock(m_mutex);
    m_expected.push_back({launch, std::move(image), order.words(), order.firstWord});
}

bool Ring::isIdle() const {
    const std::scoped_lock lock(m_mutex);
    return m_expected.empty();
}

void Ring::drain() {
    const std::scoped_lock lock(m_mutex);
    takeResults();
    const meter::Alarm alarm = meter::alarmOf(std::atomic_ref(header().alarm));
    if (alarm == meter::Alarm::WildStore)
        m_ledger.stop(journal::Stop::WildStore, meter::wildStoreMessage() + " The program was ended.");
    if (alarm == meter::Alarm::None)
        return;
    // The kernel's result says what it spent, and ends the program. But none comes from a kernel that stops by a trap.
    for (int milliseconds = 0; milliseconds < 1000 && !m_expected.empty(); ++milliseconds) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        takeResults();
    }
    if (!m_expected.empty())
        m_ledger.finish(m_expected.front().launch, {record::Fate::OutOfFuel});
}

void Ring::withdraw(std::size_t launches, record::Fate fate) {
    const std::scoped_lock lock(m_mutex);
    for (; launches > 0 && !m_expected.empty(); --launches, m_expected.pop_back())
        m_ledger.finish(m_expected.back().launch, {fate});
}

void Ring::takeResults() {
    const std::uint64_t produced = std::atomic_ref(header().produced).load(std::memory_order_acquire);
    for (; !m_expected.empty() && produced - m_consumed >= m_expected.front().words; m_expected.pop_front()) {
        record::Count count = countOf(m_expected.front());
        m_consumed += m_expected.front().words;
        m_spent += count.fuel;
        m_ledger.finish(m_expected.front().launch, std::move(count));
    }
    std::atomic_ref(header().consumed) = m_consumed;
    std::atomic_ref(header().spentElsewhere) = m_ledger.board().fuel - m_spent;
}

record::Count Ring::countOf(const Expected& expected) const {
    const auto* ring = reinterpret_cast<const std::uint64_t*>(m_memory.get() + sizeof(collector::RingHeader));
    const auto& result = *reinterpret_cast<const collector::Result*>(ring + m_consumed % m_words);
    record::Count count{result.stopped != 0 ? record::Fate::OutOfFuel : record::Fate::Counted, result.fuel,
                        result.signature};
    if (!expected.image->counters.isProfile())
        return count;

    std::array<std::string, 2> regions; // The profile's rows have become one.
    regions[1].resize(expected.firstWord * sizeof *ring);
    for (std::uint64_t word = sizeof result / sizeof *ring; word < expected.words; ++word)
        regions[1].append(reinterpret_cast<const char*>(ring + (m_consumed + word) % m_words), sizeof *ring);
    const meter::Reading reading = meter::readCounters(expected.image->counters, regions);
    for (std::uint32_t block = 0; block < reading.blockCounts.size(); ++block)
        if (reading.blockCounts[block] != 0)
            count.profile.push_back({block, reading.blockCounts[block], reading.warpCounts[block]});
    return count;
}

} // namespace fuelscope::recorder
