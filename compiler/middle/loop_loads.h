#pragma once

// Two optimisations of the loads in loops. Both need scalars, and run before operations are expanded.

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Unrolls each short loop that only loads and computes, and that all lanes leave together, so that the lookups of
/// several passes are in flight at once. A QPU has no other thread to run while it waits for one.
void overlap_loads(llvm::Function& kernel);

/// Gives each address that moves by a fixed step in a loop a pointer of its own, in place of a multiplication.
void step_pointers(llvm::Function& kernel);

}  // namespace qpulab::middle
