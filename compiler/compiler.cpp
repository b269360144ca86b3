#include "compiler/compiler.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "compiler/deep_stack.h"
#include "compiler/frontend/frontend.h"
#include "compiler/middle/pipeline.h"
#include "compiler/mir/parse.h"
#include "compiler/mir/print.h"
#include "compiler/pass_manager.h"
#include "compiler/select/select.h"
#include "compiler/unknown_kernel.h"
#include "isa/program_check.h"
#include "support/error.h"

namespace qpulab::compiler {
namespace {

class Compilation {
public:
    Compilation(const Source& source, const Options& options) : source_(source), options_(options), passes_(options) {}

    [[nodiscard]] PassManager& passes() { return passes_; }

    template <typename Output>
    Compiled<Output> finish(Output output) {
        return {std::move(output), warnings_ + passes_.messages()};
    }

    std::string llvm_ir() {
        if (source_.language == Language::machine_ir)
            throw InputError({source_.path}, "machine IR cannot become LLVM IR");
        frontend::Unit unit(source_, options_);
        optimise(unit);
        const auto stop = std::ranges::find(passes_.passes(), options_.stop_after.value_or(""), &PassDescription::name);
        if (stop == passes_.passes().end() || stop->makes != Language::llvm_ir || !passes_.text_at_stop().empty()) {
            return frontend::print(unit.module());
        }
        // The pass works on one variant of one kernel at a time, so there is no one module to give.
        for (const isa::Kernel& kernel : unit.kernels())
            (void)middle::legalise(unit, kernel, mappings_of(unit, kernel).front(), control());
        return passes_.text_at_stop();
    }

    /// Calls `use` with each variant of each kernel, as it is read or selected.
    template <typename Use>
    void for_each_function(Use&& use) {
        if (source_.language != Language::machine_ir) {
            for_each_variant(select_kernels(), use);
            return;
        }
        try {
            for_each_variant(read_machine_ir(), use);
        } catch (const std::logic_error& error) {
            // Text can ask for what the chip forbids, or skip a pass that another relies on.
            throw InputError({source_.path}, error.what());
        }
    }

private:
    template <typename Use>
    void for_each_variant(std::vector<mir::Function> functions, Use&& use) {
        std::map<std::string, std::size_t> variants_done;
        for (mir::Function& function : functions) {
            passes_.set_variant(variants_done[function.kernel.name]++);
            use(function);
        }
    }

    middle::PassControl control() {
        return {[this](const PassDescription& pass) { return passes_.is_on(pass); }, options_.verify_each,
                [this](const PassDescription& pass, const llvm::Function& kernel) {
                    passes_.note(pass, frontend::name_of(kernel), [&] { return frontend::print(kernel); });
                },
                [this](const PassDescription& pass, const SourcePosition& position, const std::string& message) {
                    passes_.show_remark(pass.name, position, message);
                }};
    }

    std::vector<middle::Mapping> mappings_of(const frontend::Unit& unit, const isa::Kernel& kernel) {
        std::vector<middle::Mapping> mappings;
        std::vector<isa::Guard> guards = options_.guards;
        if (!guards.empty() && guards.front().range == isa::RangeGuard{}) guards.front().range = options_.range;
        for (const isa::Guard& guard : choose_guards(unit, kernel, guards, control())) {
            const bool is_first = mappings.empty();
            const middle::MappingChoice choice = choose_mappings(unit, kernel, guard, options_.lanes, control());
            if (is_first) warnings_ += choice.warnings;
            mappings.insert(mappings.end(), choice.mappings.begin(), choice.mappings.end());
        }
        return mappings;
    }

    void optimise(frontend::Unit& unit) {
        warnings_ += unit.warnings();
        middle::optimise(unit, control());
    }

