#include "compiler/select/cached_loads.h"

#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/primitives.h"
#include "compiler/select/memory_layout.h"

namespace qpulab::select {
namespace {

/// A place in the order that the QPU runs instructions in.
struct Moment {
    std::uint32_t step = 0;
    const llvm::Loop* outermost_loop = nullptr;

    [[nodiscard]] bool is_in_a_loop_with(const Moment& other) const {
        return outermost_loop != nullptr && outermost_loop == other.outermost_loop;
    }
    [[nodiscard]] bool may_precede(const Moment& other) const { return step < other.step || is_in_a_loop_with(other); }
};

struct Event {
    llvm::Instruction* instruction = nullptr;
    Moment moment;
};

struct Write {
    Footprint footprint;
    Moment moment;
};

class Events {
public:
    Events(const BlockOrder& order, llvm::ScalarEvolution& evolution) : evolution_(evolution) {
        Moment moment;
        for (Place place = 0; place < order.end(); ++place) {
            const llvm::Loop* loop = order.loop_of(place);
            moment.outermost_loop = loop == nullptr ? nullptr : loop->getOutermostLoop();
            for (llvm::Instruction& instruction : order.block(place)) {
                ++moment.step;
                record(instruction, moment);
            }
        }
    }

    [[nodiscard]] LoadSet cacheable_loads() const {
        LoadSet cacheable;
        for (const Event& load : loads_) {
            if (is_cacheable(llvm::cast<llvm::LoadInst>(*load.instruction), load.moment))
                cacheable.insert(load.instruction);
        }
        return cacheable;
    }

private:
    void record(llvm::Instruction& instruction, const Moment& moment) {
        const auto primitive = middle::called_primitive(instruction);
        if (llvm::isa<llvm::LoadInst>(instruction)) {
            loads_.push_back({&instruction, moment});
        } else if (accessed_pointer(instruction) != nullptr) {
            writes_.push_back({footprint_of(instruction, evolution_), moment});
        }
        if (primitive == middle::Primitive::barrier) {
            barriers_.push_back(moment);
        } else if (primitive == middle::Primitive::fence || primitive == middle::Primitive::compare_exchange ||
                   instruction.isAtomic() || instruction.isVolatile()) {
            signals_.push_back(moment);
        }
    }

    [[nodiscard]] bool is_cacheable(llvm::LoadInst& load, const Moment& moment) const {
        // Local and private memory is used again by later work-items.
        if (load.getPointerAddressSpace() == frontend::local_space || is_private(load.getPointerOperand()))
            return false;
        if (load.getPointerAddressSpace() != frontend::global_space) return true;

        const auto may_precede = [&](const Moment& other) { return other.may_precede(moment); };
        const bool follows_barrier = std::ranges::any_of(barriers_, may_precede);
        const bool follows_signal = load.isVolatile() || std::ranges::any_of(signals_, may_precede);
        const Footprint footprint = footprint_of(load, evolution_);
        return std::ranges::none_of(writes_, [&](const Write& write) {
            if (!write.footprint.may_share_object(footprint)) return false;
            // A narrow load fetches a whole word, and other work-items may be writing the rest of it.
            if (follows_signal || footprint.size < 4) return true;
            if (!write.moment.may_precede(moment)) return false;
            return follows_barrier || write.moment.is_in_a_loop_with(moment) || !write.footprint.lies_beside(footprint);
        });
    }

    llvm::ScalarEvolution& evolution_;
    std::vector<Event> loads_;
    std::vector<Write> writes_;
    std::vector<Moment> barriers_;
    std::vector<Moment> signals_;  ///< Where a work-item may learn of any other's stores.
};

}  // namespace

LoadSet find_cacheable_loads(const BlockOrder& order, llvm::ScalarEvolution& evolution) {
    return Events(order, evolution).cacheable_loads();
}

}  // namespace qpulab::select
