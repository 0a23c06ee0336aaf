#include "generate/Generator.h"

#include "generate/Parts.h"

#include <format>

namespace fuelscope::generate {
namespace {

Result<std::string> checked(const Parameter& parameter, std::string_view typed) {
    if (typed.empty())
        return parameter.usual;
    const std::optional<std::uint64_t> number = parseCount(typed);
    if (parameter.kind == Parameter::Kind::Number &&
        !(number && *number >= parameter.least && *number <= parameter.most))
        return badInput(std::format("{} cannot be '{}'", parameter.name, typed), {},
                        std::format("Its limits are {} and {}.", grouped(parameter.least), grouped(parameter.most)));
    if (parameter.kind != Parameter::Kind::Choice)
        return std::string(typed);
    if (!std::ranges::contains(parameter.choices, lowered(typed)))
        return badInput(std::format("{} cannot be '{}'", parameter.name, typed), {},
                        "Choose one of: " + joined(parameter.choices, ", ") + ".");
    return lowered(typed);
}

} // namespace

std::string Parameter::range() const {
    if (kind == Kind::Number)
        return most > (1U << 24) ? "N" : std::format("{}..{}", least, most);
    return kind == Kind::Choice ? joined(choices, "|") : kind == Kind::File ? "FILE" : "TEXT";
}

const Parameter* Generator::find(std::string_view parameter) const {
    const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

Result<InstancePointer> Generator::instantiate(const Settings& settings) const {
    Settings values;
    std::vector<std::string> names;
    for (const Parameter& parameter : parameters) {
        const auto given = settings.find(parameter.name);
        values[parameter.name] = FS_TRY(checked(parameter, given == settings.end() ? "" : trimmed(given->second)));
        names.push_back(parameter.name);
    }
    for (const auto& setting : settings)
        if (!values.contains(setting.first))
            return badInput(std::format("{} has no parameter '{}'", name, setting.first), {},
                            "It has: " + joined(names, ", ") + ".");
    return make(Values(std::move(values), settings));
}

void Generator::mapFiles(Settings& settings, const std::function<std::string(const std::string&)>& map) const {
    for (auto& [setting, value] : settings)
        if (const Parameter* parameter = find(setting);
            parameter != nullptr && parameter->kind == Parameter::Kind::File && !value.empty())
            value = map(value);
}

const std::vector<Generator>& generators() {
    static const std::vector all{progpowGenerator(), mqGenerator(), fieldGenerator()};
    return all;
}

Result<const Generator*> findGenerator(std::string_view name) {
    std::vector<std::string> names;
    for (const Generator& generator : generators()) {
        if (generator.name == lowered(name))
            return &generator;
        names.push_back(generator.name);
    }
    return badInput(std::format("there is no generator called '{}'", name), {},
                    "Choose one of: " + joined(names, ", ") + ".");
}

} // namespace fuelscope::generate
