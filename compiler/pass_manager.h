#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "compiler/machine_passes.h"
#include "support/error.h"

namespace qpulab::compiler {

/// Decides which passes of one compilation run, runs those on machine IR, and collects what the options ask to see.
class PassManager {
public:
    /// Throws InputError if the options name a pass that does not exist, or switch off one that is required.
    explicit PassManager(const Options& options);

    [[nodiscard]] const std::vector<PassDescription>& passes() const { return passes_; }
    [[nodiscard]] bool is_on(const PassDescription& pass) const;

    /// Tells of a kernel at the place of a pass that is not on machine IR. `print` is called only if it is wanted.
    void note(const PassDescription& pass, std::string_view kernel, const std::function<std::string()>& print);
    void note_selected(const mir::Function& function);
    /// The remarks that follow are of this variant of their kernel, counting from 0.
    void set_variant(std::size_t index) { variant_ = index; }
    void show_remarks(std::string_view pass, const mir::Function& function, const mir::Remarks& remarks);
    void show_remark(std::string_view pass, const SourcePosition& position, const std::string& message);

    /// Runs the passes up to Options::stop_after, or else those before `spill`.
    void run_to_stop(mir::Function& function);
    /// Runs them all.
    [[nodiscard]] isa::Variant generate_code(mir::Function function);
    /// Runs one, whatever the options say. Throws InputError if the function is not at its stage.
    void run_named(std::string_view name, mir::Function& function);

    [[nodiscard]] const std::string& messages() const { return messages_; }
    /// The IR at Options::stop_after, of every kernel so far.
    [[nodiscard]] const std::string& text_at_stop() const { return text_at_stop_; }

private:
    using Position = std::vector<MachinePass>::const_iterator;

    void check_names() const;
    [[nodiscard]] Position position_of(std::string_view name) const;
    void run_range(Position first, Position last, mir::Function& function);
    void run(const MachinePass& pass, mir::Function& function);
    void verify_after(const PassDescription& pass, const mir::Function& function, bool is_from_plugin);
    void show_ir(const PassDescription& pass, std::string_view kernel, std::string_view state, const std::string& text);
    /// The error carries the messages so far, which are wanted most when a pass fails.
    [[noreturn]] void fail(const std::string& fault, bool is_from_plugin) const;
    [[noreturn]] void fail_in(const PassDescription& pass, const mir::Function& function, const std::string& fault,
                              bool is_from_plugin);

    const Options& options_;
    std::vector<MachinePass> machine_passes_;
    std::vector<PassDescription> passes_;
    std::string messages_;
    std::map<std::string, unsigned> headings_;                    ///< How often each was shown.
    std::set<std::pair<std::string, std::string>> remarks_made_;  ///< Each with its pass.
    std::size_t variant_ = 0;
    std::string text_at_stop_;
};

}  // namespace qpulab::compiler
