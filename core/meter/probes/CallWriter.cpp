#include "meter/probes/CallWriter.h"

#include "meter/ptx/Operands.h"

#include <algorithm>
#include <format>

namespace fuelscope::meter {
namespace {

using Variables = Convention::Variables;

/// The callers' variables, as a signed range of local addresses.
constexpr std::string_view noFrames = "mov.s32 %fs_a, 0x7fffffff;\nmov.s32 %fs_b, 0;";
constexpr std::string_view allFrames = "mov.s32 %fs_a, 0;\nmov.s32 %fs_b, 0x7fffffff;";
constexpr std::string_view givenFrames = "mov.s32 %fs_a, %fs_low;\nmov.s32 %fs_b, %fs_high;";

/// Adds lines that hold only the meter's own names.
void addOwn(const ProbeKit& kit, Splicer& out, std::string_view code, std::string_view note = {}) {
    const std::string localised = kit.style.names.localise(code);
    for (const std::string_view line : split(localised, '\n'))
        kit.convention.add(out, line, std::exchange(note, {}));
}

std::string dispatcherName(const ProbeKit& kit, std::size_t number) {
    return kit.style.names.global(std::format("dispatch{}", number));
}

bool dispatcherKnowsFrames(const ProbeKit& kit, std::size_t number) {
    return std::ranges::any_of(kit.plan.calls.dispatchers[number].candidates,
                               [&](std::uint32_t candidate) -> bool { return kit.plan.knowsFrames[candidate]; });
}

std::string twinHeader(const ProbeKit& kit, std::size_t index) {
    const ptx::Function& function = kit.analysis.module->functions[index];
    return kit.conventionFor(kit.plan.knowsFrames[index])
        .headerOf(kit.convention.twinOf(function), function.results, function.parameters);
}

/// A prototype's variables have no names. The pointer comes last.
CallPlan::Shape namedShape(const ProbeKit& kit, const CallPlan::Dispatcher& dispatcher) {
    CallPlan::Shape shape = dispatcher.shape;
    if (!dispatcher.isInline)
        shape.parameters.push_back({.name = {}, .space = "param", .type = "b64", .bytes = 8, .alignment = 8});
    std::size_t number = 0;
    for (auto* list : {&shape.results, &shape.parameters})
        for (ptx::Variable& variable : *list)
            variable.name = kit.style.names.global(std::format("value{}", number++));
    return shape;
}

/// The body of a shim or a dispatcher, which hands its own parameters on and its callee's results back.
class Forwarder {
public:
    Forwarder(const ProbeKit& kit, Splicer& out, Variables results, Variables parameters)
        : m_kit(kit), m_convention(kit.convention), m_out(out), m_results(results), m_parameters(parameters) {}

    void callTwin(std::size_t function, std::string_view resultName) {
        const ptx::Function& callee = m_kit.analysis.module->functions[function];
        const Convention& calling = m_kit.conventionFor(m_kit.plan.knowsFrames[function]);
        m_convention.add(m_out, "{");
        calling.declareCall(m_out, "", callee.results);
        const std::string arguments = copyArguments(callee.parameters);
        calling.call(m_out, "", "call", m_convention.twinOf(callee), callee.results, arguments);
        const std::string from = m_convention.resultOf("");
        for (std::size_t index = 0; index < m_results.size(); ++index) {
            if (const ptx::Variable& result = m_results[index]; result.space == "reg")
                m_convention.add(m_out, std::format("ld.param{} {}, [{}+{}];", Convention::bitsOf(result), result.name,
                                                    from, Convention::offsetOfResult(callee.results, index)));
            else
                copy(resultName, from, result.bytes, std::min(result.alignment, callee.results[index].alignment));
        }
        m_convention.add(m_out, "}");
    }

