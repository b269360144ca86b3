#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace qpulab::middle {

/// Which values differ between lanes. It is a guess, on which only speed may depend.
class LaneVariation {
public:
    explicit LaneVariation(const llvm::Function& kernel);

    [[nodiscard]] bool varies(const llvm::Value* value) const { return varying_.contains(value); }
    /// For a value made since.
    void add(const llvm::Value* value) { varying_.insert(value); }

private:
    llvm::DenseSet<const llvm::Value*> varying_;
};

}  // namespace qpulab::middle
