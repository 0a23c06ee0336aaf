#pragma once

#include "recorder/Collector.h"
#include "recorder/Modules.h"

#include <deque>

namespace fuelscope::recorder {

/// The host's end of one context's results. It makes no call to the driver, and outlives the context. Any thread may
/// call.
class Ring {
public:
    explicit Ring(Ledger& ledger);

    std::span<char> memory() const { return {m_memory.get(), m_memory.get_deleter().bytes}; }
    std::uint64_t words() const { return m_words; }

    /// The next result that has no launch yet belongs to this one.
    void expect(std::uint64_t launch, ImagePointer image, const collector::Order& order);
    bool isIdle() const;
    /// Passes on what has arrived, and ends the program if a kernel was stopped.
    void drain();
    /// No results will come for the last so many launches.
    void withdraw(std::size_t launches, record::Fate fate);

private:
    struct Expected {
        std::uint64_t launch = 0;
        ImagePointer image;
        std::uint64_t words = 0;
        std::uint64_t firstWord = 0; ///< Of the profile.
    };

    collector::RingHeader& header() const { return *reinterpret_cast<collector::RingHeader*>(m_memory.get()); }
    void takeResults();
    record::Count countOf(const Expected& expected) const;

    Ledger& m_ledger;
    std::uint64_t m_words;
    Mapping m_memory;
    mutable std::mutex m_mutex;
    std::deque<Expected> m_expected;
    std::uint64_t m_consumed = 0;
    std::uint64_t m_spent = 0;
};

} // namespace fuelscope::recorder
