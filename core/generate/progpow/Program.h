#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

/// ProgPoW, after its specification (ifdefelse/ProgPOW) and those of Zano's and Ravencoin's variants.
namespace fuelscope::generate::progpow {

inline constexpr unsigned lanes = 16;
inline constexpr unsigned registers = 32;
inline constexpr unsigned loops = 64;
inline constexpr unsigned cacheWords = 4096;
inline constexpr std::uint32_t fnvPrime = 0x01000193;
inline constexpr std::uint32_t fnvBasis = 0x811c9dc5;

constexpr std::uint32_t fnv1a(std::uint32_t hash, std::uint32_t data) {
    return (hash ^ data) * fnvPrime;
}

struct Variant {
    std::string_view name;
    unsigned period;
    unsigned cacheLoads;
    unsigned mathSteps;
    unsigned epochLength;
    unsigned parents;
    unsigned mathShift;
    /// The closing permutation takes the opening one's output, and not the header and the seed.
    bool chainsState;
    std::string_view padding;
};

inline constexpr auto variants = std::to_array<Variant>({
    {"progpowz", 50, 12, 20, 30000, 256, 9, false, ""},
    {"0.9.2", 50, 12, 20, 30000, 256, 0, false, ""},
    {"0.9.3", 10, 11, 18, 30000, 256, 0, false, ""},
    // Its README pads the state, but its published vectors come out only without that.
    {"0.9.4", 10, 11, 18, 30000, 512, 0, true, ""},
    {"kawpow", 3, 11, 18, 7500, 512, 0, true, "rAVENCOINKAWPOW"},
});

class Kiss99 {
public:
    /// Hashes the four words into its state, one after another.
    explicit Kiss99(std::array<std::uint32_t, 4> seeds);
    std::uint32_t operator()();

private:
    std::array<std::uint32_t, 4> m_state{};
};

enum class Math : std::uint8_t {
    Add,
    Multiply,
    MultiplyHigh,
    Minimum,
    RotateLeft,
    RotateRight,
    And,
    Or,
    Xor,
    LeadingZeros,
    SetBits
};
enum class Merge : std::uint8_t { TimesThenAdd, XorThenTimes, RotateLeft, RotateRight };

/// Merges one value into a register.
struct Step {
    enum class Source : std::uint8_t { Cache, Math, Dataset };

    Source source = Source::Cache;
    unsigned first = 0; ///< A register, or a word of the dataset's entry.
    unsigned second = 0;
    Math math = Math::Add;
    unsigned target = 0;
    Merge merge = Merge::TimesThenAdd;
    unsigned rotation = 0;
};

std::vector<Step> drawProgram(const Variant& variant, std::uint64_t seed);

struct Sizes {
    std::uint32_t cacheRows = 0; ///< Of 64 bytes.
    std::uint32_t entries = 0;   ///< Of 256 bytes, in the dataset.
};

Sizes sizesOf(std::uint64_t epoch, bool small);

/// One parameter set.
struct Setup {
    Variant variant;
    std::uint64_t seed = 0;
    std::uint64_t epoch = 0;
    Sizes sizes;
};

} // namespace fuelscope::generate::progpow
