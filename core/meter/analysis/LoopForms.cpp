#include "meter/analysis/LoopForms.h"

#include "meter/analysis/Scopes.h"
#include "meter/ptx/Operands.h"
#include "meter/ptx/Registers.h"

#include <algorithm>
#include <utility>

namespace fuelscope::meter {
namespace {

/// In the order of `Relation`, in which opposites are neighbours.
constexpr auto relationNames = std::to_array<std::string_view>({"eq", "ne", "lt", "ge", "gt", "le"});
/// In a longer loop, a test costs next to nothing.
constexpr std::uint32_t mostLoopStatements = 512;
constexpr std::int64_t largestStep = 1 << 16;
constexpr std::uint64_t largestBlockSize = 1024;

Relation opposite(Relation relation) {
    return static_cast<Relation>(std::to_underlying(relation) ^ 1U);
}

Relation mirrored(Relation relation) {
    return relation < Relation::Less ? relation : static_cast<Relation>(std::to_underlying(relation) ^ 6U);
}

std::int64_t signExtended(std::uint64_t value, unsigned bits) {
    return bits == 32 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
}

bool isPlainName(const ptx::Operand& operand) {
    return operand.kind == ptx::OperandKind::Name && operand.selector.empty() && operand.value.bits == 0 &&
           !operand.inverted && !operand.negated;
}

/// Whether a name means one register from the first statement to the last.
bool keepsMeaning(const ptx::Module& module, std::span<const ptx::Statement> statements, std::string_view name) {
    using enum ptx::StatementKind;
    const ptx::NumberedName numbered(name);
    int depth = 0;
    const bool isHidden = std::ranges::any_of(statements, [&](const ptx::Statement& statement) {
        depth += statement.kind == ScopeOpen ? 1 : 0;
        depth -= statement.kind == ScopeClose ? 1 : 0;
        if (statement.kind == Label || statement.kind == BranchTable)
            return ptx::NumberedName(module.labelOf(statement)) == numbered;
        return depth < 0 || (statement.kind == Declaration && module.textOf(statement.span).contains(numbered.stem));
    });
    return !isHidden && depth == 0;
}

/// The last statement from `begin` to before `end` that may write the register, or `none`.
std::uint32_t lastWrite(const ptx::Module& module, const ptx::Function& function, std::string_view name,
                        std::uint32_t begin, std::uint32_t end) {
    const ptx::NumberedName numbered(name);
    for (std::uint32_t at = end; at-- > begin;)
        if (function.statements[at].isInstruction() && ptx::mayWrite(module, function.statements[at], numbered))
            return at;
    return ptx::none;
}

/// What an unguarded `mov` of an integer gives to a whole register.
std::optional<ptx::Operand> movedBy(const ptx::Module& module, const ptx::Statement& instruction,
                                    std::string_view name) {
    const ptx::Opcode& opcode = module.opcodeOf(instruction);
    if (instruction.guarded || opcode.mnemonic() != "mov")
        return std::nullopt;
    const std::vector<ptx::Operand> operands = ptx::operandsOf(module, instruction);
    return operands.size() == 2 && isPlainName(operands[0]) && operands[0].name == name ? std::optional(operands[1])
                                                                                        : std::nullopt;
}

/// What a register had at the lap's start, after one kind of change.
struct LapValue {
    enum class Change : std::uint8_t { Add, ShiftLeft, ShiftRight, ShiftRightSigned };

    std::string_view root;
    Change change = Change::Add;
    std::uint64_t amount = 0;

    bool allows(Change other) const { return amount == 0 || change == other; }
};

/// When a loop goes on.
struct Condition {
    LapValue compared;
    LapValue next; ///< The root at the lap's end.
    ptx::Operand bound;
    Relation goesOn = Relation::Less;
    std::string alsoNeeds;
    unsigned bits = 32;
    bool isSigned = false;

