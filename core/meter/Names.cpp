#include "meter/Names.h"

#include <cstring>
#include <set>

namespace fuelscope::meter {
namespace {

/// Collects the digits of every `stem`, digits, `_` or `:` in the text that follows one of the characters `before`.
void collectSuffixes(std::string_view text, std::string_view before, std::string_view stem,
                     std::set<std::string_view>& used) {
    // memmem, because std::string_view::find stops at every 'f', and PTX is full of them.
    for (const char* at = text.data();
         (at = static_cast<const char*>(memmem(at, text.end() - at, stem.data(), stem.size()))) != nullptr; ++at) {
        const std::string_view rest(at + stem.size(), text.end());
        const std::size_t digits = rest.find_first_not_of("0123456789");
        if (at != text.data() && before.contains(at[-1]) && digits != std::string_view::npos &&
            (rest[digits] == '_' || rest[digits] == ':'))
            used.insert(rest.substr(0, digits));
    }
}

} // namespace

Names Names::unusedIn(std::string_view text) {
    std::set<std::string_view> used;
    collectSuffixes(text, "%$ ", "fs", used);
    collectSuffixes(text, "_", "fuelscope", used);
    Names names;
    for (unsigned number = 1; used.contains(names.m_suffix); ++number)
        names.m_suffix = std::to_string(number);
    return names;
}

std::string Names::localise(std::string_view code) const {
    return replaced(replaced(code, "fs_", "fs" + m_suffix + "_"), "__fuelscope_", global(""));
}

std::optional<std::uint32_t> findOwnMeter(const ptx::Module& module) {
    for (const ptx::Variable& variable : module.variables) {
        constexpr std::string_view last = "_stripes";
        if (variable.name.starts_with("__fuelscope") && variable.name.ends_with(last) &&
            module.findVariable(variable.name.substr(0, variable.name.size() - last.size()) + "_alarm") != nullptr)
            return variable.offset;
    }
    return std::nullopt;
}

} // namespace fuelscope::meter
