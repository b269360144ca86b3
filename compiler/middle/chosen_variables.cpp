#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/middle/passes.h"

namespace qpulab::middle {
namespace {

/// The places that the pointer of one load or store can name.
class PointerChoice {
public:
    explicit PointerChoice(llvm::Instruction& access) : access_(access), builder_(&access) {}

    bool find_places() { return visit(llvm::getLoadStorePointerOperand(&access_)) && !choosers_.empty(); }

    void rewrite() {
        llvm::Value* chosen = number_of(llvm::getLoadStorePointerOperand(&access_));
        llvm::Type* type = llvm::getLoadStoreType(&access_);
        const llvm::Align alignment = llvm::getLoadStoreAlignment(&access_);
        builder_.SetInsertPoint(&access_);
        llvm::Value* loaded = nullptr;
        for (const auto& [number, place] : llvm::enumerate(places_)) {
            llvm::Value* address = builder_.CreatePtrAdd(place.first, builder_.getInt32(place.second));
            llvm::Value* old =
                builder_.CreateAlignedLoad(type, address, llvm::commonAlignment(alignment, place.second));
            llvm::Value* is_chosen = builder_.CreateICmpEQ(chosen, builder_.getInt32(number));
            if (llvm::isa<llvm::StoreInst>(access_)) {
                builder_.CreateAlignedStore(builder_.CreateSelect(is_chosen, access_.getOperand(0), old), address,
                                            llvm::commonAlignment(alignment, place.second));
            } else {
                loaded = loaded == nullptr ? old : builder_.CreateSelect(is_chosen, old, loaded);
            }
        }
        if (loaded != nullptr) access_.replaceAllUsesWith(loaded);
        access_.eraseFromParent();
    }

private:
    using Place = std::pair<llvm::Value*, std::uint64_t>;

    bool visit(llvm::Value* pointer) {
        constexpr std::size_t most_places = 16;
        if (llvm::isa<llvm::PHINode, llvm::SelectInst>(pointer)) {
            auto* chooser = llvm::cast<llvm::Instruction>(pointer);
            return !choosers_.insert(chooser).second ||
                   llvm::all_of(
                       llvm::drop_begin(chooser->operand_values(), llvm::isa<llvm::SelectInst>(chooser) ? 1 : 0),
                       [&](llvm::Value* input) { return visit(input); });
        }
        const llvm::DataLayout& layout = access_.getDataLayout();
        llvm::APInt offset(32, 0);
        auto* variable =
            llvm::dyn_cast<llvm::AllocaInst>(pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
        const auto size = variable == nullptr ? std::nullopt : variable->getAllocationSize(layout);
        if (!size ||
            offset.getZExtValue() + layout.getTypeStoreSize(llvm::getLoadStoreType(&access_)) > size->getFixedValue())
            return false;
        const Place place(variable, offset.getZExtValue());
        places_.insert(place);
        numbers_[pointer] = builder_.getInt32(llvm::find(places_, place) - places_.begin());
        return places_.size() <= most_places;
    }

    /// Makes the same choices among the places' numbers.
    llvm::Value* number_of(llvm::Value* pointer) {
        if (llvm::Value* known = numbers_.lookup(pointer)) return known;
        if (auto* select = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
            llvm::Value* chosen = number_of(select->getTrueValue());
            llvm::Value* otherwise = number_of(select->getFalseValue());
            builder_.SetInsertPoint(select);
            return numbers_[pointer] = builder_.CreateSelect(select->getCondition(), chosen, otherwise);
        }
        auto* phi = llvm::cast<llvm::PHINode>(pointer);
        llvm::PHINode* number =
            llvm::PHINode::Create(builder_.getInt32Ty(), phi->getNumIncomingValues(), "", phi->getIterator());
        numbers_[pointer] = number;
        for (const llvm::Use& input : phi->incoming_values())
            number->addIncoming(number_of(input), phi->getIncomingBlock(input));
        return number;
    }

    llvm::Instruction& access_;
    llvm::IRBuilder<> builder_;
    llvm::SetVector<Place> places_;
    llvm::SmallPtrSet<llvm::Value*, 8> choosers_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> numbers_;
};

}  // namespace

bool access_chosen_variables(llvm::Function& kernel) {
    bool changed = false;
    for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        if (llvm::getLoadStorePointerOperand(&access) == nullptr || access.isVolatile()) continue;
        PointerChoice choice(access);
        if (!choice.find_places()) continue;
        choice.rewrite();
        changed = true;
    }
    return changed;
}

}  // namespace qpulab::middle
