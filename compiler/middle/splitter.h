#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace qpulab::middle {

using Parts = llvm::SmallVector<llvm::Value*, 4>;

/// Replaces each value of some types by a list of values of simpler ones. It sees to the order of work, to phis and
/// to debug records; a derived class says what the parts are and how to compute them.
class Splitter {
public:
    explicit Splitter(llvm::Function& function);
    virtual ~Splitter() = default;

    void run();

protected:
    struct Part {
        llvm::Type* type;
        unsigned first_bit;  ///< Where it lies in the whole, in memory.
        unsigned bits;
    };
    using Layout = llvm::SmallVector<Part, 4>;

    [[nodiscard]] virtual bool is_split(llvm::Type* type) const = 0;
    [[nodiscard]] virtual Layout layout_of(llvm::Type* type) const = 0;
    [[nodiscard]] virtual Parts split_constant(llvm::Constant& constant) = 0;

    /// By default, whether its result or an operand is split.
    [[nodiscard]] virtual bool needs_rewriting(const llvm::Instruction& instruction) const;

    /// Builds the parts of the result, which is its own one part if its type is not split. Never given a phi.
    [[nodiscard]] virtual Parts rewrite(llvm::Instruction& instruction) = 0;

    /// Runs when all is rewritten, and before what is dead is removed.
    virtual void polish() {}

    /// A value that is not split is its own one part.
    [[nodiscard]] Parts parts_of(llvm::Value* value);

    /// Throws InputError: the instruction is not supported.
    [[noreturn]] static void refuse(const llvm::Instruction& instruction);

    [[nodiscard]] llvm::IRBuilderBase& builder() { return builder_; }
    [[nodiscard]] const llvm::DataLayout& data_layout() const { return function_.getDataLayout(); }

private:
    void visit(llvm::Instruction& instruction);
    Parts make_stand_ins(llvm::PHINode& phi);
    void complete(llvm::PHINode& phi);
    void split_debug_record(llvm::DbgVariableRecord& record);

    llvm::Function& function_;
    llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
    llvm::DenseMap<llvm::Value*, Parts> parts_;
    std::vector<llvm::Instruction*> replaced_;
    std::vector<std::pair<llvm::Instruction*, llvm::PHINode*>> stand_ins_;
};

}  // namespace qpulab::middle
