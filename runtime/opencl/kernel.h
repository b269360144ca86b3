#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/dispatch/dispatch.h"
#include "runtime/opencl/buffer.h"
#include "runtime/opencl/program.h"

namespace qpulab::opencl {

class Kernel : public Object<Kernel, _cl_kernel, CL_INVALID_KERNEL> {
public:
    struct Argument {
        std::optional<runtime::Argument> value;  ///< None until it is set.
        std::weak_ptr<Buffer> buffer;            ///< Setting an argument does not retain it.
    };

    Kernel(std::shared_ptr<Program> owner, std::shared_ptr<const Loan> lent, const compiler::KernelInterface& chosen)
        : program(std::move(owner)), loan(std::move(lent)), interface(chosen), arguments_(chosen.spellings.size()) {}

    void set(std::size_t index, Argument argument) {
        const std::scoped_lock lock(mutex_);
        arguments_[index] = std::move(argument);
    }

    [[nodiscard]] std::vector<Argument> arguments() const {
        const std::scoped_lock lock(mutex_);
        return arguments_;
    }

    /// Of its variables, and of the arguments that are set.
    [[nodiscard]] std::uint64_t local_bytes() const {
        const std::scoped_lock lock(mutex_);
        std::uint64_t bytes = interface.local_bytes;
        for (const auto& [value, buffer] : arguments_) {
            if (const auto* local = value ? std::get_if<runtime::LocalArgument>(&*value) : nullptr)
                bytes += local->size;
        }
        return bytes;
    }

    const std::shared_ptr<Program> program;
    const std::shared_ptr<const Loan> loan;
    const compiler::KernelInterface& interface;  ///< The executable's.

private:
    mutable std::mutex mutex_;
    std::vector<Argument> arguments_;
};

}  // namespace qpulab::opencl
