#include "meter/check/Strip.h"

#include "meter/check/Tokens.h"
#include "meter/ptx/Operands.h"
#include "meter/ptx/Parser.h"
#include "meter/tig/TigProtocol.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace fuelscope::audit {
namespace {

bool isScriptName(std::string_view token) {
    constexpr auto names =
        std::to_array<std::string_view>({"r_signature", "r_fuelusage", "r_fuel_usage", "r_fuel_backup", "r_fuel_addr",
                                         "r_temp_fuel", "r_sig_addr", "p_fuel", "$FUEL_EXCEEDED", "$NORMAL_EXIT"});
    return std::ranges::contains(names, token);
}

/// From version 3 on, the name of a global says it.
unsigned probeVersionOf(const ptx::Module& module, const meter::Names& names) {
    const std::string stem = names.global("probes");
    for (const ptx::Variable& variable : module.variables)
        if (variable.name.starts_with(stem))
            return std::max(parseNumber<unsigned>(variable.name.substr(stem.size())).value_or(0), 3U);
    return module.findVariable(names.global("meter")) != nullptr ? 2 : 1;
}

class Stripper {
public:
    explicit Stripper(Stripped& result)
        : m_result(result), m_module(*result.metered), m_marker(result.names.marker()) {}

    std::string run() {
        for (std::size_t index = 0; index < m_module.functions.size(); ++index)
            takeApart(index);
        if (m_result.producer == Producer::Fuelscope) {
            cutDeclarations();
            cutMarkedLines();
        }
        std::ranges::sort(m_cuts, {}, &ptx::Span::begin);

        std::string text;
        std::uint32_t copied = 0;
        for (const ptx::Span cut : m_cuts) {
            if (cut.begin > copied || m_result.insertions.empty()) {
                text += m_module.textOf({copied, cut.begin});
                m_result.insertions.push_back({static_cast<std::uint32_t>(text.size()), cut.begin});
            }
            m_result.insertions.back().end = copied = std::max(copied, cut.end);
        }
        return text.append(m_module.text, copied);
    }

private:
    std::string_view lineAround(std::uint32_t offset) const {
        return m_module.lines.line(m_module.text, m_module.lines.lineAt(offset));
    }

    /// With its line, if it has that to itself.
    void cut(ptx::Span span) {
        const auto start = static_cast<std::uint32_t>(m_module.lines.startOf(m_module.lines.lineAt(span.begin)));
        const auto end = static_cast<std::uint32_t>(m_module.lines.startOf(m_module.lines.lineAt(span.end - 1) + 1));
        const std::string_view after = trimmed(m_module.textOf({span.end, end}));
        const bool alone =
            trimmed(m_module.textOf({start, span.begin})).empty() && (after.empty() || after.starts_with("//"));
        m_cuts.push_back(alone ? ptx::Span{start, end} : span);
    }

    /// A twin's body is the original's. All between that and the original's header is the meter's, like a dispatcher.
    void takeApart(std::size_t index) {
        const ptx::Function& function = m_module.functions[index];
        m_result.isProbe.emplace_back(function.statements.size(), true);
        const auto isOurs = [&](std::size_t other, std::string_view kind) {
            return m_result.probeVersion > 1 && other < m_module.functions.size() &&
                   m_module.functions[other].name.starts_with(m_result.names.global(kind));
        };
        if (isOurs(index, "dispatch")) {
            cut(function.span);
        } else if (!isOurs(index, "body_") && isOurs(index + 1, "body_")) {
            const ptx::Function& twin = m_module.functions[index + 1];
            std::uint32_t headerEnd = 0;
            anyToken(m_module, {twin.span.begin, twin.bodyBegin}, [&](std::string_view token) {
                headerEnd = m_module.offsetOf(token) + static_cast<std::uint32_t>(token.size());
                return false;
            });
            cut({function.bodyBegin, headerEnd});
        } else {
            markProbes(function);
            m_result.isMetered.push_back(isMetered(function));
        }
    }

    /// A skipped function can have probes too, which pass the state on.
    bool isMetered(const ptx::Function& function) const {
        const auto has = [&](std::string_view code) {
            const std::string tokens = m_result.names.localise(code);
            for (std::size_t index = 0; index < function.statements.size(); ++index)
                if (m_result.isProbe.back()[index] &&
                    tokensOf(m_module, function.statements[index].span).starts_with(tokens))
                    return true;
            return false;
        };
        if (m_result.probeVersion > 1)
            return has(".reg .pred %fs_metered");
        if (m_result.probeVersion == 1 && has(".reg .b32 %fs_state"))
            return has("mad.lo.u32 %fs_state");
        return std::ranges::contains(m_result.isProbe.back(), true);
    }

