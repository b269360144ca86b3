// The TMU fetches whole words, and takes as long for a byte. So the bytes and halves that a work-item reads from
// neighbouring addresses are cut from as few words as hold them.

#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/middle/passes.h"
#include "compiler/middle/speculation.h"
#include "compiler/middle/tidy.h"

namespace qpulab::middle {
namespace {

struct NarrowLoad {
    std::int64_t offset;
    llvm::LoadInst* load;

    [[nodiscard]] unsigned bits() const { return load->getType()->getIntegerBitWidth(); }
};

/// Loads of one size from one base in one block, in order of address, with less than a word between neighbours.
class WordRun {
public:
    WordRun(llvm::Value& base, llvm::ArrayRef<NarrowLoad> loads)
        : base_(base),
          loads_(loads),
          is_aligned_(llvm::computeKnownBits(&base, loads.front().load->getDataLayout()).countMinTrailingZeros() >= 2),
          start_(is_aligned_ ? loads.front().offset & ~3 : loads.front().offset),
          words_((loads.back().offset - start_) / 4 + 1),
          builder_(llvm::min_element(loads, [](const NarrowLoad& a, const NarrowLoad& b) {
                       return a.load->comesBefore(b.load);
                   })->load) {}

    [[nodiscard]] std::size_t lookups() const { return words_ + (is_aligned_ ? 0 : 1); }

    /// Shifting words into line costs about as much as a lookup.
    [[nodiscard]] bool gains() const { return lookups() + (is_aligned_ ? 0 : 1) < loads_.size(); }

    void share() {
        const std::vector<llvm::Value*> words = is_aligned_ ? load_words(address_at(start_)) : load_and_align();
        for (const NarrowLoad& narrow : loads_) {
            auto* extension = llvm::cast<llvm::Instruction>(narrow.load->user_back());
            builder_.SetInsertPoint(extension);
            llvm::Value* word = words[(narrow.offset - start_) / 4];
            const unsigned below = (narrow.offset - start_) % 4 * 8;
            const unsigned spare = 32 - narrow.bits();
            extension->replaceAllUsesWith(llvm::isa<llvm::SExtInst>(extension)
                                              ? builder_.CreateAShr(builder_.CreateShl(word, spare - below), spare)
                                              : builder_.CreateAnd(builder_.CreateLShr(word, below), ~0U >> spare));
        }
    }

private:
    llvm::Value* address_at(std::int64_t offset) { return builder_.CreatePtrAdd(&base_, builder_.getInt32(offset)); }
    llvm::Value* load_word(llvm::Value* at) {
        return builder_.CreateAlignedLoad(builder_.getInt32Ty(), at, llvm::Align(4));
    }
    llvm::Value* place_in_word(llvm::Value* at) {
        return builder_.CreateAnd(builder_.CreatePtrToInt(at, builder_.getInt32Ty()), 3);
    }
    llvm::Value* word_holding(llvm::Value* at) {
        return builder_.CreatePtrAdd(at, builder_.CreateNeg(place_in_word(at)));
    }

    std::vector<llvm::Value*> load_words(llvm::Value* first) {
        std::vector<llvm::Value*> words(words_);
        for (std::size_t i = 0; i < words_; ++i)
            words[i] = load_word(builder_.CreatePtrAdd(first, builder_.getInt32(4 * i)));
        return words;
    }

    /// The last lookup is of the word that holds the last byte, since the one after may be outside the buffer.
    std::vector<llvm::Value*> load_and_align() {
        llvm::Value* first = address_at(start_);
        std::vector<llvm::Value*> words = load_words(word_holding(first));
        words.push_back(load_word(word_holding(address_at(loads_.back().offset))));
        llvm::Value* shift = builder_.CreateShl(place_in_word(first), 3);
        llvm::Value* rest = builder_.CreateXor(shift, 31);
        for (std::size_t i = 0; i < words_; ++i) {
            // In two steps, since a shift by 32 is undefined.
            llvm::Value* upper = builder_.CreateShl(builder_.CreateShl(words[i + 1], 1), rest);
            words[i] = builder_.CreateOr(builder_.CreateLShr(words[i], shift), upper);
        }
        return words;
    }

    llvm::Value& base_;
    llvm::ArrayRef<NarrowLoad> loads_;
    bool is_aligned_;
    std::int64_t start_;
    std::size_t words_;
    llvm::IRBuilder<> builder_;
};

void share_words_from(llvm::Value& base, std::vector<NarrowLoad>& loads, const Remark& remark) {
    llvm::stable_sort(loads, [](const NarrowLoad& a, const NarrowLoad& b) { return a.offset < b.offset; });
    for (llvm::ArrayRef rest(loads); !rest.empty();) {
        std::size_t count = 1;
        while (count < rest.size() && rest[count].offset - rest[count - 1].offset <= 4) ++count;
        if (WordRun run(base, rest.take_front(count)); run.gains()) {
            remark(*rest.front().load, fmt::format("{} narrow loads take {} lookups", count, run.lookups()));
            run.share();
        }
        rest = rest.drop_front(count);
    }
}

}  // namespace

void share_word_loads(llvm::Function& kernel, const Remark& remark) {
    const Speculation speculation(kernel);
    for (llvm::BasicBlock& block : kernel) {
        llvm::MapVector<std::pair<llvm::Value*, llvm::Type*>, std::vector<NarrowLoad>> by_base;
        for (llvm::Instruction& instruction : block) {
            auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
            // The rest of a word must not be changing, nor lie past the end of a table.
            if (load == nullptr || !load->getType()->isIntegerTy() || load->getType()->isIntegerTy(32) ||
                !load->hasOneUse() || !llvm::isa_and_nonnull<llvm::Argument>(speculation.read_only_object_of(*load))) {
                continue;
            }
            llvm::APInt offset(32, 0);
            llvm::Value* base =
                load->getPointerOperand()->stripAndAccumulateConstantOffsets(kernel.getDataLayout(), offset, true);
            by_base[{base, load->getType()}].push_back({offset.getSExtValue(), load});
        }
        for (auto& [key, loads] : by_base) share_words_from(*key.first, loads, remark);
    }
    remove_dead_code(kernel);
}

}  // namespace qpulab::middle
