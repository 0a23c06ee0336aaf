#include "meter/ptx/Registers.h"

#include "meter/ptx/Scanner.h"

namespace fuelscope::ptx {

NumberedName::NumberedName(std::string_view name) : stem(name) {
    while (!stem.empty() && stem.back() >= '0' && stem.back() <= '9')
        stem.remove_suffix(1);
    for (const char digit : name.substr(stem.size()))
        number = number.value_or(0) * 10 + static_cast<std::uint32_t>(digit - '0');
}

/// All others write registers only in their first operand, and not in an address.
bool mayWrite(const Module& module, const Statement& instruction, const NumberedName& name) {
    if (const Opcode& opcode = module.opcodeOf(instruction); !opcode.known || opcode.spelling.starts_with("tcgen05.ld"))
        return true;
    Scanner scanner(module.text, instruction.operands);
    for (unsigned depth = 0;;) {
        const char next = scanner.peek();
        if (next == ';' || next == '\0' || (depth == 0 && (next == ',' || next == '[')))
            return false;
        if (classOf(next) != CharClass::Name) {
            depth += next == '{' || next == '(' ? 1 : 0;
            depth -= next == '}' || next == ')' ? 1 : 0;
            scanner.take(1);
        } else if (const std::string_view written = scanner.name();
                   written.starts_with(name.stem) && NumberedName(written) == name) {
            return true;
        }
    }
}

} // namespace fuelscope::ptx
