#include "compiler/pass_manager.h"

#include <fmt/core.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>

#include "compiler/emit/emit.h"
#include "compiler/middle/pipeline.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/print.h"
#include "compiler/mir/syntax.h"
#include "compiler/mir/verify.h"
#include "compiler/regalloc/checker.h"
#include "compiler/select/choices.h"
#include "compiler/trace.h"
#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::compiler {
namespace {

constexpr std::string_view every_pass = "all";

bool lists(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

bool asks_for(const std::vector<std::string>& names, std::string_view name) {
    return lists(names, name) || lists(names, every_pass);
}

std::optional<std::string> fault_after(std::string_view pass, const mir::Function& function) {
    const std::optional<mir::Fault> fault = mir::verify(function);
    if (!fault) return std::nullopt;
    return fmt::format("pass '{}' left kernel '{}' invalid in b{}: {}", pass, function.kernel.name, fault->block,
                       fault->message);
}

/// Says how a plugin's pass failed, if it threw or crashed.
std::optional<std::string> run_foreign(const MachinePass& pass, mir::Function& function, mir::Remarks& remarks) {
    std::optional<std::string> failure;
    llvm::CrashRecoveryContext::Enable();
    llvm::CrashRecoveryContext context;
    const bool has_returned = context.RunSafely([&] {
        try {
            pass.run(function, remarks);
        } catch (const std::exception& error) {
            failure = fmt::format("threw an exception: {}", error.what());
        } catch (...) {
            failure = "threw an exception";
        }
    });
    constexpr int first_signal_status = 128;
    if (!has_returned) failure = fmt::format("crashed: {}", strsignal(context.RetCode - first_signal_status));
    if (!failure) return std::nullopt;
    return fmt::format("the plugin's pass '{}', on kernel '{}', {}", pass.description.name, function.kernel.name,
                       *failure);
}

/// Invalid IR can name what does not exist.
std::string print_invalid(const mir::Function& function) {
    std::string text = "// It is too broken to print.\n";
    llvm::CrashRecoveryContext().RunSafely([&] {
        try {
            text = mir::print(function);
        } catch (const std::exception&) {
            return;
        }
    });
    return text;
}

std::string_view name_of(mir::Stage stage) { return mir::syntax::stages[static_cast<std::size_t>(stage)]; }

}  // namespace

PassManager::PassManager(const Options& options)
    : options_(options), machine_passes_(machine_passes(options.plugins)), passes_(middle::describe_passes()) {
    for (const select::Choice& choice : select::optional_choices) passes_.push_back(choice.description);
    passes_.push_back(select_pass);
    for (const MachinePass& pass : machine_passes_) passes_.push_back(pass.description);
    check_names();
    for (PassDescription& pass : passes_) pass.is_on = is_on(pass);
}

void PassManager::check_names() const {
    std::vector<std::string> known;
    for (const PassDescription& pass : passes_) {
        if (lists(known, pass.name)) throw InputError(fmt::format("two passes are named '{}'", pass.name));
        known.emplace_back(pass.name);
        if (!lists(options_.disabled_passes, pass.name)) continue;
        if (!pass.optional) throw InputError(fmt::format("pass '{}' is required, and cannot be disabled", pass.name));
        if (lists(options_.enabled_passes, pass.name)) {
            throw InputError(fmt::format("pass '{}' is both enabled and disabled", pass.name));
        }
    }
    const auto check = [&](const std::string& name) {
        if (!lists(known, name)) throw InputError(unknown_name("pass", name, known));
    };
    std::ranges::for_each(options_.disabled_passes, check);
    std::ranges::for_each(options_.enabled_passes, check);
    if (options_.stop_after) check(*options_.stop_after);
    known.emplace_back(every_pass);
    std::ranges::for_each(options_.print_after, check);
    std::ranges::for_each(options_.remarks, check);
}

bool PassManager::is_on(const PassDescription& pass) const {
    if (!pass.optional) return true;
    const auto place_of = [&](std::string_view name) {
        return std::ranges::find(passes_, name, &PassDescription::name);
    };
    if (options_.stop_after && place_of(pass.name) > place_of(*options_.stop_after)) return false;
    return lists(options_.enabled_passes, pass.name) ||
           (options_.level >= pass.level && !lists(options_.disabled_passes, pass.name));
}

void PassManager::note(const PassDescription& pass, std::string_view kernel,
                       const std::function<std::string()>& print) {
    if (pass.name == options_.stop_after) text_at_stop_ += print();
    if (options_.trace != nullptr && pass.name != select_pass.name) options_.trace->note_ir(pass.name, print());
    if (lists(options_.print_after, pass.name) || (is_on(pass) && lists(options_.print_after, every_pass))) {
        show_ir(pass, kernel, is_on(pass) ? "" : ", which is off", print());
    }
}

void PassManager::show_ir(const PassDescription& pass, std::string_view kernel, std::string_view state,
                          const std::string& text) {
    const std::string heading = fmt::format("{} after {}", kernel, pass.name);
    const unsigned times = ++headings_[heading];
    messages_ += fmt::format("{} {}{}{}\n{}\n", pass.makes == Language::llvm_ir ? ";" : "//", heading,
                             times == 1 ? "" : fmt::format(" ({})", times), state, text);
}

void PassManager::fail(const std::string& fault, bool is_from_plugin) const {
    if (is_from_plugin) throw InputError(InputError::Formatted{messages_ + format_message({}, "error", fault)});
    throw std::logic_error(messages_.empty() ? fault : fault + '\n' + messages_);
}

void PassManager::fail_in(const PassDescription& pass, const mir::Function& function, const std::string& fault,
                          bool is_from_plugin) {
    if (asks_for(options_.print_after, pass.name))
        show_ir(pass, function.kernel.name, ", which failed", print_invalid(function));
    fail(fault, is_from_plugin);
}

void PassManager::verify_after(const PassDescription& pass, const mir::Function& function, bool is_from_plugin) {
    const auto fault = options_.verify_each || is_from_plugin ? fault_after(pass.name, function) : std::nullopt;
    if (fault) fail_in(pass, function, *fault, is_from_plugin);
}

void PassManager::note_selected(const mir::Function& function) {
    verify_after(select_pass, function, false);
    const auto print = [&] { return mir::print(function); };
    for (const select::Choice& choice : select::optional_choices) {
        if (lists(options_.print_after, choice.description.name)) note(choice.description, function.kernel.name, print);
    }
    note(select_pass, function.kernel.name, print);
    if (options_.trace != nullptr) options_.trace->note_selected(select_pass.name, print());
}

PassManager::Position PassManager::position_of(std::string_view name) const {
    return std::ranges::find(machine_passes_, name, [](const MachinePass& pass) { return pass.description.name; });
}

void PassManager::run(const MachinePass& pass, mir::Function& function) {
    mir::Remarks remarks;
    if (!pass.is_from_plugin) {
        try {
            pass.run(function, remarks);
        } catch (const std::logic_error& error) {
            fail_in(pass.description, function, error.what(), false);
        }
    } else if (const auto failure = run_foreign(pass, function, remarks)) {
        fail_in(pass.description, function, *failure, true);
    }
    show_remarks(pass.description.name, function, remarks);
    verify_after(pass.description, function, pass.is_from_plugin);
}

void PassManager::show_remarks(std::string_view pass, const mir::Function& function, const mir::Remarks& remarks) {
    if (!asks_for(options_.remarks, pass) && options_.trace == nullptr) return;
    // Even with nothing to say, a pass that runs again takes the place of its earlier run in the trace.
    if (options_.trace != nullptr) options_.trace->note_remarks(pass, {});
    for (const auto& [line, message] : remarks.all())
        show_remark(pass, {function.variant.debug.files.at(line.file), line.line, line.column}, message);
}

void PassManager::show_remark(std::string_view pass, const SourcePosition& position, const std::string& message) {
    if (options_.trace != nullptr) options_.trace->note_remarks(pass, {{position, message}});
    if (!asks_for(options_.remarks, pass)) return;
    const std::string text = format_message(position, "remark", message);
    if (!remarks_made_.emplace(pass, text).second) return;
    messages_ +=
        fmt::format("{}{} [{}]\n", text, variant_ == 0 ? "" : fmt::format(" (variant {})", variant_ + 1), pass);
}

void PassManager::run_range(Position first, Position last, mir::Function& function) {
    for (const MachinePass& pass : std::span(first, last)) {
        if (pass.stage != function.stage) continue;
        if (is_on(pass.description)) run(pass, function);
        note(pass.description, function.kernel.name, [&] { return mir::print(function); });
    }
}

void PassManager::run_to_stop(mir::Function& function) {
    auto last = position_of("spill");
    if (options_.stop_after) {
        const auto stop = position_of(*options_.stop_after);
        last = stop == machine_passes_.end() ? machine_passes_.begin() : stop + 1;
    }
    run_range(machine_passes_.begin(), last, function);
}

isa::Variant PassManager::generate_code(mir::Function function) {
    const bool is_spilled = mir::has_spills(function);
    if (options_.trace != nullptr) options_.trace->start_generating();
    if (!is_spilled) run_range(machine_passes_.begin(), position_of("spill"), function);
    if (options_.trace != nullptr && function.stage == mir::Stage::ssa) options_.trace->note_unallocated(function);
    const bool proves = options_.verify_each && function.stage == mir::Stage::ssa && !is_spilled;
    const mir::Function original = proves ? function : mir::Function{};
    run_range(position_of("spill"), position_of("lower"), function);
    if (const auto fault = proves ? regalloc::check_allocation(original, function) : std::nullopt) {
        fail(fmt::format("kernel '{}' is wrongly allocated: {}", function.kernel.name, *fault), false);
    }
    run_range(position_of("lower"), machine_passes_.end(), function);
    return emit::emit(function);
}

void PassManager::run_named(std::string_view name, mir::Function& function) {
    const auto pass = position_of(name);
    if (pass == machine_passes_.end()) {
        if (std::ranges::count(passes_, name, &PassDescription::name) != 0)
            throw InputError(fmt::format("pass '{}' does not take machine IR: only those after 'select' do", name));
        std::vector<std::string> known;
        known.reserve(machine_passes_.size());
        for (const MachinePass& other : machine_passes_) known.emplace_back(other.description.name);
        throw InputError(unknown_name("machine IR pass", name, known));
    }
    if (pass->stage != function.stage) {
        throw InputError(fmt::format("pass '{}' takes machine IR at stage {}, and kernel '{}' is at stage {}", name,
                                     name_of(pass->stage), function.kernel.name, name_of(function.stage)));
    }
    run(*pass, function);
    if (asks_for(options_.print_after, name))
        show_ir(pass->description, function.kernel.name, "", mir::print(function));
}

}  // namespace qpulab::compiler
