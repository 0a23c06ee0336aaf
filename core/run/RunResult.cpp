#include "run/RunResult.h"

#include <algorithm>
#include <array>

namespace fuelscope::run {

std::string_view nameOf(Status status) {
    constexpr auto names = std::to_array<std::string_view>({"ok", "out-of-fuel", "fault", "timeout"});
    return names[std::to_underlying(status)];
}

std::string Difference::toString() const {
    return "first at element " + std::to_string(index) + ": plain " + plain + ", metered " + metered;
}

double Measurement::median() const {
    return (milliseconds[(milliseconds.size() - 1) / 2] + milliseconds[milliseconds.size() / 2]) / 2;
}

bool RunResult::buffersMatch() const {
    return std::ranges::none_of(buffers, [](const BufferResult& buffer) { return buffer.firstDifference.has_value(); });
}

} // namespace fuelscope::run
