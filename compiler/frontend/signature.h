#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/data_type.h"
#include "isa/program.h"

namespace llvm {
class Argument;
class Function;
}  // namespace llvm

namespace qpulab::frontend {

/// From the kernel's debug information, or else from Clang's `kernel_arg` metadata and the LLVM types.
/// Throws InputError for a parameter or a group size that the device does not support.
/// With `passes_over_samplers`, a sampler is a value with no type: for a kernel that is described but never run.
[[nodiscard]] isa::Kernel signature_of(const llvm::Function& kernel, bool passes_over_samplers = false);

/// The text that Clang's metadata of this kind has for a kernel's argument, or none.
[[nodiscard]] std::string argument_text(const llvm::Argument& argument, std::string_view kind);

[[nodiscard]] bool is_sampler(const llvm::Argument& argument);

[[nodiscard]] isa::ScalarType integer_type(std::uint32_t bytes, bool is_signed);
[[nodiscard]] isa::DataType array_of(isa::DataType element, std::uint32_t count);

}  // namespace qpulab::frontend
