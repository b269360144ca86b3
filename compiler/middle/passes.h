#pragma once

// Our own passes on LLVM IR, in the order they run. Each throws InputError, with a position, for what it cannot do.
// Those of spin_loops.h and short_products.h are declared there, with what they share.

#include <llvm/ADT/ArrayRef.h>

#include "compiler/middle/remark.h"
#include "isa/program.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace qpulab::middle {

/// Inlines every call into the kernels, and deletes all other functions. The calls left are to intrinsics,
/// primitives and work-item functions.
void inline_calls(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

/// Copies to private memory each by-value struct that the kernel writes, or whose address it uses for anything but
/// reading. Returns whether there was one.
bool copy_changed_structs(llvm::Function& kernel);

/// Gives a count to each `#pragma unroll` that has none, and whose loop would not fit the instruction cache.
void fit_unrolling(llvm::Function& kernel, const Remark& remark);

/// Computes the work-item functions from the launch's uniforms.
void lower_work_items(llvm::Function& kernel, isa::Tiling tiling, const isa::Guard& guard);

/// Reads scalar and vector arguments from uniforms, and states what is known of the pointers.
void lower_arguments(llvm::Function& kernel, bool distinct_buffers);

/// For a kernel that runs one work-item on a QPU: puts component i of each vector in lane i, and runs each atomic in
/// one lane. Returns how many lanes that takes. Requires: no barrier and no local memory.
[[nodiscard]] unsigned spread_vectors(llvm::Function& kernel, const Remark& remark);

/// Splits vectors, structs and arrays into their scalars.
void scalarise(llvm::Function& kernel);

/// Turns memcpy, memmove and memset into loads and stores.
void expand_block_copies(llvm::Function& kernel);

/// Where a pointer is one of a few fixed private words, chosen by phis and selects, chooses the data instead: a load
/// reads all those words, and a store keeps all but one as they were. An unrolled insertion sort leaves such pointers.
/// Returns whether there was one.
bool access_chosen_variables(llvm::Function& kernel);

/// Leaves only constant indices in small private arrays, for SROA to promote. Returns whether there were any.
bool select_from_arrays(llvm::Function& kernel, const Remark& remark);

enum class Joins : bool { within_loops, exits_of_loops };

/// Runs short sides of branches in all lanes, and joins tests that lead to one place. Returns whether it did.
bool convert_branches(llvm::Function& kernel, Joins joins, const Remark& remark);

/// Has each lane run two work-items, one below the other, if they load many of the same words, as those of a stencil
/// do. Returns whether it did, and the tiling is then Tiling::row_pairs.
///
/// Requires: Tiling::rows, and work-items lowered.
[[nodiscard]] bool pair_rows(llvm::Function& kernel, const isa::RangeGuard& range, const Remark& remark);

/// Unrolls each short loop that only loads and computes, and that all lanes leave together, so that the lookups of
/// several passes are in flight at once. A QPU has no other thread to run while it waits for one.
void overlap_loads(llvm::Function& kernel);

/// Gives each address that moves by a fixed step in a loop a pointer of its own, in place of a multiplication.
void step_pointers(llvm::Function& kernel);

/// Unrolls short loops of loads that lanes leave at different times, so that their lookups overlap.
void unroll_uneven_loops(llvm::Function& kernel, const Remark& remark);

/// Drops an addition of a float zero that another follows, and makes minima and maxima signed, as the chip's are, where
/// that is the same.
void cheapen_operations(llvm::Function& kernel);

/// Replaces the operations and intrinsics that the chip lacks. What is left on integers of other widths than 32 is
/// what legalise_integers accepts. Leaves no vectors.
void expand_operations(llvm::Function& kernel);

/// Leaves only getelementptrs of bytes, with any constant offset last, and no constant expressions.
void lower_addresses(llvm::Function& kernel);

/// Keeps integers of every width in 32-bit words, and splits accesses that are not aligned.
/// Requires: no vectors, switches or constant expressions, operations expanded and addresses lowered.
void legalise_integers(llvm::Function& kernel);

/// Cuts neighbouring bytes and halves of a buffer that is never written from shared words. Requires: legal types.
void share_word_loads(llvm::Function& kernel, const Remark& remark);

/// Where many addresses are constant offsets from one base, computes each in the blocks that use it. Hoisted out of a
/// loop, they would save an addition each and take a register each.
void sink_offsets(llvm::Function& kernel);

/// Takes away what was only there to keep LLVM's passes right. None of those that optimise may run afterwards.
void finish(llvm::Function& kernel);

}  // namespace qpulab::middle
