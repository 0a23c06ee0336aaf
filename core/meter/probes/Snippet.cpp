#include "meter/probes/Snippet.h"

#include "meter/ptx/Operands.h"

#include <array>
#include <utility>

namespace fuelscope::meter {
namespace {

struct PurposeText {
    std::string_view name;
    std::string_view explanation;
};

constexpr auto purposes = std::to_array<PurposeText>({
    {"setup", "Declares the meter's counters and registers, and gives them their first values."},
    {"signature", "Folds this block's signature into the thread's state, so that the path it takes shows in the run's "
                  "signature."},
    {"fuel",
     "Adds the price of this block to the thread's fuel, with that of any later blocks that always run when it does."},
    {"limit", "Lets loops and recursion stop. Once a thread has spent its budget, it adds its fuel to the run's total, "
              "and ends if the total has passed the limit."},
    {"call",
     "Carries the thread's fuel and signature across calls, in registers. A function's body gets a second header "
     "with one more parameter, and the module's calls go there. The original header stays for other callers."},
    {"exit", "Reports the thread's fuel and signature when it ends. A warp sums them first, and one lane adds the sums "
             "to a counter."},
    {"profile", "Counts how often threads enter this block, and how many lanes of their warps are active."},
    {"split",
     "The original has more statements on this line. The line break above was added to make room for a probe."},
    {"guard", "Keeps the kernel from changing its own bill. A store that reaches the meter's counters, or local memory "
              "outside the program's variables, ends the launch with a trap."},
});

} // namespace

std::string_view nameOf(Purpose purpose) {
    return purposes[std::to_underlying(purpose)].name;
}

std::string_view explanationOf(Purpose purpose) {
    return purposes[std::to_underlying(purpose)].explanation;
}

std::optional<Purpose> purposeOf(std::string_view line, const Names& names) {
    const std::string marker = names.marker();
    const std::size_t at = line.find(marker);
    for (std::size_t index = 0; at != std::string_view::npos && index < purposes.size(); ++index)
        if (line.substr(at + marker.size()).starts_with(purposes[index].name))
            return static_cast<Purpose>(index);
    return std::nullopt;
}

std::string textOf(const ptx::Module& module, const ptx::Operand& operand) {
    std::string text;
    ptx::anyToken(module, operand.span, [&](std::string_view token) { return text.append(token).empty(); });
    return text;
}

Snippet::Snippet(Purpose purpose, std::string_view code, const Names& names, std::string_view lineBreak) {
    const std::string localised = names.localise(code);
    for (const std::string_view line : split(localised, '\n')) {
        if (trimmed(line).empty())
            continue;
        const std::size_t note = std::min(line.find("##"), line.size());
        const std::string_view statement = trimmed(line.substr(0, note));
        m_end.append(statement.empty() || statement.ends_with(':') ? "" : "\t").append(statement);
        m_end.append(statement.empty() ? "" : " ").append(names.marker()).append(nameOf(purpose));
        m_end.append(line.substr(std::min(note + 2, line.size()))).append(lineBreak);
    }
    for (std::size_t at = 0; (at = m_end.find('#')) != std::string::npos; m_end.erase(0, at + 2))
        m_pieces.push_back({m_end.substr(0, at), static_cast<std::size_t>(m_end[at + 1] - '0')});
}

void Snippet::appendTo(std::string& out, std::initializer_list<std::string_view> arguments) const {
    for (const Piece& piece : m_pieces)
        out.append(piece.text).append(arguments.begin()[piece.argument]);
    out.append(m_end);
}

} // namespace fuelscope::meter
