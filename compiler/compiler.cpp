#include "compiler/compiler.h"

#include <algorithm>

#include "compiler/back_end.h"
#include "compiler/frontend/frontend.h"
#include "compiler/middle/pipeline.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/parse.h"
#include "compiler/mir/print.h"
#include "compiler/pass_selection.h"
#include "compiler/select/select.h"
#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::compiler {
namespace {

using Functions = std::vector<mir::Function>;

constexpr PassDescription select_pass{"select", "Chooses instructions, and turns divergent branches into lane masks"};

middle::PassControl control_for(const Options& options) {
    return {[&options](const PassDescription& pass) { return is_on(pass, options); }, options.verify_each};
}

void check_options(const Options& options) {
    check_pass_names(options);
    if (options.lanes == LaneUse::vector) {
        throw InputError("--lanes vector is not supported yet: each lane runs a work-item of its own");
    }
}

Compiled<Functions> select_kernels(const Source& source, const Options& options) {
    const middle::PassControl control = control_for(options);
    frontend::Unit unit(source, options);
    middle::optimise(unit, control);
    Compiled<Functions> selected{.warnings = unit.warnings()};
    for (const isa::Kernel& kernel : unit.kernels()) {
        for (const isa::Guard& guard : options.guards) {
            const middle::LegalKernel legal = middle::legalise(unit, kernel, guard, control);
            selected.output.push_back(select::select_instructions(legal, kernel, guard, {options.loads}));
        }
    }
    return selected;
}

Functions read_machine_ir(const Source& source, const Options& options) {
    Functions functions = mir::parse(source.text, source.path);
    std::vector<std::string> names;
    for (const mir::Function& function : functions) {
        if (function.stage > mir::Stage::ssa || mir::has_spills(function)) {
            throw InputError({source.path}, "only machine IR from before the `spill` pass can be compiled");
        }
        names.push_back(function.kernel.name);
    }
    if (options.kernel) {
        std::erase_if(functions,
                      [&](const mir::Function& function) { return function.kernel.name != *options.kernel; });
        if (functions.empty()) throw InputError({source.path}, unknown_name("kernel", *options.kernel, names));
    }
    return functions;
}

Compiled<Functions> to_machine_ir(const Source& source, const Options& options) {
    check_options(options);
    Compiled<Functions> compiled = source.language == Language::machine_ir
                                       ? Compiled<Functions>{read_machine_ir(source, options)}
                                       : select_kernels(source, options);
    for (mir::Function& function : compiled.output) optimise_machine_ir(function, options);
    return compiled;
}

}  // namespace

Compiled<isa::Program> compile(const Source& source, const Options& options) {
    auto [functions, warnings] = to_machine_ir(source, options);
    isa::Program program;
    for (mir::Function& function : functions) {
        if (program.kernels.empty() || program.kernels.back().name != function.kernel.name) {
            program.kernels.push_back(function.kernel);
        }
        program.kernels.back().variants.push_back(generate_code(std::move(function), options));
    }
    return {std::move(program), std::move(warnings)};
}

Compiled<std::string> compile_to_llvm_ir(const Source& source, const Options& options) {
    check_options(options);
    if (source.language == Language::machine_ir) throw InputError({source.path}, "machine IR cannot become LLVM IR");
    frontend::Unit unit(source, options);
    middle::optimise(unit, control_for(options));
    return {frontend::print(unit.module()), unit.warnings()};
}

Compiled<std::string> compile_to_machine_ir(const Source& source, const Options& options) {
    auto [functions, warnings] = to_machine_ir(source, options);
    std::string text;
    for (const mir::Function& function : functions) text += (text.empty() ? "" : "\n") + mir::print(function);
    return {std::move(text), std::move(warnings)};
}

std::vector<PassDescription> describe_passes() {
    std::vector<PassDescription> passes = middle::describe_passes();
    passes.push_back(select_pass);
    for (const MachinePass& pass : machine_passes()) passes.push_back(pass.description);
    return passes;
}

}  // namespace qpulab::compiler