    /// As the original did, with no state.
    void callPointer(std::string_view pointer, std::string_view resultName) {
        const auto listOf = [](Variables variables) {
            std::vector<std::string> declarations;
            for (const ptx::Variable& variable : variables)
                declarations.push_back(Convention::declarationOf(variable, "_"));
            return joined(declarations, ", ");
        };
        const std::string prototype = m_kit.style.names.localise("$fs_prototype");
        const std::string from = m_convention.resultOf("");
        std::vector<std::string> results;
        for (const ptx::Variable& result : m_results) {
            results.push_back(result.space == "reg" ? result.name : from);
            if (result.space != "reg")
                m_convention.add(m_out, Convention::declarationOf(result, from) + ";");
        }
        m_convention.add(m_out,
                         std::format("{}: .callprototype {}_ ({});", prototype,
                                     m_results.empty() ? "" : "(" + listOf(m_results) + ") ", listOf(m_parameters)));
        const std::string arguments = copyArguments(m_parameters);
        m_convention.add(m_out,
                         std::format("call {}{}, ({}), {};", results.empty() ? "" : "(" + joined(results, ", ") + "), ",
                                     pointer, arguments.empty() ? "" : arguments.substr(2), prototype));
        for (const ptx::Variable& result : m_results)
            if (result.space != "reg")
                copy(resultName, from, result.bytes, result.alignment);
    }

private:
    void copy(std::string_view to, std::string_view from, std::uint64_t bytes, std::uint64_t alignment) {
        for (std::uint64_t at = 0; at < bytes;) {
            const std::uint64_t step = std::bit_floor(std::min({bytes - at, alignment, 8UL}));
            m_convention.add(m_out, std::format("ld.param.b{} {}, [{}+{}];", 8 * step, scratch(step), from, at));
            m_convention.add(m_out, std::format("st.param.b{} [{}+{}], {};", 8 * step, to, at, scratch(step)));
            at += step;
        }
    }

    std::string scratch(std::uint64_t bytes) const {
        return m_kit.style.names.localise(bytes == 8 ? "%fs_x" : "%fs_c");
    }

    std::string copyArguments(Variables formals) {
        std::string arguments;
        for (std::size_t index = 0; index < m_parameters.size(); ++index) {
            const ptx::Variable& own = m_parameters[index];
            const std::string name =
                own.space == "reg" ? own.name : m_kit.style.names.global(std::format("argument{}", index));
            arguments += ", " + name;
            if (own.space == "reg")
                continue;
            m_convention.add(m_out, Convention::declarationOf(formals[index], name) + ";");
            copy(name, own.name, own.bytes, std::min(own.alignment, formals[index].alignment));
        }
        return arguments;
    }

