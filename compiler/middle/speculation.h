#pragma once

// What passes need in order to run code in lanes that would not have reached it.

#include <llvm/ADT/DenseSet.h>

#include <optional>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class LoadInst;
class Value;
}  // namespace llvm

namespace qpulab::middle {

class Speculation {
public:
    explicit Speculation(llvm::Function& kernel);

    struct Cost {
        unsigned operations = 0;
        unsigned loads = 0;
    };

    /// Of a block without its phis and terminator, if it is harmless to run unasked.
    [[nodiscard]] std::optional<Cost> cost_of(const llvm::BasicBlock& block) const;

    /// Makes an instruction of such a block harmless where `is_wanted` is false. A load then reads the constants.
    void make_harmless(llvm::Instruction& instruction, llvm::Value* is_wanted) const;

    /// A buffer or table that the load may read, if the kernel writes none that it may. Others would take a DMA.
    [[nodiscard]] llvm::Value* read_only_object_of(const llvm::LoadInst& load) const;

private:
    llvm::DenseSet<const llvm::Value*> written_;
    bool writes_unknown_buffer_ = false;
};

}  // namespace qpulab::middle
