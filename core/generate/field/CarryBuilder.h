#pragma once

#include <concepts>
#include <cstdint>
#include <format>
#include <string>
#include <vector>

namespace fuelscope::generate::field {

template <typename Word>
concept LimbWord = std::same_as<Word, std::uint32_t> || std::same_as<Word, std::uint64_t>;

/// An operand of one width: a value of the IR, or an immediate.
template <LimbWord Word>
class Limb {
public:
    Limb(Word immediate = 0) : m_text(std::to_string(static_cast<std::make_signed_t<Word>>(immediate))) {}
    static Limb named(std::string name) {
        Limb limb;
        limb.m_text = std::move(name);
        return limb;
    }

    static std::string type() { return std::format("i{}", 8 * sizeof(Word)); }
    std::string typed() const { return type() + ' ' + m_text; }
    char constraint() const { return m_text[0] != '%' ? 'n' : sizeof(Word) == 4 ? 'r' : 'l'; }

private:
    std::string m_text;
};

/// Whether an instruction reads the carry flag, writes it, both or neither.
enum class Carry : std::uint8_t { None, Out, In, InOut };
enum class Half : std::uint8_t { Low, High };

/// Writes PTX's carry instructions as inline assembly in NVVM IR.
template <LimbWord Word>
class CarryBuilder {
public:
    using Value = Limb<Word>;

    Value add(Carry carry, const Value& a, const Value& b) { return assemble(spell("add", carry), a, b); }
    Value subtract(Carry carry, const Value& a, const Value& b) { return assemble(spell("sub", carry), a, b); }
    Value multiply(Half half, const Value& a, const Value& b) {
        return assemble(spell("mul", Carry::None, half == Half::Low ? ".lo" : ".hi"), a, b);
    }
    Value multiplyAdd(Half half, Carry carry, const Value& a, const Value& b, const Value& addend) {
        return assemble(spell("mad", carry, half == Half::Low ? ".lo" : ".hi"), a, b, addend);
    }
    /// By the sign of the condition.
    Value select(const Value& ifNotNegative, const Value& ifNegative, const Limb<std::uint32_t>& condition) {
        return assemble(spell("slct", Carry::None) + ".s32", ifNotNegative, ifNegative, condition);
    }
    Limb<std::uint32_t> lowWord(const Value& value) {
        return Limb<std::uint32_t>::named(
            define(std::format("{} {} to i32", sizeof(Word) == 4 ? "bitcast" : "trunc", value.typed())));
    }

    /// Any instruction of the IR. Gives its value's name.
    std::string define(std::string_view instruction) {
        std::string name = std::format("%v{}", m_values++);
        m_text += std::format("  {} = {}\n", name, instruction);
        return name;
    }
    void comment(std::string_view remark) { m_text += std::format("  ; {}\n", remark); }
    const std::string& text() const { return m_text; }

private:
    static std::string spell(std::string_view mnemonic, Carry carry, std::string_view half = {}) {
        return std::format("{}{}{}{}.u{}", mnemonic, carry >= Carry::In ? "c" : "", half,
                           carry == Carry::Out || carry == Carry::InOut ? ".cc" : "", 8 * sizeof(Word));
    }

    /// Without `sideeffect`, libNVVM would drop, merge or reorder instructions that only the flag connects.
    Value assemble(const std::string& opcode, const auto&... operands) {
        std::string slots;
        std::string constraints;
        std::string arguments;
        unsigned count = 0;
        ((slots += std::format(", ${}", ++count), constraints += {',', operands.constraint()},
          arguments += ", " + operands.typed()),
         ...);
        return Value::named(
            define(std::format(R"(call {} asm sideeffect "{} $0{};", "={}{}"({}))", Value::type(), opcode, slots,
                               sizeof(Word) == 4 ? 'r' : 'l', constraints, arguments.substr(2))));
    }

    std::string m_text;
    unsigned m_values = 0;
};

} // namespace fuelscope::generate::field