    const ProbeKit& m_kit;
    const Convention& m_convention;
    Splicer& m_out;
    Variables m_results;
    Variables m_parameters;
};

void writeShim(const ProbeKit& kit, std::size_t index, Splicer& out) {
    const ptx::Function& function = kit.analysis.module->functions[index];
    kit.convention.add(out, "{", "for callers that have no meter: it starts one, and adds its fuel to the total");
    out.add(kit.probes.declare);
    out.add(kit.probes.startThread);
    if (kit.style.passesLinked)
        addOwn(kit, out, "mov.b32 %fs_linked, 0;");
    if (kit.plan.knowsFrames[index])
        addOwn(kit, out, allFrames);
    Forwarder(kit, out, function.results, function.parameters)
        .callTwin(index, function.results.empty() ? "" : function.results[0].name);
    addOwn(kit, out, std::format("mov.u{} %fs_budget, 1;", kit.style.wideFuel ? 64 : 32));
    out.add(kit.probes.skipIfWithin, {""});
    out.add(kit.probes.flush[kit.analysis.functions[index].stopsByTrap ? 1 : 0], {""});
    kit.convention.add(out, "}");
}

void writeDispatcher(const ProbeKit& kit, std::size_t number, Splicer& out) {
    const CallPlan::Dispatcher& dispatcher = kit.plan.calls.dispatchers[number];
    const Convention& convention = kit.conventionFor(dispatcherKnowsFrames(kit, number));
    const auto [results, parameters] = namedShape(kit, dispatcher);
    const std::string resultName = convention.resultNameOf(results);
    const std::string pointer = kit.style.names.localise("%fs_z");
    convention.add(out, convention.headerOf(dispatcherName(kit, number), results, parameters),
                   dispatcher.isInline ? "for a pointer that leads to no function"
                                       : "finds the function that a pointer leads to");
    convention.add(out, "{");
    out.add(kit.probes.declare);
    if (dispatcher.isInline) {
        kit.guard.writeTrap(out);
        convention.add(out, "}");
        return;
    }
    for (const ptx::Variable& result : results)
        if (result.space == "reg")
            convention.add(out, Convention::declarationOf(result, result.name) + ";");
    convention.receiveState(out);
    convention.add(out, std::format("ld.param.b64 {}, [{}];", pointer, parameters.back().name));
    if (dispatcherKnowsFrames(kit, number))
        addOwn(kit, out, givenFrames);
    Forwarder forwarder(kit, out, results, std::span(parameters).first(parameters.size() - 1));
    for (const std::uint32_t candidate : dispatcher.candidates) {
        const ptx::Function& callee = kit.analysis.module->functions[candidate];
        convention.add(out, std::format("mov.u64 {}, {};", kit.style.names.localise("%fs_y"), callee.name));
        addOwn(kit, out, std::format("setp.ne.u64 %fs_p, %fs_z, %fs_y;\n@%fs_p bra $fs_not{};", candidate));
        forwarder.callTwin(candidate, resultName);
        convention.returnState(out, results);
        addOwn(kit, out, std::format("ret;\n$fs_not{}:", candidate));
    }
    if (kit.analysis.calls.pointersMayLeave) {
        // Whoever calls this may stop by a trap, and a trap is always safe.
        out.add(kit.probes.flush[std::ranges::any_of(kit.analysis.functions, &FunctionMeter::stopsByTrap) ? 1 : 0],
                {""});
        forwarder.callPointer(pointer, resultName);
        convention.returnState(out, results);
        convention.add(out, "ret;");
    } else {
        kit.guard.writeTrap(out);
    }
    convention.add(out, "}");
}

/// A call's operands: `(results), target, (arguments), prototype`, of which only the target is always there.
struct CallOperands {
    explicit CallOperands(const ptx::Module& module, const ptx::Statement& call) {
        for (ptx::Operand& operand : ptx::operandsOf(module, call)) {
            if (operand.kind == ptx::OperandKind::List)
                (target ? arguments : results) = std::move(operand.parts);
            else if (!target)
                target = std::move(operand);
        }
    }

