#pragma once

// Lanes that leave a loop wait for the rest. So a work-item that has won a spin lock would never reach its release
// while another lane of its QPU still spins. The cure is to make the code up to the release part of the loop
// (ElTantawy and Aamodt, "MIMD Synchronization on SIMT Architectures", MICRO 2016).
//
// A loop spins if an exit depends on an atomic or a volatile load. Its releases are the later writes to the same
// buffer that every path reaches through the loop, with no barrier between.

#include "compiler/middle/remark.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// Makes atomics of the stores that may release a lock. Stops LLVM from copying a first try out of its loop, until
/// expand_operations().
void prepare_spin_loops(llvm::Function& kernel);

/// Adds a branch, never taken, from each release back to its loop. Requires: no pass that would fold it runs later.
void enclose_releases(llvm::Function& kernel, const Remark& remark);

}  // namespace qpulab::middle
