#include "meter/check/Verify.h"

#include "base/Bytes.h"
#include "meter/check/Align.h"
#include "meter/check/Claims.h"
#include "meter/check/ScriptAudit.h"
#include "meter/check/Tokens.h"
#include "meter/ptx/Operands.h"
#include "meter/ptx/Parser.h"

#include <algorithm>
#include <format>
#include <unordered_map>

namespace fuelscope::audit {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t mostProblems = 1000;

std::unordered_map<std::string_view, const ptx::Function*> functionsByName(const ptx::Module& module) {
    std::unordered_map<std::string_view, const ptx::Function*> functions;
    for (const ptx::Function& function : module.functions)
        functions.emplace(function.name, &function);
    return functions;
}

std::vector<ptx::Span> piecesOf(const ptx::Function& function) {
    std::vector<ptx::Span> pieces{{function.span.begin, function.bodyBegin}};
    std::ranges::transform(function.statements, std::back_inserter(pieces), &ptx::Statement::span);
    return pieces;
}

/// The statements outside functions.
std::vector<ptx::Span> piecesOutsideFunctions(const ptx::Module& module) {
    std::vector<ptx::Span> pieces;
    std::uint32_t previous = 0;
    anyToken(module, module.whole(), [&](std::string_view token) {
        const std::uint32_t offset = module.offsetOf(token);
        if (module.functionAt(offset) != ptx::none)
            return false;
        if (pieces.empty() || module.text[previous] == ';' || offset == module.header.targetOffset ||
            pieces.back().end == module.header.end)
            pieces.push_back({offset});
        pieces.back().end = offset + static_cast<std::uint32_t>(token.size());
        previous = offset;
        return false;
    });
    return pieces;
}

/// Notes a problem wherever the pieces of `found` are not those of `expected`. `toMetered` places it in the file.
void comparePieces(Verdict& verdict, const char* kind, const ptx::Module& expected,
                   const std::vector<ptx::Span>& wanted, const ptx::Module& found,
                   const std::vector<ptx::Span>& present,
                   const std::function<std::uint32_t(std::uint32_t)>& toMetered) {
    const auto tokensIn = [](const ptx::Module& module, const std::vector<ptx::Span>& pieces) {
        std::vector<std::string> texts;
        for (const ptx::Span piece : pieces)
            texts.push_back(tokensOf(module, piece));
        return texts;
    };
    const auto quote = [](const ptx::Module& module, const std::vector<ptx::Span>& pieces, std::uint32_t index) {
        return index == ptx::none ? "nothing"
                                  : replaced(trimmed(module.textOf(pieces[index])).substr(0, 200), "\n", " ");
    };
    const std::vector<std::string> left = tokensIn(expected, wanted);
    const std::vector<std::string> right = tokensIn(found, present);
    std::size_t next = 0;
    for (const Pairing step : align(left, right)) {
        const std::uint32_t offset = toMetered(present[std::min(next, present.size() - 1)].begin);
        next += step.right == ptx::none ? 0 : 1;
        if ((step.left == ptx::none || step.right == ptx::none || left[step.left] != right[step.right]) &&
            verdict.problems.size() < mostProblems)
            verdict.addProblem(kind, offset, quote(expected, wanted, step.left), quote(found, present, step.right));
    }
}

void compareModules(Verdict& verdict, const char* kind, const ptx::Module& expected, const ptx::Module& found,
                    const std::function<std::uint32_t(std::uint32_t)>& toMetered) {
    if (codeHashOf(expected) == codeHashOf(found))
        return;
    const std::size_t before = verdict.problems.size();
    comparePieces(verdict, kind, expected, piecesOutsideFunctions(expected), found, piecesOutsideFunctions(found),
                  toMetered);
    const auto twins = functionsByName(expected);
    for (const ptx::Function& function : found.functions) {
        if (verdict.problems.size() >= mostProblems)
            return;
        if (const auto twin = twins.find(function.name); twin != twins.end())
            comparePieces(verdict, kind, expected, piecesOf(*twin->second), found, piecesOf(function), toMetered);
        else
            verdict.addProblem(kind, toMetered(function.span.begin), "no such function", function.name);
    }
    // The hashes decide. The comparisons above only say where.
    if (verdict.problems.size() == before)
        verdict.addProblem(kind, 0, "the same functions in the same order", "others");
}

/// In a function that is not metered, such code would change no probe. But it must not look like one.
void findPosingCode(Verdict& verdict) {
    const ptx::Module& original = *verdict.file->original;
    const std::string marker = verdict.file->names.marker();
    for (std::size_t at = 0;
         (at = original.text.find(marker, at)) != std::string::npos && verdict.problems.size() < mostProblems; ++at)
        verdict.addProblem(
            "wrong-probe", verdict.file->meteredOffset(static_cast<std::uint32_t>(at)), "a probe, as its comment says",
            std::string(trimmed(original.lines.line(original.text, original.lines.lineAt(at))).substr(0, 200)));
}

/// A parameter of such a name would receive what the probes add, and an initialiser would hand out a counter's address.
void findCapturedNames(Verdict& verdict) {
    const ptx::Module& original = *verdict.file->original;
    anyToken(original, original.whole(), [&](std::string_view token) {
        if (verdict.file->names.owns(token))
            verdict.addProblem("wrong-probe", verdict.file->meteredOffset(original.offsetOf(token)),
                               "a name that is not the meter's", std::string(token.substr(0, 200)));
        return verdict.problems.size() >= mostProblems;
    });
}

/// Such code could change its own bill, so it passes only as code that the auditor has agreed to.
void findUnguardedStores(Verdict& verdict) {
    for (const meter::Finding& finding : verdict.analysis.findings)
        if (finding.kind == meter::FindingKind::UnguardedStore && verdict.problems.size() < mostProblems)
            verdict.addProblem(std::string(meter::nameOf(finding.kind)), verdict.file->meteredOffset(finding.offset),
                               "a store that the guard checks, or code that is pinned by an original or a manifest",
                               "a tensor copy, which can write anywhere");
}

/// Only its comment tells the meter's cap from the original's own, so the cap itself must be one that was agreed.
void checkRegisterCaps(Verdict& verdict, const std::optional<std::map<std::string, unsigned>>& pinned) {
    // With fewer, even a full multiprocessor would not use all of its registers.
    constexpr unsigned lowestCap = 32;
    for (const ptx::Function& function : verdict.file->metered->functions) {
        const auto cap = verdict.file->registerCaps.find(function.name);
        if (cap == verdict.file->registerCaps.end()) {
            if (pinned && pinned->contains(function.name))
                verdict.addProblem("wrong-probe", function.bodyBegin,
                                   std::format(".maxnreg {}", pinned->at(function.name)), "no cap on registers");
            continue;
        }
        const std::string found = std::format(".maxnreg {}", cap->second);
        if (pinned && !pinned->contains(function.name))
            verdict.addProblem("wrong-probe", function.bodyBegin, "no cap on registers", found);
        else if (pinned && pinned->at(function.name) != cap->second)
            verdict.addProblem("wrong-probe", function.bodyBegin, std::format(".maxnreg {}", pinned->at(function.name)),
                               found);
        else if (!function.isKernel || cap->second < lowestCap || cap->second % 8 != 0)
            verdict.addProblem("wrong-probe", function.bodyBegin, "a cap that the meter could give", found);
    }
}

/// The parser forgives what editors and tools do to a file. A driver does not.
void checkSavedBytes(Verdict& verdict, std::string_view bytes) {
    verdict.fileSha256 = sha256(bytes);
    const std::string& text = verdict.file->metered->text;
    const std::string_view loaded = bytes.substr(0, bytes.find('\0'));
    const bool endsLinesWithCr = !loaded.contains('\n') && loaded.contains('\r');
    if (loaded == text || (endsLinesWithCr && !loaded.contains("//") && replaced(loaded, "\r", "\n") == text))
        return;
    const auto offset = static_cast<std::uint32_t>(std::ranges::mismatch(text, loaded).in1 - text.begin());
    std::string found = "cuobjdump's banner, which is not PTX";
    if (loaded.starts_with("\xef\xbb\xbf"))
        found = "a byte-order mark, which ptxas rejects";
    else if (offset < loaded.size() && static_cast<unsigned char>(loaded[offset]) >= 0x80)
        found = "a character outside ASCII, which ptxas rejects even in a comment";
    else if (endsLinesWithCr)
        found = "lines that end in CR alone, so that the first comment hides all the rest";
    verdict.addProblem("not-loadable", offset, "bytes that a driver reads as this code", found);
    std::ranges::stable_sort(verdict.problems, {}, &Problem::line);
}

Result<Verdict> verdictOnUnmetered(const std::shared_ptr<const ptx::Module>& module, const Pins& pins,
                                   const Error& why) {
    Stripped file;
    file.producer = Producer::Nobody;
    file.metered = file.original = module;
    file.isMetered.resize(module->functions.size());
    Verdict verdict;
    verdict.file = std::make_shared<Stripped>(std::move(file));
    verdict.analysis.module = module;
    verdict.analysis.costs = pins.costs ? *pins.costs : FS_TRY(meter::CostModel::builtIn("default"));
    verdict.addProblem("not-metered", 0, "probes", why.cause);
    return verdict;
}

void checkManifest(Verdict& verdict, const Manifest& pinned) {
    const Manifest own = manifestOf(verdict.analysis);
    const auto require = [&](std::uint32_t offset, const std::string& what, const auto& expected, const auto& found) {
        if (expected != found && verdict.problems.size() < mostProblems)
            verdict.addProblem("not-the-manifest", offset, std::format("{} {}", what, expected),
                               std::format("{}", found));
    };
    require(0, "code with the SHA-256", pinned.codeSha256, own.codeSha256);
    require(0, "prices with the SHA-256", pinned.costsSha256, own.costsSha256);
    require(0, "the scheme", pinned.scheme, own.scheme);
    const auto limitText = [](std::optional<std::uint64_t> limit) { return limit ? grouped(*limit) : "none"; };
    require(0, "the fuel limit", limitText(pinned.fuelLimit), limitText(verdict.fuelLimit));
    require(0, "a build that is", pinned.profile ? "profiling"sv : "plain"sv,
            verdict.profile ? "profiling"sv : "plain"sv);
    require(0, "functions numbering", pinned.functions.size(), own.functions.size());
    for (std::size_t index = 0; index < std::min(pinned.functions.size(), own.functions.size()); ++index) {
        const ptx::Function& function = verdict.file->original->functions[index];
        const auto& [name, metered, blocks] = own.functions[index];
        const std::uint32_t start = verdict.file->meteredOffset(function.span.begin);
        require(start, "the name", pinned.functions[index].name, name);
        require(start, "metered:", pinned.functions[index].metered, metered);
        require(start, "blocks numbering", pinned.functions[index].blocks.size(), blocks.size());
        for (std::size_t block = 0; block < std::min(blocks.size(), pinned.functions[index].blocks.size()); ++block) {
            const std::uint32_t offset =
                verdict.file->meteredOffset(function.statements[function.blocks[block].end - 1].span.begin);
            require(offset, "fuel", pinned.functions[index].blocks[block].fuel, blocks[block].fuel);
            require(offset, "the signature", pinned.functions[index].blocks[block].signature, blocks[block].signature);
        }
    }
}

Result<Verdict> verifyUnder(std::shared_ptr<const Stripped> file, const Pins& pins, const Claims& claims,
                            const meter::CostModel& model) {
    Verdict verdict;
    verdict.file = std::move(file);
    const Stripped& stripped = *verdict.file;
    std::vector<std::string> allowed = pins.skip;
    const auto defined = functionsByName(*stripped.original);
    for (const Manifest::Function& function :
         pins.manifest ? pins.manifest->functions : std::span<const Manifest::Function>())
        if (!function.metered && defined.contains(function.name))
            allowed.push_back(function.name);
    const meter::Scheme scheme = pins.scheme.value_or(
        pins.manifest ? meter::schemeNamed(pins.manifest->scheme).value_or(claims.scheme) : claims.scheme);
    verdict.fuelLimit = pins.fuelLimit ? pins.fuelLimit : pins.manifest ? pins.manifest->fuelLimit : claims.fuelLimit;
    verdict.profile = claims.profile;
    verdict.fileSha256 = sha256(stripped.metered->text);

    const bool isOlder = stripped.producer == Producer::Fuelscope && stripped.probeVersion < meter::probeVersion;
    if (isOlder)
        verdict.addProblem(
            std::string(olderProbes), 0,
            std::format("probes of version {}: renew them with 'fuelscope-cli instrument --renew FILE -o "
                        "NEW.ptx'",
                        meter::probeVersion),
            std::format("version {}, which this release runs but cannot check", stripped.probeVersion));

    // A function without probes is one problem, and not one for each probe that it lacks.
    verdict.analysis = FS_TRY(meter::analyse(stripped.original, model, scheme, allowed));
    for (std::size_t index = 0; index < stripped.original->functions.size(); ++index) {
        if (const ptx::Function& function = stripped.original->functions[index];
            verdict.analysis.functions[index].metered && !stripped.isMetered[index]) {
            if (verdict.problems.size() < mostProblems && !isOlder)
                verdict.addProblem("unmetered-function", stripped.meteredOffset(function.span.begin),
                                   "probes, unless it is named as skipped", "none");
            allowed.push_back(function.name);
        }
    }
    if (!verdict.problems.empty())
        verdict.analysis = FS_TRY(meter::analyse(stripped.original, model, scheme, allowed));

    if (stripped.producer != Producer::Fuelscope) {
        FS_TRY(auditScriptOutput(verdict));
    } else if (!isOlder) {
        const meter::ProbeOptions options{verdict.fuelLimit, claims.profile, stripped.registerCaps, stripped.names};
        const ptx::Module expected = FS_TRY(ptx::parse(FS_TRY(meter::instrument(verdict.analysis, options)).text));
        compareModules(verdict, "wrong-probe", expected, *stripped.metered, std::identity());
        if (verdict.passed()) {
            findPosingCode(verdict);
            findCapturedNames(verdict);
        }
        if (!pins.original && !pins.manifest)
            findUnguardedStores(verdict);
        checkRegisterCaps(verdict, pins.registerCaps);
        if (pins.manifest && pins.manifest->registerCaps && pins.manifest->registerCaps != pins.registerCaps)
            checkRegisterCaps(verdict, pins.manifest->registerCaps);
        if (pins.profile && pins.profile != verdict.profile)
            verdict.addProblem("wrong-probe", 0, *pins.profile ? "a profiling build" : "a plain build",
                               "the other kind");
        // Code without loops or calls has no limit in it, and its host goes by what the file says.
        if (verdict.passed() && claims.fuelLimit && claims.fuelLimit != verdict.fuelLimit)
            verdict.addProblem("wrong-probe", 0, "the pinned fuel limit", grouped(*claims.fuelLimit));
    }
    if (pins.original) {
        const ptx::Module recovered = FS_TRY(ptx::parse(stripped.recoveredText()));
        compareModules(verdict, "not-the-original", *pins.original, recovered,
                       [&](std::uint32_t offset) { return stripped.meteredOffset(offset); });
    }
    if (pins.manifest)
        checkManifest(verdict, *pins.manifest);
    verdict.pinnedBy = pins.original   ? pins.original->fileName
                       : pins.manifest ? "the manifest of " + pins.manifest->source
                                       : "";
    std::ranges::stable_sort(verdict.problems, {}, &Problem::line);
    return verdict;
}

} // namespace