    std::vector<ptx::Operand> results;
    std::optional<ptx::Operand> target;
    std::vector<ptx::Operand> arguments;
};

} // namespace

void writePrototypes(const ProbeKit& kit, Splicer& out) {
    const Convention& convention = kit.convention;
    for (std::size_t index = 0; index < kit.plan.calls.holdsState.size(); ++index)
        if (kit.plan.calls.holdsState[index] && !kit.analysis.module->functions[index].isKernel)
            convention.add(out, twinHeader(kit, index) + ";");
    for (std::size_t number = 0; number < kit.plan.calls.dispatchers.size(); ++number) {
        const auto [results, parameters] = namedShape(kit, kit.plan.calls.dispatchers[number]);
        const Convention& calling = kit.conventionFor(dispatcherKnowsFrames(kit, number));
        convention.add(out, calling.headerOf(dispatcherName(kit, number), results, parameters) + ";");
    }
}

void writeTwinHeader(const ProbeKit& kit, std::size_t function, Splicer& out) {
    if (kit.plan.calls.needsShim[function])
        writeShim(kit, function, out);
    else
        kit.convention.add(out, "{ trap; }", "nothing calls this header any more");
    kit.convention.add(out, twinHeader(kit, function), "the same function, with the thread's fuel and signature");
}

void writeDispatchers(const ProbeKit& kit, Splicer& out) {
    for (std::size_t number = 0; number < kit.plan.calls.dispatchers.size(); ++number)
        writeDispatcher(kit, number, out);
    // ptxas fails on an alias of a function that only dead code calls.
    for (std::size_t number = 0; const auto& [alias, target] : kit.analysis.module->aliases)
        kit.convention.add(out,
                           std::format(".global .u64 {}{} = {};", kit.style.names.global("alias"), number++, target),
                           "keeps a function that has an alias");
}

CallWriter::CallWriter(const ProbeKit& kit, std::size_t function, Splicer& out)
    : m_kit(kit), m_module(*kit.analysis.module), m_index(function), m_function(m_module.functions[function]),
      m_out(out) {}

const std::vector<ptx::Variable>* CallWriter::resultsOf(std::size_t call) const {
    if (const std::uint32_t dispatcher = m_kit.plan.calls.dispatcherOfCall[m_index][call]; dispatcher != ptx::none)
        return &m_kit.plan.calls.dispatchers[dispatcher].shape.results;
    const ptx::Call& site = m_function.calls[call];
    return site.kind == ptx::CallKind::Direct && !m_module.functions[site.callee].isKernel
               ? &m_module.functions[site.callee].results
               : nullptr;
}

bool CallWriter::passesFrames(std::size_t call) const {
    const std::uint32_t dispatcher = m_kit.plan.calls.dispatcherOfCall[m_index][call];
    return dispatcher != ptx::none ? dispatcherKnowsFrames(m_kit, dispatcher)
                                   : m_kit.plan.knowsFrames[m_function.calls[call].callee];
}

void CallWriter::writeSetUp() {
    if (!m_function.isKernel) {
        // The second name marks the declaration as the meter's.
        for (std::size_t index = 0; index < m_function.results.size(); ++index)
            if (const ptx::Variable& result = m_function.results[index]; result.space == "reg")
                m_kit.convention.add(m_out, Convention::declarationOf(result, result.name) +
                                                m_kit.style.names.localise(std::format(", %fs_result{};", index)));
        m_kit.conventionFor(m_kit.plan.knowsFrames[m_index]).receiveState(m_out);
    } else if (m_kit.style.passesLinked) {
        addOwn(m_kit, m_out, "mov.b32 %fs_linked, 0xffffffff;");
    }
    if (std::ranges::contains(m_function.calls, ptx::CallKind::Indirect, &ptx::Call::kind))
        addOwn(m_kit, m_out, ".reg .b32 %fs_pointer;");
    for (std::size_t call = 0; call < m_function.calls.size(); ++call)
        if (isRedirected(call))
            m_kit.conventionFor(passesFrames(call)).declareCall(m_out, Literal(call), *resultsOf(call));
}

void CallWriter::writeFrames(std::size_t call) {
    addOwn(m_kit, m_out, m_function.isKernel ? noFrames : givenFrames, "the local memory that the callee may write to");
    if (m_kit.plan.guards[m_index].movesStack) {
        m_kit.guard.writeFindAllocated(m_out);
        addOwn(m_kit, m_out, "min.s32 %fs_a, %fs_a, %fs_first;\nmax.s32 %fs_b, %fs_b, %fs_last;");
    }
    const std::vector<std::vector<LocalRange>>& locals = m_kit.plan.guards[m_index].localsAtCall;
    for (const LocalRange& variable : locals.empty() ? std::span<const LocalRange>() : locals[call]) {
        m_kit.convention.add(m_out, std::format("mov.u64 {}, {};", m_kit.style.names.localise("%fs_y"), variable.name));
        addOwn(m_kit, m_out,
               std::format("cvt.u32.u64 %fs_c, %fs_y;\nmin.s32 %fs_a, %fs_a, %fs_c;\nadd.s32 %fs_c, %fs_c, {};\n"
                           "max.s32 %fs_b, %fs_b, %fs_c;",
                           variable.bytes));
    }
}

std::string CallWriter::writeSelection(std::size_t call, std::string_view pointer) {
    const std::uint32_t number = m_kit.plan.calls.dispatcherOfCall[m_index][call];
    const CallPlan::Dispatcher& dispatcher = m_kit.plan.calls.dispatchers[number];
    const Convention& convention = m_kit.conventionFor(passesFrames(call));
    const auto own = [&](std::string_view name) { return m_kit.style.names.localise(name); };
    convention.add(m_out, std::format("mov.u64 {}, {};", own("%fs_z"), dispatcherName(m_kit, number)),
                   "find the twin of the function that the pointer leads to");
    convention.add(m_out, std::format("cvt.u32.u64 {}, {};", own("%fs_pointer"), pointer));
    for (const std::uint32_t candidate : dispatcher.candidates) {
        const ptx::Function& callee = m_module.functions[candidate];
        convention.add(m_out, std::format("mov.u64 {}, {};", own("%fs_y"), callee.name));
        addOwn(m_kit, m_out, "cvt.u32.u64 %fs_c, %fs_y;\nsetp.eq.u32 %fs_p, %fs_c, %fs_pointer;");
        convention.add(m_out,
                       std::format("{} mov.u64 {}, {};", own("@%fs_p"), own("%fs_z"), convention.twinOf(callee)));
    }
    std::string label = own(std::format("$fs_prototype{}", call));
    convention.add(m_out,
                   label + ": " + convention.prototypeOf(dispatcher.shape.results, dispatcher.shape.parameters) + ";");
    return label;
}

void CallWriter::writeCall(std::size_t call) {
    const ptx::Call& site = m_function.calls[call];
    const ptx::Statement& statement = m_function.statements[site.statement];
    const CallOperands operands(m_module, statement);
    const Convention& convention = m_kit.conventionFor(passesFrames(call));
    const std::string skip = m_kit.style.names.localise(std::format("bra $fs_called{};", call));
    if (statement.guarded)
        convention.add(m_out, std::format("@{} {}", ptx::guardOf(m_module, statement).opposite().condition(), skip));
    if (passesFrames(call))
        writeFrames(call);
    std::string arguments;
    for (const ptx::Operand& argument : operands.arguments)
        arguments += ", " + textOf(m_module, argument);
    const std::uint32_t dispatcher = m_kit.plan.calls.dispatcherOfCall[m_index][call];
    const std::vector<ptx::Variable>& results = *resultsOf(call);
    const std::string_view opcode = m_module.opcodeOf(statement).spelling;
    if (dispatcher == ptx::none) {
        convention.call(m_out, Literal(call), opcode, convention.twinOf(m_module.functions[site.callee]), results,
                        arguments);
    } else if (m_kit.plan.calls.dispatchers[dispatcher].isInline) {
        const std::string prototype = writeSelection(call, textOf(m_module, *operands.target));
        convention.call(m_out, Literal(call), opcode, m_kit.style.names.localise("%fs_z"), results, arguments,
                        ", " + prototype);
    } else {
        convention.call(m_out, Literal(call), opcode, dispatcherName(m_kit, dispatcher), results,
                        arguments + ", " + textOf(m_module, *operands.target));
    }
    if (!m_scopes)
        m_scopes.emplace(m_module, m_function);
    m_scopes->goTo(site.statement);
    for (std::size_t index = 0; index < std::min(results.size(), operands.results.size()); ++index)
        if (const ptx::Variable* given = m_scopes->find(operands.results[index].name);
            given != nullptr && given->space == "reg")
            convention.add(m_out,
                           std::format("ld.param{} {}, [{}+{}];", Convention::bitsOf(results[index]),
                                       textOf(m_module, operands.results[index]), convention.resultOf(Literal(call)),
                                       Convention::offsetOfResult(results, index)));
    convention.add(m_out, skip, "in place of the call below");
}

void CallWriter::writeAfterCall(std::size_t call) {
    addOwn(m_kit, m_out, std::format("$fs_called{}:", call));
}

bool CallWriter::loadsResult(std::size_t call, const ptx::Statement& statement) const {
    if (!statement.isInstruction() || m_module.opcodeOf(statement).parameterAccess != ptx::ParameterAccess::Load)
        return false;
    const CallOperands operands(m_module, m_function.statements[m_function.calls[call].statement]);
    const std::vector<ptx::Operand> loaded = ptx::operandsOf(m_module, statement);
    return operands.results.size() == 1 && loaded.size() == 2 && loaded[1].name == operands.results[0].name;
}

void CallWriter::writeLoadAgain(std::size_t call, const ptx::Statement& load) {
    const std::vector<ptx::Operand> operands = ptx::operandsOf(m_module, load);
    m_kit.convention.add(m_out,
                         std::format("{}{} {}, [{}+{}];",
                                     load.guarded ? "@" + ptx::guardOf(m_module, load).condition() + " " : "",
                                     m_module.opcodeOf(load).spelling, textOf(m_module, operands[0]),
                                     m_kit.convention.resultOf(Literal(call)), operands[1].value.bits),
                         "the result is here now");
}

} // namespace fuelscope::meter
