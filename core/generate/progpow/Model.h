#pragma once

#include "generate/progpow/Program.h"

#include <stop_token>

namespace fuelscope::generate::progpow {

using Hash = std::array<std::uint32_t, 8>;
using Row = std::array<std::uint32_t, 16>;

/// An epoch's light cache, and the dataset that follows from it, row by row.
class Epoch {
public:
    Epoch(const Setup& setup, const std::stop_token& stop);

    const std::vector<Row>& lightCache() const { return m_light; }
    Row datasetRow(std::uint32_t index) const;
    std::uint32_t cacheWord(std::uint32_t index) const { return m_first[index / 16][index % 16]; }

private:
    unsigned m_parents;
    std::vector<Row> m_light;
    std::vector<Row> m_first;
};

struct Outcome {
    Hash mix;
    Hash finalHash;
    bool operator==(const Outcome&) const = default;
};

Outcome hashOnHost(const Setup& setup, const Epoch& epoch, const Hash& header, std::uint64_t nonce);

} // namespace fuelscope::generate::progpow
