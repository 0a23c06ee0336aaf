#pragma once

#include <array>
#include <cstdint>

/// The tables of Keccak's permutation, computed as FIPS 202 defines them.
namespace fuelscope::generate::progpow {

inline constexpr std::array<std::uint64_t, 24> keccakConstants = [] {
    std::array<std::uint64_t, 24> constants{};
    unsigned feedback = 1;
    for (std::uint64_t& constant : constants) {
        for (unsigned bit = 0; bit < 7; ++bit) {
            constant |= std::uint64_t{feedback & 1} << ((1U << bit) - 1);
            feedback = feedback << 1 ^ (feedback >> 7) * 0x171;
        }
    }
    return constants;
}();

/// Where each lane goes, and by how much it is rotated.
struct KeccakMove {
    unsigned to = 0;
    unsigned rotation = 0;
};

inline constexpr std::array<KeccakMove, 25> keccakMoves = [] {
    std::array<KeccakMove, 25> moves{};
    for (unsigned step = 1, lane = 1; step < moves.size(); ++step, lane = moves[lane].to)
        moves[lane] = {lane / 5 + 5 * ((2 * (lane % 5) + 3 * (lane / 5)) % 5), step * (step + 1) / 2 % 64};
    return moves;
}();

} // namespace fuelscope::generate::progpow
