#include "project/TigBuild.h"

#include "compile/SourceMap.h"
#include "meter/TigProtocol.h"
#include "ptx/Operands.h"
#include "support/Files.h"
#include "support/QtText.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace fuelscope::project {
namespace {

enum class Origin : std::uint8_t { Library, Unmetered, Algorithm };

Result<void> append(std::string& joined, const std::string& path, const std::string& text, Origin origin) {
    static const QRegularExpression lineDirective(R"(^[ \t]*#[ \t]*(line\b|\d))", QRegularExpression::MultilineOption);
    const QString content = toQt(text);
    if (const auto match = lineDirective.match(content); origin == Origin::Algorithm && match.hasMatch())
        return badInput("an algorithm may not use #line, which could pass its code off as the challenge's",
                        {path, static_cast<std::uint32_t>(content.first(match.capturedStart()).count('\n') + 1)});
    joined += compile::lineDirective(path) + text + "\n\n";
    return {};
}

Result<void> appendFiles(std::string& joined, const std::vector<std::string>& paths, Origin origin) {
    for (const std::string& path : paths)
        FS_TRY(append(joined, path, FS_TRY(decodeText(FS_TRY(readFile(path)), path)), origin));
    return {};
}

std::map<std::uint32_t, Origin> classifyFiles(const Project& project, const ptx::Module& located) {
    std::map<std::uint32_t, Origin> origins;
    for (const auto& file : located.sourceFiles) {
        const auto isThis = [&](const std::string& path) { return compile::namesFile(file.second, path); };
        if (isThis(project.sourcePath) || std::ranges::any_of(project.tig.algorithm, isThis))
            origins[file.first] = Origin::Algorithm;
        else if (std::ranges::any_of(project.tig.unmetered, isThis))
            origins[file.first] = Origin::Unmetered;
    }
    return origins;
}

Origin originOf(const ptx::Module& located, const ptx::Function& function, std::map<std::uint32_t, Origin>& files) {
    std::optional<Origin> definedIn;
    for (const ptx::Statement& statement : function.statements) {
        if (statement.kind != ptx::StatementKind::Location)
            continue;
        const Origin origin = files[ptx::locationOf(located, statement).location.file];
        if (origin == Origin::Algorithm)
            return origin;
        definedIn = definedIn.value_or(origin);
    }
    return definedIn.value_or(Origin::Library);
}

} // namespace

Result<compile::Source> joinTigSources(const TigSources& files, const compile::Source& algorithm) {
    if (algorithm.language != compile::Language::Cuda || files.unmetered.empty())
        return badInput("a TIG build takes a framework and an algorithm, both in CUDA C++", {algorithm.path});
    compile::Source joined{algorithm.language, algorithm.path, {}};
    FS_TRY(appendFiles(joined.text, files.unmetered, Origin::Unmetered));
    FS_TRY(append(joined.text, algorithm.path, algorithm.text, Origin::Algorithm));
    FS_TRY(appendFiles(joined.text, files.algorithm, Origin::Algorithm));
    return joined;
}

Result<std::vector<std::string>> findExemptFunctions(const Project& project, const ptx::Module& module,
                                                     const ptx::Module& located) {
    if (!meter::tig::followsProtocol(module))
        return badInput("the framework does not define TIG's three globals, initialize_kernel and finalize_kernel",
                        {project.tig.unmetered.front()});
    std::map<std::uint32_t, Origin> files = classifyFiles(project, located);
    std::vector<Origin> origins;
    std::vector<std::size_t> pending;
    for (const ptx::Function& function : module.functions) {
        const ptx::Function* twin = located.findFunction(function.name);
        origins.push_back(twin == nullptr ? Origin::Algorithm : originOf(located, *twin, files));
    }
    // A function from a header or from libdevice is exempt only if the challenge calls it and the algorithm does not.
    for (const Origin caller : {Origin::Algorithm, Origin::Unmetered}) {
        for (std::size_t index = 0; index < origins.size(); ++index)
            if (origins[index] == caller)
                pending.push_back(index);
        while (!pending.empty()) {
            const ptx::Function& function = module.functions[pending.back()];
            pending.pop_back();
            for (const ptx::Call& call : function.calls) {
                if (call.kind == ptx::CallKind::Direct && origins[call.callee] == Origin::Library) {
                    origins[call.callee] = caller;
                    pending.push_back(call.callee);
                }
            }
        }
    }
    std::vector<std::string> exempt;
    for (std::size_t index = 0; index < origins.size(); ++index)
        if (origins[index] == Origin::Unmetered)
            exempt.push_back(module.functions[index].name);
    return exempt;
}

} // namespace fuelscope::project
