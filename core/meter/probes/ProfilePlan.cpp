#include "meter/probes/ProfilePlan.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <unordered_map>

namespace fuelscope::meter {
namespace {

/// At one time. Each takes two or three registers.
constexpr std::size_t mostCountersInRegisters = 10;
/// A nest's flush is written once for each of its exits, and each makes the writer look at every kept counter.
constexpr std::size_t mostNestExits = 4;
constexpr std::size_t mostKeptCounters = 256;

class DisjointSets {
public:
    explicit DisjointSets(std::size_t size) : m_parents(size) { std::ranges::iota(m_parents, 0U); }

    std::uint32_t find(std::uint32_t member) {
        while (m_parents[member] != member)
            member = m_parents[member] = m_parents[m_parents[member]];
        return member;
    }
    /// Whether they were apart.
    bool unite(std::uint32_t one, std::uint32_t other) {
        one = find(one);
        other = find(other);
        m_parents[one] = other;
        return one != other;
    }

private:
    std::vector<std::uint32_t> m_parents;
};

/// Turns the graph inside out. Block b becomes an edge from junction 2b to junction 2b + 1, and junctions that a
/// branch links become one. Threads that leave the function go back to its start, so that none is ever lost.
DisjointSets findJunctions(const ptx::Module& module, const ptx::Function& function) {
    DisjointSets junctions(2 * function.blocks.size());
    for (std::uint32_t index = 0; index < function.blocks.size(); ++index) {
        const ptx::Block& block = function.blocks[index];
        for (const ptx::Edge& edge : function.edgesOf(block))
            junctions.unite(2 * index + 1, edge.target == ptx::none ? 0 : 2 * edge.target);
        const ptx::Flow flow = module.opcodeOf(function.statements[block.end - 1]).flow;
        if (flow == ptx::Flow::Return || flow == ptx::Flow::Exit ||
            (block.call != ptx::none && function.calls[block.call].mayExit))
            junctions.unite(2 * index + 1, 0);
    }
    return junctions;
}

/// Two edges lie on the same cycles exactly if they get the same label, when each edge outside a spanning tree sends a
/// random number round its cycle by XOR. As many threads pass the one as the other.
std::vector<std::uint64_t> labelByCycles(DisjointSets junctions, std::uint32_t blocks) {
    struct Junction {
        std::uint64_t label = 0;
        std::uint32_t treeEdges = 0;
        std::uint32_t xorOfTreeEdges = 0;
    };
    std::vector<Junction> at(2UZ * blocks);
    std::vector<std::uint64_t> labels(blocks);
    DisjointSets tree(at.size());
    std::mt19937_64 random(blocks);
    for (std::uint32_t block = 0; block < blocks; ++block) {
        const std::array ends{junctions.find(2 * block), junctions.find(2 * block + 1)};
        const bool inTree = tree.unite(ends[0], ends[1]);
        labels[block] = inTree ? 0 : random();
        for (const std::uint32_t end : ends) {
            at[end].label ^= labels[block];
            at[end].treeEdges += inTree ? 1 : 0;
            at[end].xorOfTreeEdges ^= inTree ? block : 0;
        }
    }
    for (std::uint32_t start = 0; start < at.size(); ++start) {
        for (std::uint32_t leaf = start; at[leaf].treeEdges == 1;) {
            const std::uint32_t block = at[leaf].xorOfTreeEdges;
            labels[block] = at[leaf].label;
            at[leaf].treeEdges = 0;
            leaf ^= junctions.find(2 * block) ^ junctions.find(2 * block + 1);
            at[leaf].label ^= labels[block];
            at[leaf].xorOfTreeEdges ^= block;
            --at[leaf].treeEdges;
        }
    }
    return labels;
}

struct Nest {
    std::vector<std::uint32_t> exits;
    bool canFlushAtExits = true;
    std::size_t kept = 0;
};

/// Gives each loop's outermost one, and fills in that one's nest.
std::vector<std::uint32_t> findNests(const ptx::Module& module, const ptx::Function& function,
                                     std::vector<Nest>& nests) {
    std::vector<std::uint32_t> outermost(function.loops.size());
    for (auto loop = static_cast<std::uint32_t>(outermost.size()); loop-- > 0;)
        outermost[loop] = function.loops[loop].parent == ptx::none ? loop : outermost[function.loops[loop].parent];
    for (const ptx::Block& block : function.blocks) {
        if (block.loop == ptx::none)
            continue;
        Nest& nest = nests[outermost[block.loop]];
        const ptx::Flow flow = module.opcodeOf(function.statements[block.end - 1]).flow;
        nest.canFlushAtExits &= flow != ptx::Flow::Return && flow != ptx::Flow::Exit && !function.irreducible;
        for (const ptx::Edge& edge : function.edgesOf(block)) {
            const std::uint32_t into = edge.target == ptx::none ? ptx::none : function.blocks[edge.target].loop;
            if ((into != ptx::none && outermost[into] == outermost[block.loop]) ||
                std::ranges::contains(nest.exits, edge.target))
                continue;
            nest.canFlushAtExits &= edge.target != ptx::none && into == ptx::none && nest.exits.size() < mostNestExits;
            if (nest.canFlushAtExits)
                nest.exits.push_back(edge.target);
        }
    }
    return outermost;
}

} // namespace

ProfilePlan planProfile(const ptx::Module& module, const ptx::Function& function) {
    ProfilePlan plan;
    const auto blocks = static_cast<std::uint32_t>(function.blocks.size());
    const std::vector<std::uint64_t> labels = labelByCycles(findJunctions(module, function), blocks);
    std::unordered_map<std::uint64_t, std::uint32_t> counterOfLabel;
    for (std::uint32_t block = 0; block < blocks; ++block) {
        const auto [entry, isNew] = counterOfLabel.try_emplace(labels[block], plan.countedBlocks.size());
        if (isNew)
            plan.countedBlocks.push_back(block);
        plan.counterOfBlock.push_back(entry->second);
    }
    return plan;
}

void chooseTallies(ProfilePlan& plan, const ptx::Module& module, const ptx::Function& function, LoopPlan& loops,
                   bool hasRedux) {
    plan.tallies.assign(plan.countedBlocks.size(), Tally::Memory);
    // A thread that ends in a callee would take its registers with it.
    if (std::ranges::any_of(function.calls, &ptx::Call::mayExit))
        return;
    const auto depthOf = [&](std::uint32_t counter) {
        return function.loopDepthOf(function.blocks[plan.countedBlocks[counter]]);
    };
    std::vector<std::uint32_t> inLoops;
    std::vector<std::uint32_t> once;
    for (std::uint32_t counter = 0; counter < plan.countedBlocks.size(); ++counter) {
        if (depthOf(counter) != 0)
            inLoops.push_back(counter);
        else if (counter < mostBitCounters && hasRedux && !function.irreducible)
            once.push_back(counter);
    }
    // Bits that live across a call cost a callee more than they save.
    if (once.size() > 1 && (function.isKernel || function.calls.empty()))
        for (const std::uint32_t counter : once)
            plan.tallies[counter] = Tally::Bit;

    std::ranges::stable_sort(inLoops, std::greater(), depthOf);
    std::vector<Nest> nests(function.loops.size());
    const std::vector<std::uint32_t> outermost = findNests(module, function, nests);
    Nest wholeFunction;
    for (const std::uint32_t counter : inLoops | std::views::take(mostKeptCounters)) {
        std::uint32_t nest = outermost[function.blocks[plan.countedBlocks[counter]].loop];
        nest = nests[nest].canFlushAtExits ? nest : ptx::none;
        Nest& holder = nest == ptx::none ? wholeFunction : nests[nest];
        if (++holder.kept > mostCountersInRegisters)
            continue;
        for (const std::uint32_t exit : std::exchange(holder.exits, {}))
            plan.nestExits.emplace_back(exit, nest);
        std::uint32_t number = loops.blocks[plan.countedBlocks[counter]].loop;
        // Lanes that leave by different ways would each count the laps that they shared.
        if (!hasRedux || number == ptx::none || loops.loops[number].hasSideExits) {
            plan.tallies[counter] = Tally::Registers;
            number = ptx::none;
        } else if (TightLoop& loop = loops.loops[number]; plan.counterOfBlock[loop.header] == counter) {
            plan.tallies[counter] = Tally::Laps;
        } else {
            plan.tallies[counter] = Tally::LapBits;
            loop.mostLaps = std::min<std::uint64_t>(loop.mostLaps, 32);
        }
        plan.inRegisters.push_back({counter, number, nest});
    }
    std::ranges::sort(plan.nestExits);
}

std::vector<std::uint32_t> numberCounters(const ptx::Module& module, std::span<const ProfilePlan> plans) {
    std::vector<std::uint32_t> numbers;
    std::uint32_t first = 1;
    for (std::size_t index = 0; index < plans.size(); ++index) {
        const ProfilePlan& plan = plans[index];
        for (std::size_t block = 0; block < module.functions[index].blocks.size(); ++block)
            numbers.push_back(plan.countedBlocks.empty() ? 0 : first + plan.counterOfBlock[block]);
        first += static_cast<std::uint32_t>(plan.countedBlocks.size());
    }
    return numbers;
}

} // namespace fuelscope::meter
