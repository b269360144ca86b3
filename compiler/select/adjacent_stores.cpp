#include "compiler/select/adjacent_stores.h"

#include <fmt/core.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "compiler/mir/machine.h"
#include "compiler/select/memory_layout.h"

namespace qpulab::select {
namespace {

constexpr std::uint32_t max_group_bytes = 4 * (isa::vpm_rows_per_program - 1);
/// Bounds the work for each access in a very long block.
constexpr std::size_t max_waiting_stores = 128;

class StoreGrouper {
public:
    StoreGrouper(llvm::ScalarEvolution& evolution, const SourceMap& sources, mir::Remarks& remarks)
        : evolution_(evolution), sources_(sources), remarks_(remarks) {}

    StoreGroups run(const BlockOrder& order) && {
        for (Place place = 0; place < order.end(); ++place) {
            for (llvm::Instruction& instruction : order.block(place)) visit(instruction);
            while (!waiting_.empty()) close(waiting_.front().footprint);
        }
        return std::move(groups_);
    }

private:
    struct Waiting {
        const llvm::StoreInst* store = nullptr;
        Footprint footprint;
    };

    void visit(llvm::Instruction& instruction) {
        if (!instruction.mayReadOrWriteMemory()) return;
        const bool is_plain = llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isVolatile();
        const Footprint footprint = is_plain ? footprint_of(instruction, evolution_) : Footprint{};
        const auto conflicts = [&](const Waiting& earlier) {
            return !is_plain ||
                   (earlier.footprint.may_share_object(footprint) && !earlier.footprint.lies_beside(footprint));
        };
        for (auto found = llvm::find_if(waiting_, conflicts); found != waiting_.end();
             found = llvm::find_if(waiting_, conflicts)) {
            if (is_plain) {
                remarks_.add(sources_.origin_of(*found->store),
                             fmt::format("not combined with later stores: line {} may touch the same bytes",
                                         sources_.origin_of(instruction).line.line));
            }
            close(found->footprint);
        }
        const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        // The words of a private array are a row apart.
        if (store == nullptr || !is_plain || is_private(store->getPointerOperand())) return;
        if (waiting_.size() == max_waiting_stores) close(waiting_.front().footprint);
        waiting_.push_back({store, footprint});
    }

    /// Ends the wait of all stores with the base and size of `like`.
    void close(const Footprint& like) {
        const auto is_unlike = [base = like.base, size = like.size](const Waiting& other) {
            return other.footprint.base != base || other.footprint.size != size;
        };
        std::vector<Waiting> members(std::stable_partition(waiting_.begin(), waiting_.end(), is_unlike),
                                     waiting_.end());
        waiting_.resize(waiting_.size() - members.size());
        std::ranges::sort(members, {},
                          [](const Waiting& member) { return static_cast<std::int32_t>(member.footprint.offset); });

        std::vector<const llvm::StoreInst*> group;
        std::uint32_t next_offset = 0;
        for (const auto& [store, footprint] : members) {
            if (footprint.offset != next_offset || group.size() * footprint.size == max_group_bytes)
                record(std::exchange(group, {}));
            group.push_back(store);
            next_offset = footprint.offset + footprint.size;
        }
        record(group);
    }

    void record(const std::vector<const llvm::StoreInst*>& group) {
        if (group.size() < 2) return;
        for (const llvm::StoreInst* store : group) groups_[store] = {};
        const llvm::StoreInst* last =
            std::ranges::max(group, {}, [&](const llvm::StoreInst* store) { return sources_.origin_of(*store).step; });
        groups_[last] = group;
        remarks_.add(sources_.origin_of(*last), fmt::format("{} stores share one transfer", group.size()));
    }

    llvm::ScalarEvolution& evolution_;
    const SourceMap& sources_;
    mir::Remarks& remarks_;
    std::vector<Waiting> waiting_;
    StoreGroups groups_;
};

}  // namespace

StoreGroups group_adjacent_stores(const BlockOrder& order, llvm::ScalarEvolution& evolution, const SourceMap& sources,
                                  mir::Remarks& remarks) {
    return StoreGrouper(evolution, sources, remarks).run(order);
}

}  // namespace qpulab::select
