#pragma once

#include "meter/ptx/Module.h"

/// Which register a name means, and which ones an instruction writes.
namespace fuelscope::ptx {

/// A name as ptxas reads it against a declaration such as `%r<9>`. It takes the digits as a number of 32 bits, so
/// `%r1`, `%r01` and `%r4294967297` are one register.
struct NumberedName {
    explicit NumberedName(std::string_view name);

    bool isIn(const Variable& range) const { return number && stem == range.name && *number < range.range; }
    bool operator==(const NumberedName&) const = default;

    std::string_view stem;
    std::optional<std::uint32_t> number;
};

/// False only if the instruction leaves the register of that name as it is. Scopes are the caller's concern.
bool mayWrite(const Module& module, const Statement& instruction, const NumberedName& name);

} // namespace fuelscope::ptx
