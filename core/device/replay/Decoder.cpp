#include "device/replay/Decoder.h"

#include "device/replay/BlockRun.h"
#include "device/replay/Instruction.h"
#include "meter/ptx/Declarations.h"
#include "meter/ptx/Operands.h"
#include "meter/ptx/Registers.h"

namespace fuelscope::replay {

Decoder::Decoder(Image& image, std::uint32_t function)
    : m_image(image), m_function(image.module.functions[function]), m_firstBlock(image.firstBlocks[function]),
      m_jumps(ptx::resolveJumps(image.module, m_function)), m_scopes(1) {}

unsigned elementCountOf(const ptx::Variable& variable) {
    return variable.type == "b128" ? 2 : variable.vectorLength;
}

Decoder::Declared* Decoder::lookUp(std::string_view name) {
    const ptx::NumberedName numbered(name);
    const std::string whole(name);
    const std::string stem = std::string(numbered.stem) + '<';
    for (auto& scope : m_scopes | std::views::reverse) {
        if (const auto exact = scope.find(whole); exact != scope.end())
            return &exact->second;
        if (const auto range = scope.find(stem); range != scope.end() && numbered.isIn(range->second.variable))
            return &range->second;
    }
    return nullptr;
}

std::optional<Register> Decoder::findRegister(std::string_view name, std::string_view selector) {
    std::string element(name);
    const std::size_t index = selector.size() == 1 ? std::string_view("xyzwrgba").find(selector[0]) : std::string::npos;
    if (index != std::string::npos)
        element += {'.', "xyzw"[index % 4]};
    else if (!selector.empty())
        return std::nullopt;
    Declared* declared = lookUp(name);
    if (declared == nullptr)
        return specialRegister(element).transform([](Slot slot) { return Register{slot}; });
    const ptx::Variable& variable = declared->variable;
    const std::string typeName = variable.type == "b128" ? "b64" : variable.type;
    const std::optional<Type> type = Type::named(typeName);
    const unsigned count = elementCountOf(variable);
    if (variable.space != "reg" || !type || (selector.empty() ? count > 1 : count == 1 || index % 4 >= count))
        return std::nullopt;
    if (variable.range != 0)
        element.replace(0, name.size(), variable.name + std::to_string(ptx::NumberedName(name).number.value_or(0)));
    const auto [entry, isNew] = declared->registers.try_emplace(element);
    if (isNew) {
        entry->second = temporary();
        if (m_image.isTraced)
            m_routine.named.push_back({element, typeName, entry->second.index});
    }
    return Register{entry->second, type};
}

const ptx::Variable* Decoder::findVariable(std::string_view name) {
    const Declared* declared = lookUp(name);
    return declared != nullptr ? &declared->variable : m_image.declarationOf(name);
}

std::optional<Symbol> Decoder::findSymbol(std::string_view name) {
    const Declared* declared = lookUp(name);
    if (declared != nullptr && declared->variable.space == "reg")
        return std::nullopt;
    const std::optional<Symbol> symbol = declared != nullptr ? declared->symbol : m_image.find(name);
    if (!symbol)
        return symbol;
    if (const ptx::Variable* variable = findVariable(name);
        symbol->space == Space::Shared && variable != nullptr && variable->bytes != 0)
        m_routine.sharedVariables[symbol->offset] = variable->bytes;
    else if (const Word function = symbol->offset - windowOf(Space::Code); function < m_image.routines.size())
        m_routine.namedFunctions.push_back(function);
    return symbol;
}

std::optional<Cell> Decoder::findCell(std::string_view name) {
    const Declared* declared = lookUp(name);
    if (declared == nullptr)
        return std::nullopt;
    Cell cell{{},
              static_cast<std::uint32_t>(declared->symbol.offset),
              static_cast<std::uint32_t>(std::max<Word>(declared->variable.bytes, 1))};
    if (declared->variable.space == "param")
        return cell;
    const unsigned count = elementCountOf(declared->variable);
    if (count > 4 || cell.bytes > count * sizeof(Word))
        return std::nullopt;
    for (unsigned index = 0; index < count; ++index) {
        const auto element = findRegister(name, std::string_view("xyzw").substr(index, count > 1 ? 1 : 0));
        if (!element)
            return std::nullopt;
        cell.slots.push_back(element->slot);
    }
    return cell;
}

bool Decoder::isNamedElsewhere(std::string_view name) {
    if (m_mentions.empty())
        for (const ptx::Statement& statement : m_function.statements)
            if (statement.isInstruction())
                for (const std::string_view mentioned : ptx::namesIn(m_image.module, statement))
                    ++m_mentions[mentioned];
    const auto found = m_mentions.find(name);
    return found == m_mentions.end() || found->second > 1 ||
           std::ranges::contains(m_function.results, name, &ptx::Variable::name);
}

std::vector<std::uint32_t> Decoder::targetsOf(std::uint32_t branch) const {
    std::vector<std::uint32_t> blocks;
    for (const ptx::Jump& jump : std::ranges::equal_range(m_jumps, branch, {}, &ptx::Jump::branch))
        blocks.push_back(m_function.blockOf(jump.label));
    return blocks;
}

void Decoder::declare(const ptx::Variable& variable, bool isKernelParameter) {
    Declared declared{variable};
    if (variable.space == "local" || variable.space == "param") {
        std::uint32_t& used = isKernelParameter ? m_parameterBytes : m_routine.frameBytes;
        const Word offset = alignedUp(used, variable.alignment);
        if (variable.bytes > stackBytes || offset + variable.bytes > stackBytes || variable.range != 0)
            throw ptx::SyntaxError{variable.offset, variable.name + " does not fit a thread's local memory"};
        used = static_cast<std::uint32_t>(offset + variable.bytes);
        declared.symbol =
            isKernelParameter ? Symbol{Space::Parameter, offset} : Symbol{Space::Local, offset, frameBase};
    } else if (variable.space != "reg") {
        declared.symbol = m_image.define(variable);
    }
    m_scopes.back().insert_or_assign(variable.name + (variable.range != 0 ? "<" : ""), std::move(declared));
}

void Decoder::declareInterface() {
    for (const auto& [variables, cells] : {std::pair{&m_function.parameters, &m_routine.interface.arguments},
                                           {&m_function.results, &m_routine.interface.results}}) {
        for (const ptx::Variable& variable : *variables) {
            declare(variable, m_function.isKernel);
            const std::optional<Cell> cell = findCell(variable.name);
            if (!cell)
                throw ptx::SyntaxError{variable.offset, "the CPU cannot replay the parameter " + variable.name};
            cells->push_back(*cell);
        }
    }
}

void Decoder::bindBranches(const std::vector<std::uint32_t>& blockStarts) {
    const auto bind = [&](std::uint32_t& target) {
        target = target == ptx::none ? blockStarts.back() : blockStarts[target];
    };
    for (Op& op : m_routine.ops)
        if (op.kind == OpKind::Branch)
            bind(op.target);
    for (std::vector<std::uint32_t>& table : m_routine.tables)
        std::ranges::for_each(table, bind);
}

Routine Decoder::decode() && {
    declareInterface();
    std::vector<std::uint32_t> blockStarts;
    std::optional<std::uint32_t> looseProduct;
    bool hasLooseSum = false;
    for (std::uint32_t index = 0; index < m_function.statements.size(); ++index) {
        const ptx::Statement& statement = m_function.statements[index];
        if (const auto block = static_cast<std::uint32_t>(blockStarts.size());
            block < m_function.blocks.size() && m_function.blocks[block].begin == index) {
            blockStarts.push_back(m_routine.ops.size());
            const auto statements = m_function.statementsOf(m_function.blocks[block]);
            m_routine.ops.push_back(
                {.kind = OpKind::Enter,
                 .target = m_firstBlock + block,
                 .offset = std::ranges::find_if(statements, &ptx::Statement::isInstruction)->span.begin});
        }
        if (statement.kind == ptx::StatementKind::ScopeOpen) {
            m_scopes.emplace_back();
        } else if (statement.kind == ptx::StatementKind::ScopeClose) {
            m_scopes.pop_back();
        } else if (statement.kind == ptx::StatementKind::Declaration) {
            ptx::Scanner scanner(m_image.module.text, statement.span.begin);
            scanner.acceptDirective(".extern");
            if (ptx::startsVariable(scanner.peekDirective()))
                for (const ptx::Variable& variable : ptx::parseVariables(scanner))
                    declare(variable);
        } else if (statement.isInstruction()) {
            if (m_image.isTraced)
                m_routine.ops.push_back(
                    {.action = [](const Step& step) { step.block.mark(step); }, .offset = statement.span.begin});
            Instruction(*this, index).decode();
            const ptx::Opcode& opcode = m_image.module.opcodeOf(statement);
            if (opcode.spelling.contains("f") && !opcode.spelling.contains(".r")) {
                if (opcode.mnemonic() == "mul" && !looseProduct)
                    looseProduct = statement.span.begin;
                hasLooseSum |= opcode.mnemonic() == "add" || opcode.mnemonic() == "sub";
            }
        }
    }
    if (looseProduct && hasLooseSum &&
        std::ranges::none_of(m_image.caveats, [](const std::string& caveat) { return caveat.contains("fuse"); }))
        m_image.caveats.insert(
            std::format("A GPU may fuse a multiply and an add that name no rounding mode, such as the one on line {}.",
                        m_image.module.lines.lineAt(*looseProduct)));
    blockStarts.push_back(m_routine.ops.size());
    m_routine.ops.push_back({.kind = OpKind::Return, .offset = m_function.span.end - 1});
    bindBranches(blockStarts);
    if (!m_image.isTraced)
        packRegisters(m_routine);
    return std::move(m_routine);
}

} // namespace fuelscope::replay
