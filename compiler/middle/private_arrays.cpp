// Registers cannot be indexed, and private memory takes a DMA for each access. So in a small array, an access at a
// run-time index becomes one to every word that it could reach, and selects that pick among them.

#include <fmt/core.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/KnownBits.h>

#include <bit>

#include "compiler/middle/passes.h"

namespace qpulab::middle {
namespace {

/// Of the 64 registers, and for all arrays together.
constexpr std::uint64_t words_to_spare = 40;

/// Returns whether every use of the pointer is such an access: naturally aligned, and of a word or less.
bool collect_accesses(llvm::Value& pointer, std::vector<llvm::Instruction*>& accesses) {
    return llvm::all_of(pointer.uses(), [&](llvm::Use& use) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (llvm::isa<llvm::GetElementPtrInst>(user)) return collect_accesses(*user, accesses);
        const bool is_access =
            llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
        if (!is_access || user->isVolatile() || user->isAtomic()) return false;
        accesses.push_back(user);
        const unsigned bits = llvm::getLoadStoreType(user)->getScalarSizeInBits();
        return (bits == 8 || bits == 16 || bits == 32) && llvm::getLoadStoreAlignment(user) >= bits / 8;
    });
}

class ArrayInRegisters {
public:
    ArrayInRegisters(llvm::AllocaInst& array, unsigned words)
        : array_(array), words_(words), builder_(array.getContext(), llvm::InstSimplifyFolder(array.getDataLayout())) {
        array.setAllocatedType(llvm::ArrayType::get(builder_.getInt32Ty(), words));
        array.setAlignment(std::max(array.getAlign(), llvm::Align(4)));
        // Selects would spread the poison of a word that was never written.
        builder_.SetInsertPoint(array.getParent()->getFirstNonPHIOrDbgOrAlloca());
        for (unsigned word = 0; word < words; ++word) builder_.CreateStore(builder_.getInt32(0), address_of(word));
    }

    void rewrite(llvm::Instruction& access) {
        builder_.SetInsertPoint(&access);
        llvm::Value* offset = offset_of(llvm::getLoadStorePointerOperand(&access));
        llvm::Type* type = llvm::getLoadStoreType(&access);
        llvm::IntegerType* integer = builder_.getIntNTy(type->getScalarSizeInBits());
        const bool is_word = integer->getBitWidth() == 32;
        llvm::Value* shift = is_word ? builder_.getInt32(0) : builder_.CreateShl(builder_.CreateAnd(offset, 3), 3);
        llvm::Value* index = builder_.CreateLShr(offset, 2, "", is_word);
        const std::vector<unsigned> words = words_reached_by(index);

        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
            const auto in_place = [&](llvm::Value* value) {
                return builder_.CreateShl(builder_.CreateZExt(value, builder_.getInt32Ty()), shift);
            };
            llvm::Value* kept = builder_.CreateNot(in_place(llvm::Constant::getAllOnesValue(integer)));
            llvm::Value* value = builder_.CreateBitCast(store->getValueOperand(), integer);
            // The rest of a word must stay sound, even if this part is undefined.
            value = in_place(is_word ? value : builder_.CreateFreeze(value));
            if (!is_word) value = builder_.CreateOr(builder_.CreateAnd(read(words, index), kept), value);
            for (const unsigned word : words) {
                llvm::Value* is_chosen = builder_.CreateICmpEQ(index, builder_.getInt32(word));
                builder_.CreateStore(builder_.CreateSelect(is_chosen, value, read({word}, index)), address_of(word));
            }
        } else {
            llvm::Value* bits = builder_.CreateTrunc(builder_.CreateLShr(read(words, index), shift), integer);
            access.replaceAllUsesWith(builder_.CreateBitCast(bits, type));
        }
        access.eraseFromParent();
    }

private:
    llvm::Value* address_of(unsigned word) {
        return builder_.CreateInBoundsPtrAdd(&array_, builder_.getInt32(4 * word));
    }

    llvm::Value* offset_of(llvm::Value* pointer) {
        auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
        if (step == nullptr) return builder_.getInt32(0);
        llvm::Value* before = offset_of(step->getPointerOperand());
        return builder_.CreateAdd(before, llvm::emitGEPOffset(&builder_, array_.getDataLayout(), step, true));
    }

    [[nodiscard]] std::vector<unsigned> words_reached_by(const llvm::Value* index) const {
        const llvm::KnownBits known = llvm::computeKnownBits(index, array_.getDataLayout());
        std::vector<unsigned> words;
        for (unsigned word = 0; word < words_; ++word) {
            if (!known.Zero.intersects(llvm::APInt(32, word)) && known.One.isSubsetOf(llvm::APInt(32, word)))
                words.push_back(word);
        }
        return words;
    }

    /// A tree of selects on the bits of the index, so that each test serves a whole level.
    llvm::Value* read(llvm::ArrayRef<unsigned> words, llvm::Value* index) {
        if (words.empty()) return builder_.getInt32(0);
        std::vector<std::pair<unsigned, llvm::Value*>> level;
        for (const unsigned word : words)
            level.emplace_back(word, builder_.CreateLoad(builder_.getInt32Ty(), address_of(word)));
        for (unsigned bit = 1; level.size() > 1; bit *= 2) {
            llvm::Value* is_set = builder_.CreateIsNotNull(builder_.CreateAnd(index, bit));
            std::vector<std::pair<unsigned, llvm::Value*>> next;
            for (const auto& [word, value] : level) {
                if (!next.empty() && next.back().first == (word & ~bit)) {
                    next.back().second = builder_.CreateSelect(is_set, value, next.back().second);
                } else {
                    next.emplace_back(word & ~bit, value);
                }
            }
            level = std::move(next);
        }
        return level.front().second;
    }

    llvm::AllocaInst& array_;
    unsigned words_;
    llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
};

std::string name_of(llvm::AllocaInst& array) {
    const auto declarations = llvm::findDVRDeclares(&array);
    return declarations.empty() ? "an array"
                                : fmt::format("'{}'", declarations.front()->getVariable()->getName().str());
}

}  // namespace

bool select_from_arrays(llvm::Function& kernel, const Remark& remark) {
    std::vector<std::pair<std::uint64_t, llvm::AllocaInst*>> arrays;
    for (llvm::Instruction& instruction : kernel.getEntryBlock()) {
        auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        if (array != nullptr && array->isStaticAlloca() && !array->isArrayAllocation() && !array->use_empty())
            arrays.emplace_back(llvm::divideCeil(*array->getAllocationSize(kernel.getDataLayout()), 4), array);
    }
    llvm::stable_sort(arrays, llvm::less_first());
    std::uint64_t words_left = words_to_spare;
    for (const auto& [words, array] : arrays) {
        const llvm::Instruction& place = *llvm::cast<llvm::Instruction>(array->user_back());
        std::vector<llvm::Instruction*> accesses;
        if (words > words_left) {
            remark(place, fmt::format("{} stays in memory: it is indexed at run time, and has {} words where {} "
                                      "registers can be spared",
                                      name_of(*array), words, words_left));
        } else if (!collect_accesses(*array, accesses)) {
            remark(place, name_of(*array) +
                              " stays in memory: a pointer to it is kept or compared, or an access is "
                              "volatile, unaligned or wider than a word");
        } else {
            remark(place, fmt::format("{} is kept in {} registers, and indexed by selection", name_of(*array), words));
            ArrayInRegisters registers(*array, words);
            for (llvm::Instruction* access : accesses) registers.rewrite(*access);
            words_left -= words;
        }
    }
    return words_left != words_to_spare;
}

}  // namespace qpulab::middle
