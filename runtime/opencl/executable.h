#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "compiler/kernel_interface.h"
#include "runtime/opencl/binary.h"

namespace qpulab::opencl {

/// A kernel's variants for one kind of launch.
struct KernelCode {
    isa::Kernel kernel;
    std::atomic_flag has_warned;  ///< A launch has shown its warnings, which later ones would only repeat.
};

/// A built program. It is checked as a whole, but a kernel gets its code only when it is launched: for that local size,
/// that class of range, and buffers that overlap or do not. The code is kept for the next such launch.
class Executable {
public:
    /// Throws InputError if a kernel cannot be compiled.
    explicit Executable(std::shared_ptr<const Binary> built);

    [[nodiscard]] const Binary& binary() const { return *binary_; }
    [[nodiscard]] const std::vector<compiler::KernelInterface>& kernels() const { return kernels_; }
    [[nodiscard]] bool has_argument_info() const;

    [[nodiscard]] std::shared_ptr<KernelCode> code_for(const std::string& kernel, const isa::Guard& guard);

private:
    struct Entry {
        std::optional<isa::Guard> guard;  ///< A program file's code is for every launch.
        std::shared_ptr<KernelCode> code;
    };

    std::shared_ptr<KernelCode> keep(isa::Kernel kernel, const std::optional<isa::Guard>& guard);

    std::shared_ptr<const Binary> binary_;
    std::vector<compiler::KernelInterface> kernels_;
    std::mutex mutex_;
    std::vector<Entry> compiled_;
};

}  // namespace qpulab::opencl
