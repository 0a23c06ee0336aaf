#include "generate/progpow/Model.h"

#include "generate/progpow/Keccak.h"

#include <QCryptographicHash>

#include <algorithm>
#include <bit>
#include <numeric>

namespace fuelscope::generate::progpow {
namespace {

template <typename Digest>
Digest keccak(std::span<const std::uint32_t> words) {
    Digest digest{};
    QCryptographicHash::hashInto(std::span(reinterpret_cast<char*>(digest.data()), sizeof digest),
                                 QByteArrayView(reinterpret_cast<const char*>(words.data()), words.size_bytes()),
                                 sizeof digest == 64 ? QCryptographicHash::Keccak_512 : QCryptographicHash::Keccak_256);
    return digest;
}

/// Keccak-f[800] on these words, followed by the padding's letters.
Hash permuted(std::vector<std::uint32_t> state, std::string_view padding) {
    state.insert(state.end(), padding.begin(), padding.end());
    state.resize(25);
    for (const std::uint64_t constant : std::span(keccakConstants).first(22)) {
        std::array<std::uint32_t, 5> parity{};
        std::array<std::uint32_t, 25> moved{};
        for (unsigned lane = 0; lane < 25; ++lane)
            parity[lane % 5] ^= state[lane];
        for (unsigned lane = 0; lane < 25; ++lane)
            moved[keccakMoves[lane].to] =
                std::rotl(state[lane] ^ parity[(lane + 4) % 5] ^ std::rotl(parity[(lane + 1) % 5], 1),
                          keccakMoves[lane].rotation);
        for (unsigned lane = 0; lane < 25; ++lane)
            state[lane] = moved[lane] ^ (~moved[lane / 5 * 5 + (lane + 1) % 5] & moved[lane / 5 * 5 + (lane + 2) % 5]);
        state[0] ^= static_cast<std::uint32_t>(constant);
    }
    Hash first{};
    std::ranges::copy_n(state.begin(), first.size(), first.begin());
    return first;
}

std::uint32_t calculate(Math math, std::uint32_t a, std::uint32_t b) {
    switch (math) {
    case Math::Add: return a + b;
    case Math::Multiply: return a * b;
    case Math::MultiplyHigh: return std::uint64_t{a} * b >> 32;
    case Math::Minimum: return std::min(a, b);
    case Math::RotateLeft: return std::rotl(a, b % 32);
    case Math::RotateRight: return std::rotr(a, b % 32);
    case Math::And: return a & b;
    case Math::Or: return a | b;
    case Math::Xor: return a ^ b;
    case Math::LeadingZeros: return std::countl_zero(a) + std::countl_zero(b);
    case Math::SetBits: break;
    }
    return std::popcount(a) + std::popcount(b);
}

std::uint32_t merged(const Step& step, std::uint32_t old, std::uint32_t value) {
    return std::array{old * 33 + value, (old ^ value) * 33, std::rotl(old, step.rotation) ^ value,
                      std::rotr(old, step.rotation) ^ value}[std::to_underlying(step.merge)];
}

Hash mixOf(const Setup& setup, const Epoch& epoch, std::uint32_t low, std::uint32_t high) {
    const std::vector<Step> program = drawProgram(setup.variant, setup.seed);
    std::array<std::array<std::uint32_t, registers>, lanes> mix{};
    for (unsigned lane = 0; lane < lanes; ++lane)
        std::ranges::generate(mix[lane], Kiss99({low, high, lane, lane}));
    for (unsigned loop = 0; loop < loops; ++loop) {
        std::array<Row, 4> entry{};
        std::ranges::generate(entry, [&, row = mix[loop % lanes][0] % setup.sizes.entries * 4] mutable {
            return epoch.datasetRow(row++);
        });
        for (unsigned lane = 0; lane < lanes; ++lane) {
            auto& own = mix[lane];
            const unsigned part = (lane ^ loop) % lanes;
            for (const Step& step : program)
                own[step.target] =
                    merged(step, own[step.target],
                           step.source == Step::Source::Cache  ? epoch.cacheWord(own[step.first] % cacheWords)
                           : step.source == Step::Source::Math ? calculate(step.math, own[step.first], own[step.second])
                                                               : entry[part / 4][part % 4 * 4 + step.first]);
        }
    }
    Hash digest{};
    digest.fill(fnvBasis);
    for (unsigned lane = 0; lane < lanes; ++lane)
        digest[lane % 8] = fnv1a(digest[lane % 8], std::ranges::fold_left(mix[lane], fnvBasis, fnv1a));
    return digest;
}

} // namespace

Epoch::Epoch(const Setup& setup, const std::stop_token& stop)
    : m_parents(setup.variant.parents), m_light(setup.sizes.cacheRows) {
    Hash seed{};
    for (std::uint64_t epoch = 0; epoch < setup.epoch; ++epoch)
        seed = keccak<Hash>(seed);
    const std::size_t rows = m_light.size();
    m_light[0] = keccak<Row>(seed);
    for (std::size_t row = 1; row < rows && !stop.stop_requested(); ++row)
        m_light[row] = keccak<Row>(m_light[row - 1]);
    for (std::size_t visit = 0; visit < 3 * rows && !stop.stop_requested(); ++visit) {
        Row& row = m_light[visit % rows];
        std::ranges::transform(m_light[(visit + rows - 1) % rows], m_light[row[0] % rows], row.begin(), std::bit_xor());
        row = keccak<Row>(row);
    }
    for (std::uint32_t row = 0; row < cacheWords / 16; ++row)
        m_first.push_back(datasetRow(row));
}

Row Epoch::datasetRow(std::uint32_t index) const {
    const auto fnv1 = [](std::uint32_t hash, std::uint32_t data) { return hash * fnvPrime ^ data; };
    Row row = m_light[index % m_light.size()];
    row[0] ^= index;
    row = keccak<Row>(row);
    for (std::uint32_t parent = 0; parent < m_parents; ++parent)
        std::ranges::transform(row, m_light[fnv1(index ^ parent, row[parent % 16]) % m_light.size()], row.begin(),
                               fnv1);
    return keccak<Row>(row);
}

Outcome hashOnHost(const Setup& setup, const Epoch& epoch, const Hash& header, std::uint64_t nonce) {
    const Variant& variant = setup.variant;
    std::vector<std::uint32_t> state(header.begin(), header.end());
    state.insert(state.end(), {static_cast<std::uint32_t>(nonce), static_cast<std::uint32_t>(nonce >> 32)});
    const Hash opened = permuted(state, variant.padding);
    const std::uint32_t low = state[8] = variant.chainsState ? opened[0] : std::byteswap(opened[1]);
    const std::uint32_t high = state[9] = variant.chainsState ? opened[1] : std::byteswap(opened[0]);
    const Hash mix = mixOf(setup, epoch, low, high);
    if (variant.chainsState)
        state.assign(opened.begin(), opened.end());
    state.insert(state.end(), mix.begin(), mix.end());
    return {mix, permuted(state, variant.padding)};
}

} // namespace fuelscope::generate::progpow