    bool holds(std::uint64_t value, std::uint64_t limit) const {
        const unsigned unused = 64 - bits;
        const auto order =
            isSigned ? signExtended(value, bits) <=> signExtended(limit, bits) : value << unused <=> limit << unused;
        return std::array{
            order == 0, order != 0, order < 0, order >= 0, order > 0, order <= 0}[std::to_underlying(goesOn)];
    }
};

/// Reads one lap backwards from its branch. It follows only the header and the latch, which every lap runs once.
class LapReader {
public:
    LapReader(const ptx::Module& module, const ptx::Function& function, const ptx::Block& header,
              const ptx::Block& latch)
        : m_module(module), m_function(function), m_begin(header.label), m_headerEnd(header.end),
          m_latchBegin(latch.begin), m_end(latch.end) {}

    std::optional<Condition> conditionOf(const ptx::Guard& guard) const {
        const std::uint32_t at = writerOf(guard.predicate, m_end);
        const std::vector<ptx::Operand> operands = operandsIfCertain(at, guard.predicate);
        if (operands.size() == 3 && spellingAt(at) != "and.pred")
            return comparisonAt(at, operands, guard.negated);
        if (guard.negated || operands.size() < 3 || operands.size() > 4)
            return std::nullopt;
        if (operands.size() == 4)
            return alsoNeeding(comparisonAt(at, operands, false), operands[3], at);
        for (const std::size_t side : {1, 2}) {
            const std::uint32_t test = isPlainName(operands[side]) ? writerOf(operands[side].name, at) : ptx::none;
            if (const auto compared = operandsIfCertain(test, operands[side].name); compared.size() == 3)
                if (auto condition = alsoNeeding(comparisonAt(test, compared, false), operands[3 - side], at))
                    return condition;
        }
        return std::nullopt;
    }

private:
    std::string_view spellingAt(std::uint32_t at) const {
        return m_module.opcodeOf(m_function.statements[at]).spelling;
    }
    std::uint32_t writerOf(std::string_view name, std::uint32_t before) const {
        return lastWrite(m_module, m_function, name, m_begin, before);
    }
    bool isOneRegister(std::string_view name) const {
        return keepsMeaning(m_module, std::span(m_function.statements).subspan(m_begin, m_end - m_begin), name);
    }

    /// Empty unless each lap runs the statement, and it sets just this register.
    std::vector<ptx::Operand> operandsIfCertain(std::uint32_t at, std::string_view name) const {
        if (at == ptx::none || (at >= m_headerEnd && at < m_latchBegin) || m_function.statements[at].guarded)
            return {};
        std::vector<ptx::Operand> operands = ptx::operandsOf(m_module, m_function.statements[at]);
        if (operands.empty() || !isPlainName(operands[0]) || operands[0].name != name || !isOneRegister(name))
            operands.clear();
        return operands;
    }

    std::optional<Condition> alsoNeeding(std::optional<Condition> condition, const ptx::Operand& other,
                                         std::uint32_t readAt) const {
        if (!condition || other.kind != ptx::OperandKind::Name || !other.selector.empty() ||
            !isOneRegister(other.name) || lastWrite(m_module, m_function, other.name, readAt, m_end) != ptx::none)
            return std::nullopt;
        condition->alsoNeeds = ptx::Guard{other.name, other.inverted}.condition();
        return condition;
    }

