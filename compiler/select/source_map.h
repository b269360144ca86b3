#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/mir/instruction.h"
#include "compiler/select/block_order.h"

namespace llvm {
class DIFile;
}  // namespace llvm

namespace qpulab::select {

/// Gives each LLVM instruction its origin, and lists the source files as it meets them.
class SourceMap {
public:
    /// The kernel's own file becomes the first of `files`.
    SourceMap(const BlockOrder& order, std::vector<std::string>& files);

    [[nodiscard]] mir::Origin origin_of(const llvm::Instruction& instruction) const {
        return origins_.lookup(&instruction);
    }
    /// Of the code round the kernel's body.
    [[nodiscard]] mir::Origin origin_of_kernel() const { return kernel_; }
    /// A block's steps run up to the first of the next. The code round the body is step 0.
    [[nodiscard]] std::uint32_t first_step(Place place) const { return first_steps_[place]; }

    std::uint32_t file_number(const llvm::DIFile* file);

private:
    std::vector<std::string>& files_;
    mir::Origin kernel_;
    llvm::DenseMap<const llvm::Instruction*, mir::Origin> origins_;
    std::vector<std::uint32_t> first_steps_;
};

}  // namespace qpulab::select
