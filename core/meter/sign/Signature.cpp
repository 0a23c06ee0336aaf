#include "meter/sign/Signature.h"

#include "meter/cost/BuiltInTables.h"
#include "meter/ptx/Loops.h"
#include "meter/ptx/Operands.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <functional>
#include <numeric>
#include <unordered_map>

namespace fuelscope::meter {
namespace {

using ptx::Flow;
using ptx::Statement;

const std::unordered_map<std::string, std::uint64_t>& tigConstants() {
    static const auto constants = [] {
        std::unordered_map<std::string, std::uint64_t> table;
        for (const std::string_view line : split(builtInTable("tig-2025"), '\n'))
            if (const auto cells = split(line, '\t'); cells.size() == 3 && cells[1].starts_with("0x"))
                table.emplace(cells[0], parseCount(cells[1]).value());
        return table;
    }();
    return constants;
}

std::uint64_t fnv1a(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char c : text)
        hash = (hash ^ c) * 0x100000001b3;
    return hash;
}

/// For each block, the head of the ring that it is in, or `none`. A ring is a loop with only one way round.
std::vector<std::uint32_t> findRings(const ptx::Function& function) {
    std::vector<std::uint32_t> backEdges(function.blocks.size());
    std::vector<std::uint32_t> latches(function.blocks.size());
    for (std::uint32_t block = 0; block < function.blocks.size(); ++block) {
        for (const ptx::Edge& edge : function.edgesOf(function.blocks[block])) {
            if (edge.isBack) {
                ++backEdges[edge.target];
                latches[edge.target] = block;
            }
        }
    }
    const ptx::Predecessors predecessors(function);
    std::vector<std::uint32_t> heads(function.blocks.size(), ptx::none);
    std::vector<std::uint32_t> members;
    for (const ptx::Loop& loop : function.loops) {
        members.assign(1, latches[loop.header]);
        const auto hasOneWayIn = [&](std::uint32_t block) {
            const std::span<const std::uint32_t> sources = predecessors.of(block);
            // Going on through an inner loop could only end at its head.
            return block != 0 && sources.front() == sources.back() &&
                   function.blocks[block].loop == function.blocks[loop.header].loop;
        };
        while (members.back() != loop.header && hasOneWayIn(members.back()))
            members.push_back(predecessors.of(members.back()).front());
        if (backEdges[loop.header] == 1 && members.back() == loop.header)
            for (const std::uint32_t member : members)
                heads[member] = loop.header;
    }
    return heads;
}

/// Between two stirs a thread enters no block twice, except by going round one ring. So the sum of the constants tells
/// the path, and a ring's odd sum tells every number of rounds from every other.
void markStirs(const ptx::Function& function, std::vector<SignatureStep>& steps) {
    steps.front().stirs = true;
    if (function.loops.empty())
        return;
    const std::vector<std::uint32_t> heads = findRings(function);
    for (std::uint32_t block = 0; block < steps.size(); ++block) {
        if (heads[block] != ptx::none)
            steps[block].constant = (steps[block].constant & ~1ULL) | (heads[block] == block ? 1 : 0);
        for (const ptx::Edge& edge : function.edgesOf(function.blocks[block]))
            if (edge.target != ptx::none)
                steps[edge.target].stirs |=
                    heads[block] == ptx::none ? edge.isBack : heads[edge.target] != heads[block];
    }
}

} // namespace

std::vector<SignatureStep> stepsOf(Scheme scheme, const ptx::Function& function,
                                   std::span<const std::uint64_t> signatures) {
    std::vector<SignatureStep> steps;
    steps.reserve(signatures.size());
    for (const std::uint64_t signature : signatures)
        steps.push_back({scheme == Scheme::Tig    ? signature
                         : scheme == Scheme::Path ? static_cast<std::uint32_t>(signature | 1)
                                                  : static_cast<std::uint32_t>(signature)});
    if (scheme == Scheme::Trail && !steps.empty())
        markStirs(function, steps);
    return steps;
}

std::string_view nameOf(Scheme scheme) {
    return scheme == Scheme::Path ? "path" : scheme == Scheme::Tig ? "tig" : "trail";
}

std::optional<Scheme> schemeNamed(std::string_view name) {
    for (const Scheme scheme : {Scheme::Path, Scheme::Tig, Scheme::Trail})
        if (name == nameOf(scheme))
            return scheme;
    return std::nullopt;
}

void path::appendSignedText(std::string& out, const ptx::Module& module, const ptx::Function& function,
                            std::uint32_t block) {
    out.append(function.name).append("\n").append(std::to_string(block)).append("\n");
    for (const Statement& statement : function.statementsOf(function.blocks[block])) {
        if (statement.isInstruction()) {
            ptx::appendCanonical(out, module, statement);
            out.push_back('\n');
        }
    }
    // brx.idx only names its table, but the table's entries are its real operands.
    if (const std::uint32_t table = function.blocks[block].branchTable; table != ptx::none)
        out.append(joined(ptx::targetsOf(module, function, function.statements[table]), ",")).push_back('\n');
}

std::vector<std::uint64_t> path::signBlocks(const ptx::Module& module, const ptx::Function& function) {
    std::vector<std::uint64_t> signatures(function.blocks.size());
    std::string text;
    for (std::uint32_t block = 0; block < signatures.size(); ++block) {
        text.clear();
        appendSignedText(text, module, function, block);
        signatures[block] = XXH3_64bits(text.data(), text.size());
    }
    return signatures;
}

/// TIG's stretches end at every label and `bra`, so they are not our blocks. But rotation distributes over XOR, so
/// each instruction's share of its stretch's constant can be credited to whichever block holds it.
std::vector<std::uint64_t> tig::signStatements(const ptx::Module& module, const ptx::Function& function) {
    const std::uint64_t nameHash = fnv1a(function.name);
    std::vector<std::uint64_t> shares(function.statements.size());
    std::vector<std::size_t> priced;
    std::uint64_t stretch = 0;
    const auto rotated = [&](std::uint64_t value, std::uint64_t position) {
        const std::uint64_t left = stretch * 7 + position * 13 + nameHash * 17;
        const std::uint64_t right = stretch * 11 + position * 17 + nameHash * 23;
        return std::rotl(value, static_cast<int>((left - right) % 64));
    };
    const auto endStretch = [&] {
        for (const std::size_t index : priced)
            shares[index] = rotated(shares[index], priced.size());
        priced.clear();
        ++stretch;
    };
    for (std::size_t index = 0; index < shares.size(); ++index) {
        const Statement& statement = function.statements[index];
        if (statement.kind == ptx::StatementKind::Label ||
            (statement.isInstruction() && module.opcodeOf(statement).flow == Flow::Branch)) {
            endStretch();
        } else if (statement.isInstruction() && !statement.guarded) {
            if (const auto found = tigConstants().find(module.opcodeOf(statement).spelling);
                found != tigConstants().end()) {
                shares[index] = rotated(found->second, priced.size());
                priced.push_back(index);
            }
        }
    }
    endStretch();
    return shares;
}

std::vector<std::uint64_t> tig::signBlocks(const ptx::Module& module, const ptx::Function& function) {
    const std::vector<std::uint64_t> shares = signStatements(module, function);
    std::vector<std::uint64_t> signatures;
    signatures.reserve(function.blocks.size());
    for (const ptx::Block& block : function.blocks)
        signatures.push_back(
            std::reduce(shares.begin() + block.begin, shares.begin() + block.end, 0UL, std::bit_xor()));
    return signatures;
}

} // namespace fuelscope::meter
