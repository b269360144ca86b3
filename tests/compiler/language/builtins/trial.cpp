#include "tests/compiler/language/builtins/trial.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "compiler/compiler.h"
#include "runtime/dispatch/dispatch.h"
#include "runtime/report/text.h"

namespace qpulab::testing {
namespace {

using isa::ScalarType;
using runtime::size_of;

std::string source_of(const Trial& trial) {
    std::vector<std::string> parameters;
    std::string steps;
    const auto declare = [&](const char* stem, const auto& buffers) {
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            const auto type = runtime::name_of(buffers[i].type == ScalarType::f16 ? ScalarType::u16 : buffers[i].type);
            parameters.push_back(fmt::format("{} {}* {}{}", buffers[i].space, type, stem, i));
            steps += fmt::format("{}{} += {} * get_global_id(0);\n", stem, i, buffers[i].length);
        }
    };
    declare("in", trial.inputs);
    declare("out", trial.outputs);
    return fmt::format("kernel void trial({}) {{\n{}{}\n}}\n", fmt::join(parameters, ", "), steps, trial.body);
}

runtime::BufferArgument upload(emulator::Memory& memory, ScalarType type, const std::vector<Number>& values) {
    runtime::Bytes bytes(values.size() * size_of(type));
    for (std::size_t i = 0; i < values.size(); ++i) runtime::store_scalar(&bytes[i * size_of(type)], type, values[i]);
    const emulator::Address address = runtime::set_aside(memory, "buffer", bytes.size());
    memory.write(address, std::as_bytes(std::span(bytes)));
    return {address, static_cast<std::uint32_t>(bytes.size())};
}

/// A result below the least normal float may be flushed to zero, and one above the greatest may stop there.
double error_of(Number result, const Expected& expected, ScalarType type) {
    const Number exact = expected.value;
    if (exact == unspecified || result == exact || (std::isnan(exact) && std::isnan(result))) return 0;
    if (!std::isfinite(exact) || std::isnan(result)) return HUGE_VAL;
    if (expected.unit != 0) return std::abs(result - exact) / expected.unit;
    if (type != ScalarType::f32) return std::abs(result - exact);
    if (std::abs(exact) > FLT_MAX && result * exact > 0 && std::abs(result) >= FLT_MAX) return 0;
    const Number ulp = std::ldexp(1.0L, std::max(std::ilogb(exact), FLT_MIN_EXP - 1) - (FLT_MANT_DIG - 1));
    if (result == 0) return std::max<Number>(std::abs(exact) - FLT_MIN, 0) / ulp;
    if (std::isinf(result)) result = std::copysign(0x1p128L, result);
    return std::abs(result - exact) / ulp;
}

std::string operands_of(const Trial& trial, std::size_t item) {
    std::string text;
    for (const Buffer<Number>& input : trial.inputs)
        text += fmt::format(" ({:.20g})",
                            fmt::join(std::span(input.values).subspan(item * input.length, input.length), ", "));
    return text;
}

void compare(const Trial& trial, std::size_t index, const runtime::Bytes& bytes, Verdict& verdict) {
    constexpr std::size_t most_shown = 5;
    const Buffer<Expected>& output = trial.outputs[index];
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < output.values.size(); ++i) {
        const Number result = runtime::load_scalar(&bytes[i * size_of(output.type)], output.type);
        const double error = error_of(result, output.values[i], output.type);
        if (error <= output.values[i].bound) {
            verdict.worst_error = std::max(verdict.worst_error, error);
        } else if (++wrong <= most_shown) {
            verdict.faults +=
                fmt::format("out{}[{}] is {:.20g}, not {:.20g}: {:.3g} out, for{}\n", index, i % output.length, result,
                            output.values[i].value, error, operands_of(trial, i / output.length));
        }
    }
    if (wrong > most_shown) verdict.faults += fmt::format("{} of {} are wrong\n", wrong, output.values.size());
}

}  // namespace

unsigned items_for(unsigned scalars, unsigned length) {
    const unsigned in_group = Trial::group_size * length;
    return (scalars + in_group - 1) / in_group * Trial::group_size;
}

Verdict run_trial(const Trial& trial, compiler::Options options) {
    const isa::Extent group{Trial::group_size, 1, 1};
    options.guards = {{.local_size = group, .distinct_buffers = true}};
    const isa::Kernel kernel = compiler::compile({"trial.cl", source_of(trial)}, options).output.kernels.front();

    emulator::Machine machine(emulator::find_board("pi2"), {.timed = false});
    std::vector<runtime::Argument> arguments;
    arguments.reserve(trial.inputs.size() + trial.outputs.size());
    for (const auto& input : trial.inputs) arguments.emplace_back(upload(machine.memory(), input.type, input.values));
    for (const auto& output : trial.outputs)
        arguments.emplace_back(upload(machine.memory(), output.type, std::vector(output.values.size(), untouched)));
    const auto items = static_cast<std::uint32_t>(trial.outputs[0].values.size() / trial.outputs[0].length);
    const runtime::Dispatch dispatch =
        load_kernel(machine.memory(), kernel, {.global = {items, 1, 1}, .local = group}, arguments, runtime::max_qpus);
    dispatch.start(machine);
    machine.run();

    const runtime::Report report =
        runtime::make_report(machine, kernel.variants[dispatch.plan->variant], dispatch.code);
    Verdict verdict{.faults = runtime::to_text(report.diagnostics)};
    for (std::size_t i = 0; i < trial.outputs.size(); ++i) {
        const auto& buffer = std::get<runtime::BufferArgument>(arguments[trial.inputs.size() + i]);
        runtime::Bytes bytes(buffer.size);
        machine.memory().read(buffer.address, std::as_writable_bytes(std::span(bytes)));
        compare(trial, i, bytes, verdict);
    }
    return verdict;
}

unsigned setting(const char* variable, unsigned otherwise) {
    const char* text = std::getenv(variable);
    return text == nullptr ? otherwise : std::stoul(text);
}

}  // namespace qpulab::testing
