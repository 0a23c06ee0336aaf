#include "meter/probes/ChargePlan.h"

#include <algorithm>

namespace fuelscope::meter {
namespace {

constexpr std::uint32_t furthestJoin = 128;

/// A block's edges, by the blocks' order in the text, which compilers keep to that of the flow.
struct Reach {
    std::uint32_t firstSource = ptx::none;
    std::uint32_t lastTarget = 0; ///< `none` if a thread can go back, call or leave.
    bool mustLead = false;
};

std::vector<Reach> reachOf(const ptx::Module& module, const ptx::Function& function, const FunctionMeter& meter) {
    std::vector<Reach> reach(function.blocks.size());
    for (std::uint32_t index = 0; index < reach.size(); ++index) {
        const ptx::Block& block = function.blocks[index];
        if (!block.reachable)
            continue;
        reach[index].mustLead |= meter.blocks[index].step.stirs;
        const ptx::Flow flow = module.opcodeOf(function.statements[block.end - 1]).flow;
        if (block.call != ptx::none || (flow != ptx::Flow::Next && flow != ptx::Flow::Branch))
            reach[index].lastTarget = ptx::none;
        for (const ptx::Edge& edge : function.edgesOf(block)) {
            reach[index].lastTarget = std::max(reach[index].lastTarget, edge.target <= index ? ptx::none : edge.target);
            if (edge.target != ptx::none) {
                reach[edge.target].firstSource = std::min(reach[edge.target].firstSource, index);
                reach[edge.target].mustLead |= edge.target <= index;
            }
        }
    }
    return reach;
}

/// The first block that all ways from this one lead to, and no others. Or `none`.
std::uint32_t joinOf(std::span<const Reach> reach, std::uint32_t start) {
    std::uint32_t furthest = reach[start].lastTarget;
    for (std::uint32_t at = start + 1; furthest > start && furthest <= start + furthestJoin; ++at) {
        if (reach[at].mustLead || reach[at].firstSource < start)
            break;
        if (at == furthest)
            return at;
        furthest = std::max(furthest, reach[at].lastTarget);
    }
    return ptx::none;
}

} // namespace

std::vector<Charge> planCharges(const Analysis& analysis, std::size_t function) {
    const FunctionMeter& meter = analysis.functions[function];
    const std::vector<Reach> reach = reachOf(*analysis.module, analysis.module->functions[function], meter);
    std::vector<Charge> charges(reach.size());
    for (std::uint32_t block = 0; block < charges.size(); ++block)
        charges[block] = {meter.blocks[block].fuel, meter.blocks[block].step, block};
    for (std::uint32_t block = 0; block < charges.size(); ++block) {
        const std::uint32_t join = charges[block].next = joinOf(reach, block);
        if (join == ptx::none)
            continue;
        Charge& leader = charges[charges[join].leader = charges[block].leader];
        leader.fuel += std::exchange(charges[join].fuel, 0);
        // Under `path`, the order of the blocks counts.
        if (analysis.scheme != Scheme::Path)
            leader.step.constant =
                stepped(analysis.scheme, leader.step.constant, {std::exchange(charges[join].step.constant, 0)});
    }
    return charges;
}

std::string blocksOfCharge(std::span<const Charge> charges, std::uint32_t leader) {
    std::string text = "B" + std::to_string(leader);
    const std::uint32_t second = charges[leader].next;
    if (second == ptx::none)
        return text;
    const std::uint32_t third = charges[second].next;
    text += (third == ptx::none ? " and B" : ", B") + std::to_string(second);
    std::uint32_t others = 0;
    for (std::uint32_t block = third; block != ptx::none; block = charges[block].next)
        ++others;
    return others == 0   ? text
           : others == 1 ? text + " and B" + std::to_string(third)
                         : text + " and " + std::to_string(others) + " more";
}

} // namespace fuelscope::meter
