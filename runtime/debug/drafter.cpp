#include "runtime/debug/drafter.h"

#include <utility>

#include "runtime/debug/messages.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/working_draft.h"
#include "support/file_names.h"

namespace qpulab::debug {
namespace {

runtime::Draft best_guess(const isa::Kernel& kernel, const std::filesystem::path& source, const std::string& options) {
    try {
        return runtime::find_working_draft(kernel, source.filename(), options,
                                           std::filesystem::path(source).replace_extension(".toml"))
            .draft;
    } catch (const std::exception&) {
        // It is still something to edit; the check or the build will say what is wrong with it.
        runtime::Draft untried = runtime::draft_launch(kernel, source.filename());
        untried.options = options;
        return untried;
    }
}

}  // namespace

Drafter::Drafter(std::filesystem::path source, std::string options)
    : source_(std::move(source)), options_(std::move(options)) {
    try {
        kernels_ = runtime::read_kernels(source_, options_);
    } catch (const std::exception& error) {
        fault_ = messages_of(error).at(0).text;
    }
}

const runtime::Draft& Drafter::guess(std::size_t kernel) {
    if (!guesses_.contains(kernel)) guesses_.emplace(kernel, best_guess(kernels_.at(kernel), source_, options_));
    return guesses_.at(kernel);
}

void Drafter::check(std::size_t kernel, const runtime::Draft& draft, const std::filesystem::path& path) const {
    const runtime::LaunchFile file = runtime::parse_launch_file(runtime::to_launch_file(draft), path);
    if (extension_of(path) != ".toml") throw InputError("the name of a launch file ends in .toml");
    const isa::Kernel& chosen = kernels_.at(kernel);
    if (chosen.variants.back().tiling == isa::Tiling::none) {
        (void)runtime::read_assembly_arguments(file, file.qpus.value_or(1));
        return;
    }
    if (!file.range) throw InputError("give a global size");
    if (const auto reason = runtime::launch_fault(chosen, *file.range, {}, runtime::max_qpus))
        throw InputError(*reason);
    (void)runtime::read_arguments(file, chosen);
}

}  // namespace qpulab::debug
