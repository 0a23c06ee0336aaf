#include "generate/field/Arithmetic.h"

#include "generate/field/CarryBuilder.h"

namespace fuelscope::generate::field {
namespace {

/// Writes one function.
template <LimbWord Word>
class Routine {
public:
    explicit Routine(const std::vector<std::uint64_t>& modulus)
        : m_hasSpareBit(modulus.back() >> (8 * sizeof(Word) - 1) == 0) {
        for (const std::uint64_t limb : modulus) {
            const std::size_t index = m_modulus.size();
            m_modulus.emplace_back(static_cast<Word>(limb));
            m_a.push_back(Value::named(m_code.define(std::format("extractvalue %number %a, {}", index))));
            m_b.push_back(Value::named(m_code.define(std::format("extractvalue %number %b, {}", index))));
        }
        // Each of Newton's steps doubles the bits that are right.
        for (int step = 0; step < 6; ++step)
            m_negativeInverse *= 2 + m_negativeInverse * static_cast<Word>(modulus[0]);
    }

    std::string add() && { return finish("add", reduced(sum(widened(m_a), widened(m_b)))); }

    std::string subtract() && {
        Number plain = difference(widened(m_a), widened(m_b));
        const auto sign = m_code.lowWord(plain.back());
        plain.pop_back();
        m_code.comment("add the modulus if that went below zero");
        Number correction;
        for (const Value& limb : m_modulus)
            correction.push_back(m_code.select(0, limb, sign));
        return finish("subtract", sum(plain, correction));
    }

    /// The total is `even + odd * 2^w`. Keeping the products of even and odd limbs apart puts each product's two
    /// halves next to each other in one carry chain, where ptxas fuses them into one wide multiply.
    std::string multiply() && {
        const std::size_t size = m_modulus.size() + (m_hasSpareBit ? 1 : 2);
        Number even(size);
        Number odd(size - 1);
        Carry carry = Carry::Out;
        for (std::size_t index = 0; index < m_b.size(); ++index) {
            m_code.comment(std::format("add a * b[{}]", index));
            accumulate(odd, m_a, 1, m_b[index], carry);
            accumulate(even, m_a, 0, m_b[index], Carry::Out);
            m_code.comment("add the multiple of the modulus that clears the lowest limb, and drop that");
            const Value factor = m_code.multiply(Half::Low, even[0], m_negativeInverse);
            accumulate(odd, m_modulus, 1, factor, Carry::Out);
            accumulate(even, m_modulus, 0, factor, Carry::Out);
            if (index + 1 == m_b.size())
                break;
            // The two change places. The carry out of the limb that they share goes into the next chain.
            odd[0] = m_code.add(Carry::Out, odd[0], even[1]);
            carry = Carry::InOut;
            even.erase(even.begin(), even.begin() + 2);
            std::swap(even, odd);
            even.emplace_back();
            odd.emplace_back();
        }
        Number total = sum(odd, {even.begin() + 1, even.end()});
        total.resize(m_modulus.size() + 1);
        return finish("multiply", reduced(total));
    }

private:
    using Value = Limb<Word>;
    using Number = std::vector<Value>;

    static Carry inChain(std::size_t index) { return index == 0 ? Carry::Out : Carry::InOut; }
    static Number widened(Number number) {
        number.emplace_back();
        return number;
    }

    Number sum(Number a, const Number& b) {
        for (std::size_t index = 0; index < a.size(); ++index)
            a[index] = m_code.add(inChain(index), a[index], b[index]);
        return a;
    }

    Number difference(Number a, const Number& b) {
        for (std::size_t index = 0; index < a.size(); ++index)
            a[index] = m_code.subtract(inChain(index), a[index], b[index]);
        return a;
    }

    /// Adds every second limb of the number, from `first` on, times the factor.
    void accumulate(Number& total, const Number& number, std::size_t first, const Value& factor, Carry carry) {
        for (std::size_t index = 0; index < total.size(); ++index, carry = Carry::InOut) {
            const std::size_t limb = first + index / 2 * 2;
            total[index] = limb < number.size() ? m_code.multiplyAdd(index % 2 == 0 ? Half::Low : Half::High, carry,
                                                                     factor, number[limb], total[index])
                                                : m_code.add(carry, total[index], 0);
        }
    }

    /// Takes a number below twice the modulus, with one limb more than it.
    Number reduced(const Number& number) {
        m_code.comment("subtract the modulus, unless that goes below zero");
        Number less = difference(number, widened(m_modulus));
        const auto sign = m_code.lowWord(less.back());
        less.pop_back();
        for (std::size_t index = 0; index < less.size(); ++index)
            less[index] = m_code.select(less[index], number[index], sign);
        return less;
    }

    std::string finish(std::string_view name, const Number& result) {
        std::string whole = "undef";
        for (std::size_t index = 0; index < result.size(); ++index)
            whole = m_code.define(std::format("insertvalue %number {}, {}, {}", whole, result[index].typed(), index));
        return std::format(
            "define internal %number @{}(%number %a, %number %b) alwaysinline {{\n{}  ret %number {}\n}}\n\n", name,
            m_code.text(), whole);
    }

    CarryBuilder<Word> m_code;
    Number m_modulus;
    Number m_a;
    Number m_b;
    bool m_hasSpareBit;
    Word m_negativeInverse = 1;
};

template <LimbWord Word>
std::string writeAll(const std::vector<std::uint64_t>& modulus) {
    return Routine<Word>(modulus).add() + Routine<Word>(modulus).subtract() + Routine<Word>(modulus).multiply();
}

} // namespace

std::string writeArithmetic(const std::vector<std::uint64_t>& modulus, unsigned limbBits) {
    return limbBits == 32 ? writeAll<std::uint32_t>(modulus) : writeAll<std::uint64_t>(modulus);
}

} // namespace fuelscope::generate::field
