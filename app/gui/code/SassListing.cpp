#include "gui/code/SassListing.h"

#include "build/Registers.h"
#include "gui/look/Wording.h"
#include "meter/check/Align.h"

#include <format>

namespace fuelscope::gui {
namespace {

using Entry = SassListing::Entry;

struct Disassembly {
    std::vector<Entry> entries;
    QString resources;
};

bool isLabel(const Entry& entry) {
    return entry.text.ends_with(':');
}

/// Keeps the instructions and labels of nvdisasm's listing, each with its line in the PTX that was assembled.
std::vector<Entry> readListing(std::string_view listing) {
    std::vector<Entry> entries;
    std::uint32_t line = 1;
    for (const std::string_view raw : split(listing, '\n')) {
        const std::string_view text = trimmed(raw);
        if (text.starts_with("//## File")) {
            line = std::max(1U, parseNumber<std::uint32_t>(text.substr(text.rfind(' ') + 1)).value_or(line));
        } else if (const std::size_t close = text.find("*/"); text.starts_with("/*") && !text.ends_with("NOP;")) {
            // A label belongs to what follows it.
            for (auto label = entries.rbegin(); label != entries.rend() && isLabel(*label); ++label)
                label->ptxLine = line;
            entries.push_back(
                {std::format("{}  {}", text.substr(2, close - 2), trimmed(text.substr(close + 2))), line});
        } else if (text.ends_with(':') && !text.starts_with(".text.")) {
            entries.push_back({std::string(text), line});
        }
    }
    return entries;
}

Result<Disassembly> disassemble(compile::Assembled assembled, const compile::Assembly& assembly,
                                const std::stop_token& stop) {
    Disassembly result{readListing(FS_TRY(compile::disassemble(assembled.cubin, stop, assembly.options.toolkit,
                                                               compile::Listing::WithPtxLines))),
                       {}};
    result.resources =
        toQt(counted(result.entries.size() - std::ranges::count_if(result.entries, isLabel), "instruction"));
    if (const compile::KernelResources used = assembled.kernels[assembly.onlyKernel]; !assembly.onlyKernel.empty())
        result.resources += QObject::tr(" · %1 registers\n%2 B spilled · %3 B stack · %4 B shared")
                                .arg(numberText(used.registers), numberText(used.spillStoreBytes),
                                     numberText(used.stackBytes), numberText(used.sharedBytes));
    return result;
}

/// Addresses, registers and predicates all change with the probes. The operation and its PTX do not.
std::string alignmentKeyOf(const Entry& entry) {
    std::string_view operation =
        isLabel(entry) ? "label" : std::string_view(entry.text).substr(entry.text.find("  ") + 2);
    if (operation.starts_with('@'))
        operation = trimmed(operation.substr(std::min(operation.find(' '), operation.size())));
    return std::format("{} {}", entry.ptxLine, operation.substr(0, operation.find_first_of(" .")));
}

std::vector<SassListing::Row> alignEntries(const std::vector<Entry>& plain, const std::vector<Entry>& metered) {
    std::array<std::vector<std::string>, 2> keys;
    std::ranges::transform(plain, std::back_inserter(keys[0]), alignmentKeyOf);
    for (const Entry& entry : metered)
        if (!entry.probe)
            keys[1].push_back(alignmentKeyOf(entry));
    std::vector<SassListing::Row> rows;
    auto next = metered.begin();
    const auto addProbes = [&] {
        for (; next != metered.end() && next->probe; ++next)
            rows.emplace_back().back() = *next;
    };
    for (const audit::Pairing step : audit::align(keys[0], keys[1])) {
        if (step.right != ptx::none)
            addProbes();
        rows.push_back(
            {step.left == ptx::none ? Entry() : plain[step.left], step.right == ptx::none ? Entry() : *next++});
    }
    addProbes();
    return rows;
}

} // namespace

Result<std::shared_ptr<const SassListing>> SassListing::make(const Snapshot& snapshot, const std::string& kernel,
                                                             const compile::Options& options,
                                                             const std::stop_token& stop) {
    const ptx::Module& module = snapshot.module();
    const bool relocatable = module.needsLinking || kernel.empty();
    const auto assemble = [&](const compile::Assembly& one) { return compile::assemble(one, stop); };
    compile::Assembly assembly{module.text, module.fileName, options, kernel, relocatable};
    assembly.mapsLines = true;
    compile::Assembled original = FS_TRY(assemble(assembly));
    assembly.ptx = snapshot.metered.text;
    assembly.fileName = "instrumented PTX";
    compile::Assembled instrumented =
        FS_TRY(kernel.empty() || snapshot.program.given
                   ? assemble(assembly)
                   : build::assembleFitted(assembly, *module.findFunction(kernel), original, assemble));
    Disassembly plain = FS_TRY(disassemble(std::move(original), assembly, stop));
    Disassembly metered = FS_TRY(disassemble(std::move(instrumented), assembly, stop));
    for (Entry& entry : plain.entries)
        entry.ptxLine = std::min(entry.ptxLine, module.lines.count());
    for (Entry& entry : metered.entries) {
        const std::uint32_t row = std::min(entry.ptxLine, snapshot.rows.rowCount()) - 1;
        entry = {std::move(entry.text), snapshot.rows.originalLine(row), snapshot.purposes[row]};
    }
    auto listing = std::make_shared<SassListing>();
    listing->rows = alignEntries(plain.entries, metered.entries);
    listing->resources = {plain.resources, metered.resources};
    listing->m_ptxLines = module.lines.count();
    return listing;
}

} // namespace fuelscope::gui
