#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Where a pointer is one of a few fixed private words, chosen by phis and selects, chooses the data instead: a load
/// reads all those words, and a store keeps all but one as they were. An unrolled insertion sort leaves such pointers.
/// Returns whether there was one.
bool access_chosen_variables(llvm::Function& kernel);

}  // namespace qpulab::middle
