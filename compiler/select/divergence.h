#pragma once

// Partial linearisation, after Moll and Hack (PLDI 2018). A QPU always goes on to the earliest block that any of its
// lanes may be waiting at. A uniform branch sends all active lanes one way and stays a branch; a divergent one leaves
// lanes waiting at both successors. A phi is varying exactly when lanes can reach it while others already wait there,
// which covers both the join after an `if` and the exit of a loop that lanes leave at different times.

#include <set>
#include <vector>

#include "compiler/select/block_order.h"
#include "compiler/select/shape.h"

namespace qpulab::select {

struct BlockPlan {
    /// The later blocks at which lanes may be waiting while this one runs.
    std::set<Place> waiting;
    /// Lanes may have to wait at this block, and the QPU may come to it with none.
    bool is_waited_at = false;
    /// The QPU checks for lanes before it runs this block, and goes to the first of `waiting` if there are none.
    bool is_guarded = false;
    /// Its lanes are left waiting at its successors, and the QPU takes no branch.
    bool defers_successors = false;
    /// The block whose lane mask this one has too; itself, if it needs its own. Block 0 has the whole tile.
    Place mask_owner = 0;
};

class Divergence {
public:
    explicit Divergence(const BlockOrder& order);

    [[nodiscard]] Shape shape_of(const llvm::Value* value) const { return shapes_.lookup(value); }
    [[nodiscard]] const BlockPlan& plan(Place place) const { return plans_[place]; }

    /// Where the QPU goes when block `from` has sent lanes to `targets`.
    [[nodiscard]] Place next_after(Place from, const std::vector<Place>& targets) const;

private:
    bool sweep();
    bool classify_values(Place place);
    [[nodiscard]] Shape classify_phi(const llvm::PHINode& phi, Place place) const;
    bool plan_exits(Place place);
    void send_lanes(Place from, const std::vector<Place>& targets);
    void find_mask_owners();

    const BlockOrder& order_;
    std::vector<bool> has_all_lanes_of_parent_;
    std::vector<BlockPlan> plans_;
    std::vector<std::set<Place>> waiting_round_loop_;
    llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

}  // namespace qpulab::select