    std::optional<Condition> comparisonAt(std::uint32_t at, std::span<const ptx::Operand> operands,
                                          bool negated) const {
        const std::vector<std::string_view> parts = split(spellingAt(at), '.');
        if (parts.size() != operands.size() || parts[0] != "setp" || (parts.size() == 4 && parts[2] != "and"))
            return std::nullopt;
        const auto* named = std::ranges::find(relationNames, parts[1]);
        const unsigned bits = bitsOf(parts.back());
        if (named == relationNames.end() || bits == 0)
            return std::nullopt;
        const auto relation = static_cast<Relation>(named - relationNames.begin());
        for (const std::size_t side : {1, 2}) {
            const ptx::Operand& bound = operands[3 - side];
            const auto compared = isPlainName(operands[side]) ? valueOf(operands[side].name, at, bits) : std::nullopt;
            const auto next = compared ? valueOf(compared->root, m_end, bits) : std::nullopt;
            if (!next || next->root != compared->root || next->amount == 0 || !compared->allows(next->change))
                continue;
            if (!bound.integer() &&
                !(isPlainName(bound) && writerOf(bound.name, m_end) == ptx::none && isOneRegister(bound.name)))
                continue;
            const Relation written = side == 1 ? relation : mirrored(relation);
            return Condition{
                *compared, *next, bound, negated ? opposite(written) : written, {}, bits, parts.back()[0] == 's'};
        }
        return std::nullopt;
    }

    /// 0 unless it is an integer type of 32 or 64 bits.
    static unsigned bitsOf(std::string_view type) {
        if (type.size() != 3 || !std::string_view("sub").contains(type[0]))
            return 0;
        return type.ends_with("32") ? 32 : type.ends_with("64") ? 64 : 0;
    }

    std::optional<LapValue> valueOf(std::string_view name, std::uint32_t before, unsigned bits) const {
        using enum LapValue::Change;
        LapValue value{name};
        while ((before = writerOf(value.root, before)) != ptx::none) {
            const std::vector<ptx::Operand> operands = operandsIfCertain(before, value.root);
            const std::string_view spelling = spellingAt(before);
            if (operands.size() < 2 || !isPlainName(operands[1]) || spelling.size() != 7 ||
                bitsOf(spelling.substr(4)) != bits)
                return std::nullopt;
            value.root = operands[1].name;
            const std::string_view mnemonic = spelling.substr(0, 4);
            if (mnemonic == "mov.")
                continue;
            const auto amount = operands.size() == 3 ? operands[2].integer() : std::nullopt;
            const bool shifts = mnemonic == "shl." || mnemonic == "shr.";
            const LapValue::Change change = !shifts              ? Add
                                            : mnemonic == "shl." ? ShiftLeft
                                            : spelling[4] == 's' ? ShiftRightSigned
                                                                 : ShiftRight;
            if (!amount || !value.allows(change) || (!shifts && mnemonic != "add." && mnemonic != "sub.") ||
                (shifts && *amount >= bits - value.amount))
                return std::nullopt;
            value.change = change;
            value.amount += mnemonic == "sub." ? -*amount : *amount;
        }
        return value;
    }

