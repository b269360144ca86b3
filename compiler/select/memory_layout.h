#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <optional>

#include "compiler/mir/function.h"

namespace llvm {
class Constant;
class DataLayout;
class Function;
class GlobalVariable;
class Value;
}  // namespace llvm

namespace qpulab::select {

/// A private pointer is this plus an offset into the work-item's arrays, so that none is null. In memory the words of
/// the 16 lanes are interleaved, and one offset in all lanes is one row.
inline constexpr std::uint32_t private_pointer_bias = 128;

[[nodiscard]] bool is_private(const llvm::Value* pointer);

/// Where a kernel's arrays and its constant and local variables lie.
class MemoryLayout {
public:
    using Home = isa::Variable::Home;

    /// Also gives `function` its constants and the sizes of its memory. Throws InputError beyond the limits.
    MemoryLayout(const llvm::Function& kernel, mir::Function& function);

    /// Of an alloca or a global variable.
    [[nodiscard]] std::optional<Home> home_of(const llvm::Value* object) const;

private:
    /// False if it holds what no relocation can express, such as an address cast to an integer.
    [[nodiscard]] bool write_constant(const llvm::Constant& constant, std::uint32_t offset,
                                      isa::Variant& variant) const;

    const llvm::DataLayout& data_layout_;
    llvm::DenseMap<const llvm::Value*, Home> homes_;
};

}  // namespace qpulab::select
