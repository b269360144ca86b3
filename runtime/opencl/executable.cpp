#include "runtime/opencl/executable.h"

#include <algorithm>

#include "isa/program_file.h"
#include "runtime/load_program.h"
#include "runtime/opencl/device.h"
#include "support/error.h"

namespace qpulab::opencl {
namespace {

compiler::KernelInterface interface_of_compiled(const isa::Kernel& kernel) {
    const isa::Variant& general = kernel.variants.back();
    if (general.tiling == isa::Tiling::none || general.vc4c) throw InputError("the program is not from our compiler");
    return {.signature = {.name = kernel.name,
                          .parameters = kernel.parameters,
                          .required_local_size = kernel.required_local_size,
                          .largest_group = kernel.largest_group},
            .spellings = std::vector<compiler::ParameterSpelling>(kernel.parameters.size()),
            .local_bytes = general.local_bytes};
}

}  // namespace

Executable::Executable(std::shared_ptr<const Binary> built) : binary_(std::move(built)) {
    if (!isa::is_program_file(binary_->code)) {
        kernels_ = compiler::check_kernels(binary_->object());
        return;
    }
    for (isa::Kernel& kernel : isa::parse_program_file(binary_->code, "binary").kernels) {
        kernels_.push_back(interface_of_compiled(kernel));
        keep(std::move(kernel), std::nullopt);
    }
}

bool Executable::has_argument_info() const { return std::ranges::count(binary_->options, "-cl-kernel-arg-info") != 0; }

std::shared_ptr<KernelCode> Executable::code_for(const std::string& kernel, const isa::Guard& guard) {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : compiled_) {
        if (entry.code->kernel.name == kernel && entry.guard.value_or(guard) == guard) return entry.code;
    }
    const int level = runtime::with_level_applied({.build_options = binary_->options}).level;
    auto compiled = compiler::compile(binary_->object(), {.level = level, .kernel = kernel, .guards = {guard}});
    return keep(std::move(compiled.output.kernels.at(0)), guard);
}

std::shared_ptr<KernelCode> Executable::keep(isa::Kernel kernel, const std::optional<isa::Guard>& guard) {
    if (the_device().settings.simulation.check) runtime::keep_checkable_variants(kernel);
    return compiled_.emplace_back(guard, std::make_shared<KernelCode>(std::move(kernel))).code;
}

}  // namespace qpulab::opencl
