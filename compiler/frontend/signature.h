#pragma once

#include <cstdint>

#include "isa/data_type.h"
#include "isa/program.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::frontend {

/// From the kernel's debug information, or else from Clang's `kernel_arg` metadata and the LLVM types.
/// Throws InputError for a parameter or a group size that the device does not support.
[[nodiscard]] isa::Kernel signature_of(const llvm::Function& kernel);

[[nodiscard]] isa::ScalarType integer_type(std::uint32_t bytes, bool is_signed);
[[nodiscard]] isa::DataType array_of(isa::DataType element, std::uint32_t count);

}  // namespace qpulab::frontend