    void markProbes(const ptx::Function& function) {
        const std::vector<ptx::Statement>& statements = function.statements;
        std::vector<bool>& isProbe = m_result.isProbe.back();
        const bool ours = m_result.producer == Producer::Fuelscope;
        for (std::size_t index = 0; index < statements.size(); ++index) {
            isProbe[index] = anyToken(m_module, statements[index].span, [&](std::string_view token) {
                const bool setsError = token == meter::tig::errorGlobal && index > 0 && isProbe[index - 1];
                return ours ? m_result.names.owns(token) : isScriptName(token) || setsError;
            });
        }
        if (m_result.probeVersion == 1)
            markFirstNamelessProbes(function, isProbe);
        const std::string past = m_result.names.localise("$fs_past");
        for (std::size_t index = 1; m_result.probeVersion > 1 && index < statements.size(); ++index)
            if (m_module.textOf(statements[index].span).starts_with(past))
                isProbe[index - 1] = true;
        for (std::size_t index = 0; index < statements.size(); ++index)
            if (isProbe[index])
                cut(statements[index].span);
    }

    /// In version 1, the report at a function's end is followed by an `exit`, and may have a `ret` before it.
    void markFirstNamelessProbes(const ptx::Function& function, std::vector<bool>& isProbe) const {
        const auto is = [&](std::size_t index, const std::string& tokens) {
            return tokensOf(m_module, function.statements[index].span) == tokens;
        };
        const std::string label = m_result.names.localise("$fs_exit :");
        std::size_t report = isProbe.size() < 2 ? 0 : isProbe.size() - 2;
        while (report > 0 && isProbe[report] && !is(report, label))
            --report;
        if (report == 0 || !isProbe[report] || !is(isProbe.size() - 1, "exit ;"))
            return;
        isProbe.back() = true;
        if (function.isKernel || !is(report - 1, "ret ;"))
            return;
        // The original's own `ret` is in a block, which has a probe. Comments settle it where a function has none.
        bool signedBlock = false;
        for (std::size_t after = report - 1; after > 0 && isProbe[after - 1]; --after)
            signedBlock |= m_module.textOf(function.statements[after - 1].span).starts_with("mad.lo.u32");
        const bool commented = lineAround(function.statements[report].span.begin).contains(m_marker);
        isProbe[report - 1] =
            report > 1 && isProbe[report - 2] &&
            (commented ? lineAround(function.statements[report - 1].span.begin).contains(m_marker) : !signedBlock);
    }

    /// The meter's globals, and the prototypes of its functions.
    void cutDeclarations() {
        std::uint32_t start = ptx::none;
        bool isOurs = false;
        bool inInitialiser = false;
        std::string_view previous;
        const auto visit = [&](std::string_view token) {
            if (token == ".weak" || ((token == ".global" || token == ".func") && previous != ".weak")) {
                start = m_module.offsetOf(token);
                isOurs = inInitialiser = false;
            }
            inInitialiser |= token == "=";
            isOurs |= !inInitialiser && m_result.names.owns(token);
            if (token == ";" && isOurs && start != ptx::none)
                cut({start, m_module.offsetOf(token) + 1});
            start = token == ";" ? ptx::none : start;
            previous = token;
            return false;
        };
        std::uint32_t begin = m_module.header.end;
        for (const ptx::Function& function : m_module.functions) {
            anyToken(m_module, {std::exchange(begin, function.span.end), function.span.begin}, visit);
            start = ptx::none;
        }
        anyToken(m_module, {begin, m_module.whole().end}, visit);
    }