    const ptx::Module& m_module;
    const ptx::Function& m_function;
    std::uint32_t m_begin, m_headerEnd, m_latchBegin, m_end;
};

std::optional<CountedLoop> asCounted(const Condition& condition, bool negated) {
    using enum Relation;
    const std::int64_t step = signExtended(condition.next.amount, condition.bits);
    const Relation goesOn = condition.goesOn;
    const Relation upwards = step > 0 ? goesOn : mirrored(goesOn);
    if (step == 0 || step > largestStep || step < -largestStep ||
        (upwards != Less && upwards != AtMost && upwards != Unequal))
        return std::nullopt;
    const std::optional<std::uint64_t> constant = condition.bound.integer();
    return CountedLoop{.counter = condition.next.root,
                       .step = step,
                       .offset = signExtended(condition.compared.amount - condition.next.amount, condition.bits),
                       .bound = constant ? std::to_string(signExtended(*constant, condition.bits))
                                         : std::string(condition.bound.name),
                       .goesOn = goesOn,
                       .computed = negated ? opposite(goesOn) : goesOn,
                       .alsoNeeds = condition.alsoNeeds,
                       .bits = condition.bits,
                       // Compilers count up to 0 as well as down to it.
                       .isSigned = condition.isSigned || goesOn == Unequal};
}

} // namespace

std::string_view nameOf(Relation relation) {
    return relationNames[std::to_underlying(relation)];
}

/// The constant that the block before the loop leaves in the register, if threads come only from there.
std::optional<std::uint64_t> LoopForms::startOf(std::string_view counter, std::uint32_t header) {
    if (!m_predecessors)
        m_predecessors.emplace(m_function);
    const std::span<const std::uint32_t> sources = m_predecessors->of(header);
    if (sources.size() != 2 || sources[0] + 1 != header)
        return std::nullopt;
    const ptx::Block& before = m_function.blocks[sources[0]];
    const std::uint32_t at = lastWrite(m_module, m_function, counter, before.begin, before.end);
    if (at == ptx::none ||
        !keepsMeaning(m_module, std::span(m_function.statements).subspan(at, m_function.blocks[header].label - at),
                      counter))
        return std::nullopt;
    return movedBy(m_module, m_function.statements[at], counter).and_then(&ptx::Operand::integer);
}

/// Whether the first block copies a part of %ntid to the register, and nothing writes it later.
bool LoopForms::holdsBlockSize(std::string_view name) {
    // Each answer takes a pass over the function.
    constexpr std::size_t mostQuestions = 8;
    if (const auto known = m_blockSizes.find(name); known != m_blockSizes.end())
        return known->second;
    if (m_blockSizes.size() == mostQuestions)
        return false;
    const std::span statements(m_function.statements);
    const std::uint32_t at = lastWrite(m_module, m_function, name, 0, statements.size());
    const auto source = at < m_function.blocks[0].end ? movedBy(m_module, statements[at], name) : std::nullopt;
    Scopes scopes(m_module, m_function);
    scopes.goTo(source ? at : 0);
    return m_blockSizes[name] = source && source->kind == ptx::OperandKind::Name && source->name == "%ntid" &&
                                source->value.bits == 0 && !source->negated && !source->inverted &&
                                scopes.find("%ntid") == nullptr && keepsMeaning(m_module, statements.subspan(at), name);
}

LoopForm LoopForms::of(std::uint32_t header, std::uint32_t latch) {
    const ptx::Block& first = m_function.blocks[header];
    const ptx::Block& last = m_function.blocks[latch];
    const ptx::Statement& branch = m_function.statements[last.end - 1];
    if (!branch.guarded || m_module.opcodeOf(branch).flow != ptx::Flow::Branch || first.label >= last.end ||
        last.end - first.label > mostLoopStatements)
        return {};
    const ptx::Guard guard = ptx::guardOf(m_module, branch);
    const std::optional<Condition> condition = LapReader(m_module, m_function, first, last).conditionOf(guard);
    if (!condition)
        return {};
    const LapValue& next = condition->next;
    if (next.change == LapValue::Change::Add)
        return {std::nullopt, asCounted(*condition, guard.negated)};

    std::optional<std::uint64_t> bound = condition->bound.integer();
    if (next.change != LapValue::Change::ShiftLeft) {
        // It comes to rest at 0, or with a sign at -1.
        const bool ends = bound && !condition->holds(0, *bound) &&
                          (next.change == LapValue::Change::ShiftRight || !condition->holds(~0ULL, *bound));
        return {ends ? std::optional(condition->bits / next.amount + 2) : std::nullopt, std::nullopt};
    }
    // It could go past the top and stay 0 for ever, so both its ends must be known.
    std::optional<std::uint64_t> value = startOf(next.root, header);
    if (value && !bound && (condition->goesOn == Relation::Less || condition->goesOn == Relation::AtMost) &&
        holdsBlockSize(condition->bound.name))
        bound = largestBlockSize;
    for (std::uint64_t laps = 1; value && bound && laps <= condition->bits; ++laps, *value <<= next.amount)
        if (!condition->holds(*value << condition->compared.amount, *bound))
            return {laps, std::nullopt};
    return {};
}

} // namespace fuelscope::meter