    std::vector<mir::Function> select_kernels() {
        frontend::Unit unit(source_, options_);
        optimise(unit);
        select::Choices choices{.loads = options_.loads};
        for (const select::Choice& choice : select::optional_choices)
            choices.*choice.is_on = passes_.is_on(choice.description);

        std::vector<mir::Function> functions;
        for (const isa::Kernel& kernel : unit.kernels()) {
            const std::size_t first = functions.size();
            passes_.set_variant(0);
            const std::vector<middle::Mapping> mappings = mappings_of(unit, kernel);
            for (const middle::Mapping& mapping : mappings) {
                passes_.set_variant(functions.size() - first);
                choices.has_general_variant = mappings.back().guard == isa::Guard{};
                select::ChoiceRemarks remarks;
                std::vector<mir::Function> variants = select::select_instructions(
                    middle::legalise(unit, kernel, mapping, control()), kernel, mapping.guard, choices, remarks);
                for (const select::Choice& choice : select::optional_choices) {
                    passes_.show_remarks(choice.description.name, variants.front(), remarks.*choice.remarks);
                }
                passes_.show_remarks(select_pass.name, variants.front(), remarks.selection);
                for (mir::Function& variant : variants)
                    passes_.note_selected(functions.emplace_back(std::move(variant)));
            }
        }
        return functions;
    }

    [[nodiscard]] std::vector<mir::Function> read_machine_ir() const {
        std::vector<mir::Function> functions = mir::parse(source_.text, source_.path);
        if (!options_.kernel) return functions;
        std::vector<std::string> names;
        names.reserve(functions.size());
        for (const mir::Function& function : functions) names.push_back(function.kernel.name);
        std::erase_if(functions,
                      [&](const mir::Function& function) { return function.kernel.name != options_.kernel; });
        if (functions.empty()) throw UnknownKernel(source_.path, *options_.kernel, names);
        return functions;
    }

    const Source& source_;
    const Options& options_;
    PassManager passes_;
    std::string warnings_;
};

/// The header lines of machine IR can contradict each other, its code, or those of another variant.
void check_written_program(const isa::Program& program, const std::string& path) {
    try {
        isa::check_program(program);
    } catch (const isa::Damage& damage) {
        throw InputError({path}, damage.what());
    }
}

template <typename Make>
auto compile_with(const Source& source, const Options& options, Make&& make) {
    return on_deep_stack([&] {
        Compilation compilation(source, options);
        return compilation.finish(make(compilation));
    });
}

template <typename Run>
Compiled<std::string> print_after_running(const Source& source, const Options& options, Run&& run) {
    return compile_with(source, options, [&](Compilation& compilation) {
        std::string text;
        compilation.for_each_function([&](mir::Function& function) {
            run(compilation.passes(), function);
            text += (text.empty() ? "" : "\n") + mir::print(function);
        });
        return text;
    });
}

}  // namespace

Compiled<isa::Program> compile(const Source& source, const Options& options) {
    return compile_with(source, options, [&](Compilation& compilation) {
        isa::Program program;
        compilation.for_each_function([&](mir::Function& function) {
            if (program.kernels.empty() || program.kernels.back().name != function.kernel.name) {
                program.kernels.push_back(function.kernel);
            }
            program.kernels.back().variants.push_back(compilation.passes().generate_code(std::move(function)));
        });
        if (source.language == Language::machine_ir) check_written_program(program, source.path);
        return program;
    });
}

Compiled<std::string> compile_to_llvm_ir(const Source& source, const Options& options) {
    return compile_with(source, options, [](Compilation& compilation) { return compilation.llvm_ir(); });
}

Compiled<std::string> compile_to_machine_ir(const Source& source, const Options& options) {
    return print_after_running(source, options,
                               [](PassManager& passes, mir::Function& function) { passes.run_to_stop(function); });
}

Compiled<std::string> run_machine_passes(const Source& source, const std::vector<std::string>& passes,
                                         const Options& options) {
    return print_after_running(source, options, [&](PassManager& manager, mir::Function& function) {
        for (const std::string& name : passes) {
            manager.run_named(name, function);
            if (name == options.stop_after) break;
        }
    });
}

std::vector<PassDescription> describe_passes(const Options& options) { return PassManager(options).passes(); }

}  // namespace qpulab::compiler