    void cutMarkedLines() {
        const std::string& text = m_module.text;
        for (std::uint32_t line = 2; line <= m_module.lines.count(); ++line) {
            const std::string_view content = trimmed(m_module.lines.line(text, line));
            ptx::Span span{static_cast<std::uint32_t>(m_module.lines.startOf(line)),
                           static_cast<std::uint32_t>(m_module.lines.startOf(line + 1))};
            if (content.starts_with(m_marker + "split"))
                span.begin -=
                    m_module.textOf(span).ends_with("\r\n") && m_module.textOf({0, span.begin}).ends_with("\r\n") ? 2
                                                                                                                  : 1;
            const std::uint32_t function = content.starts_with(".maxnreg ") && content.contains(m_marker)
                                               ? m_module.functionAt(span.begin)
                                               : ptx::none;
            if (function != ptx::none)
                m_result.registerCaps[m_module.functions[function].name] =
                    parseNumber<unsigned>(split(content, ' ')[1]).value_or(0);
            if (function != ptx::none || content.starts_with(m_marker))
                m_cuts.push_back(span);
        }
    }

    Stripped& m_result;
    const ptx::Module& m_module;
    std::string m_marker;
    std::vector<ptx::Span> m_cuts;
};

} // namespace

std::string_view nameOf(Producer producer) {
    constexpr auto names =
        std::to_array<std::string_view>({"Fuelscope", "TIG's script of 2025", "TIG's script of 2026", "nobody"});
    return names[std::to_underlying(producer)];
}

std::uint32_t Stripped::originalOffset(std::uint32_t offset) const {
    const auto next = std::ranges::upper_bound(insertions, offset, {}, &meter::Insertion::begin);
    return next == insertions.begin()
               ? offset
               : next[-1].originalOffset +
                     static_cast<std::uint32_t>(offset - std::min<std::size_t>(offset, next[-1].end));
}

std::uint32_t Stripped::meteredOffset(std::uint32_t offset) const {
    const auto next = std::ranges::upper_bound(insertions, offset, {}, &meter::Insertion::originalOffset);
    return next == insertions.begin() ? offset
                                      : static_cast<std::uint32_t>(next[-1].end) + offset - next[-1].originalOffset;
}

std::string Stripped::recoveredText() const {
    std::string text;
    std::uint32_t copied = 0;
    for (const ptx::Function& function :
         producer == Producer::Tig2025 ? metered->functions : std::span<const ptx::Function>()) {
        for (std::size_t index = 1; index < function.statements.size(); ++index) {
            // At a `ret`, the limit test goes on to the normal exit.
            if (!metered->textOf(function.statements[index - 1].span).ends_with("bra $FUEL_EXCEEDED;") ||
                metered->textOf(function.statements[index].span) == "bra $NORMAL_EXIT;")
                continue;
            const std::uint32_t at = originalOffset(function.statements[index - 1].span.begin);
            text.append(original->textOf({std::exchange(copied, at), at})).append("\ttrap;\n");
        }
    }
    return text.append(original->text, copied);
}

bool isMetered(const ptx::Module& module) {
    return meter::findOwnMeter(module) || meter::tig::findScriptProbes(module);
}

Result<Stripped> strip(std::shared_ptr<const ptx::Module> metered) {
    Stripped result;
    result.metered = std::move(metered);
    const ptx::Module& module = *result.metered;
    if (const auto counters = meter::findOwnMeter(module)) {
        result.names = meter::Names::ofGlobal(std::string_view(module.text).substr(*counters));
        result.probeVersion = probeVersionOf(module, result.names);
        if (result.probeVersion > meter::probeVersion)
            return badInput(std::format("this file's probes have version {}, and this release knows only up to {}",
                                        result.probeVersion, meter::probeVersion),
                            {module.fileName}, "Use a newer Fuelscope.");
    } else if (const auto declared = meter::tig::findScriptProbes(module)) {
        result.producer = module.textOf(module.functions[module.functionAt(*declared)].span).contains("r_fuelusage")
                              ? Producer::Tig2025
                              : Producer::Tig2026;
    } else {
        return badInput("this file has no probes of Fuelscope's or of TIG's", {module.fileName});
    }
    result.original =
        std::make_shared<ptx::Module>(FS_TRY(ptx::parse(Stripper(result).run(), module.fileName + " (stripped)")));
    const auto isOriginal = [&](const ptx::Function& function) { return !result.names.owns(function.name); };
    if (result.isMetered.size() != result.original->functions.size() ||
        !std::ranges::equal(result.original->functions, module.functions | std::views::filter(isOriginal), {},
                            &ptx::Function::name, &ptx::Function::name))
        return badInput("the probes cannot be told from the rest of this file", {module.fileName});
    return result;
}

} // namespace fuelscope::audit
