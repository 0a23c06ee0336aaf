#include "meter/ptx/Opcode.h"

#include "base/Text.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace fuelscope::ptx {
namespace {

constexpr std::string_view mnemonicList =
    "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra brev brkpt brx call "
    "clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta discard div dp2a dp4a elect ex2 exit fence "
    "fma fns getctarank griddepcontrol isspacep istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max "
    "mbarrier membar min mma mov movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu "
    "prmt rcp red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore "
    "stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap testp tex tld4 trap txq vabsdiff "
    "vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 "
    "vshl vshr vsub vsub2 vsub4 wgmma wmma xor";

Flow flowOf(std::string_view mnemonic) {
    constexpr auto flows = std::to_array<std::pair<std::string_view, Flow>>({{"bra", Flow::Branch},
                                                                             {"brx", Flow::IndexedBranch},
                                                                             {"call", Flow::Call},
                                                                             {"ret", Flow::Return},
                                                                             {"exit", Flow::Exit},
                                                                             {"trap", Flow::Trap}});
    const auto* found = std::ranges::find(flows, mnemonic, [](const auto& entry) { return entry.first; });
    return found == flows.end() ? Flow::Next : found->second;
}

} // namespace

std::span<const std::string_view> knownMnemonics() {
    static const std::vector<std::string_view> mnemonics = split(mnemonicList, ' ');
    return mnemonics;
}

Opcode::Opcode(std::string_view text) : spelling(text) {
    const std::string_view name = mnemonic();
    flow = flowOf(name);
    known = std::ranges::binary_search(knownMnemonics(), name);
    seesOtherThreads =
        name == "atom" ||
        (name == "ld" && (has("volatile") || has("relaxed") || has("acquire") || has("cv") || has("cg")));
    if ((name == "ld" || name == "st") && (has("param") || has("param::func")))
        parameterAccess = name == "ld" ? ParameterAccess::Load : ParameterAccess::Store;
}

bool Opcode::has(std::string_view qualifier) const {
    return std::ranges::any_of(spelling | std::views::split('.') | std::views::drop(1),
                               [&](const auto& part) { return std::string_view(part) == qualifier; });
}

} // namespace fuelscope::ptx
