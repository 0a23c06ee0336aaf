#pragma once

#include "support/Error.h"
#include "support/Limits.h"

#include <optional>
#include <string>
#include <vector>

namespace fuelscope::compile {

enum class Language : std::uint8_t { Ptx, Cuda, NvvmIr, NvvmBitcode };

/// By the file's ending, in any letter case.
Result<Language> languageOf(const std::string& path);

struct Source {
    Language language = Language::Ptx;
    std::string path; ///< Names it in messages, and says where its headers are.
    std::string text;
};

/// The oldest architecture with the fastest probes. It is used where there is no GPU to ask.
inline constexpr std::string_view portableArchitecture = "sm_80";

/// What is unset is left to the compiler.
struct Options {
    std::string architecture = {};
    std::vector<std::string> defines = {};
    std::vector<std::string> includeFolders = {};
    bool debug = false;
    bool lineInfo = false;
    bool fastMath = false;
    std::optional<unsigned> optimisation = {};
    std::optional<bool> flushDenormals = {};
    std::optional<bool> preciseDivision = {};
    std::optional<bool> preciseSquareRoot = {};
    std::optional<bool> contractToFma = {};
    std::chrono::milliseconds timeLimit = limits::compileTime;

    bool operator==(const Options&) const = default;
};

/// Accepts 90, sm_90 and compute_90, with or without a suffix such as `a`, and gives the sm_ form.
Result<std::string> normalisedArchitecture(std::string_view text);

struct Compiled {
    std::string ptx;
    std::string compiler; ///< "NVRTC 13.0"
    std::string log;
};

} // namespace fuelscope::compile
