#include "meter/analysis/Stores.h"

#include "base/Text.h"

#include <algorithm>
#include <array>

namespace fuelscope::meter {
namespace {

using Qualifiers = std::span<const std::string_view>;

/// The most that one lane writes from one address: a tensor map, or a matrix without a stride.
constexpr std::uint32_t widestStore = 4096;

bool writesMemory(const ptx::Opcode& opcode) {
    constexpr auto writers =
        std::to_array<std::string_view>({"st", "atom", "red", "cp", "discard", "multimem", "tensormap", "stmatrix",
                                         "mbarrier", "clusterlaunchcontrol"});
    if (opcode.mnemonic() == "wmma")
        return opcode.has("store");
    return !opcode.known ||
           (std::ranges::contains(writers, opcode.mnemonic()) && !opcode.has("prefetch") && !opcode.has("ld_reduce"));
}

/// A copy names its destination first.
StoreForm::Space destinationOf(Qualifiers qualifiers) {
    for (const std::string_view qualifier : qualifiers) {
        const std::string_view space = qualifier.substr(0, qualifier.find(':'));
        if (space == "global")
            return StoreForm::Space::Global;
        if (space == "local")
            return StoreForm::Space::Local;
        if (space == "param")
            return StoreForm::Space::Parameter;
        if (space == "shared" || space == "const")
            return StoreForm::Space::None;
    }
    return StoreForm::Space::Generic;
}

std::uint32_t valueBytesOf(Qualifiers qualifiers) {
    std::uint32_t lanes = 1;
    std::uint32_t bits = 128;
    for (const std::string_view qualifier : qualifiers) {
        const auto number = qualifier.empty() ? std::nullopt : parseNumber<std::uint8_t>(qualifier.substr(1));
        if (number && qualifier[0] == 'v')
            lanes = *number;
        else if (number && std::string_view("busf").contains(qualifier[0]))
            bits = *number;
    }
    return lanes * bits / 8;
}

/// From a shape such as m32n8k16.
std::uint32_t rowsOf(const ptx::Opcode& opcode, Qualifiers qualifiers) {
    for (const std::string_view shape : qualifiers)
        if (const std::size_t n = shape.find('n'), k = shape.find('k'); shape.starts_with('m') && n < k)
            return parseNumber<std::uint8_t>(opcode.has("row") ? shape.substr(1, n - 1)
                                                               : shape.substr(n + 1, k - n - 1))
                .value_or(32);
    return 32;
}

} // namespace

StoreForm storeFormOf(const ptx::Opcode& opcode) {
    if (!writesMemory(opcode))
        return {.movesStack = opcode.mnemonic() == "alloca" || opcode.mnemonic() == "stackrestore"};
    const std::vector<std::string_view> parts = split(opcode.spelling, '.');
    const Qualifiers qualifiers = std::span(parts).subspan(1);
    const StoreForm::Space space = destinationOf(qualifiers);
    if (opcode.mnemonic() == "wmma")
        return {space, StoreForm::Extent::Rows, (rowsOf(opcode, qualifiers) - 1) * valueBytesOf(qualifiers)};
    if (opcode.mnemonic() == "cp" && opcode.has("bulk"))
        return {space, opcode.has("tensor") ? StoreForm::Extent::Opaque : StoreForm::Extent::Sized, 1};
    return {space, StoreForm::Extent::Fixed, opcode.mnemonic() == "st" ? valueBytesOf(qualifiers) : widestStore};
}

} // namespace fuelscope::meter