Result<Verdict> verify(std::shared_ptr<const Stripped> file, const Pins& pins) {
    const Claims claims = readClaims(*file);
    const std::optional<std::string> named = pins.manifest ? pins.manifest->costs : claims.costs;
    // A name from the file or the manifest is never taken for a path.
    if (!pins.costs && named && !std::ranges::contains(meter::CostModel::builtInNames(), *named))
        return badInput(std::format("the cost model {} is not built in", named->substr(0, 80)),
                        {file->metered->fileName}, "Give its file.", {{Fix::Kind::CostFile}});
    if (pins.costs || named)
        return verifyUnder(std::move(file), pins, claims,
                           pins.costs ? *pins.costs : FS_TRY(meter::CostModel::builtIn(*named)));

    std::optional<Verdict> closest;
    for (const std::string& costs : meter::CostModel::builtInNames())
        if (Verdict verdict = FS_TRY(verifyUnder(file, pins, claims, FS_TRY(meter::CostModel::builtIn(costs))));
            !closest || verdict.problems.size() < closest->problems.size())
            closest = std::move(verdict);
    return *std::move(closest);
}

Result<Verdict> verify(std::string_view bytes, const std::string& fileName, const Pins& pins) {
    const auto module = std::make_shared<const ptx::Module>(FS_TRY(ptx::parse(std::string(bytes), fileName)));
    auto file = strip(module);
    Verdict verdict = FS_TRY(file ? verify(std::make_shared<const Stripped>(*std::move(file)), pins)
                                  : verdictOnUnmetered(module, pins, file.error()));
    checkSavedBytes(verdict, bytes);
    return verdict;
}

Result<std::vector<ScriptCharge>> chargesOf(const std::shared_ptr<const Stripped>& file) {
    if (!file || file->producer == Producer::Fuelscope)
        return {};
    return FS_TRY(verify(file, {})).charges;
}

} // namespace fuelscope::audit
