#include <fmt/core.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/middle/llvm_passes.h"
#include "compiler/middle/loop_analyses.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/polynomial.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

bool reads_row(const llvm::Instruction& instruction) {
    return called_primitive(instruction) == Primitive::tile &&
           llvm::cast<llvm::Constant>(instruction.getOperand(0))->isOneValue();
}

/// Narrow loads are left out: neighbouring ones share lookups already.
std::size_t count_word_loads(const llvm::BasicBlock& body) {
    return llvm::count_if(body, [](const llvm::Instruction& instruction) {
        return llvm::isa<llvm::LoadInst>(instruction) && instruction.getType()->getScalarSizeInBits() == 32;
    });
}

/// Whether it only loads from some buffers and stores to others, so that no load can seem to follow a store.
bool only_maps_buffers(const llvm::BasicBlock& body) {
    llvm::SmallDenseMap<const llvm::Value*, bool> is_stored;
    return llvm::all_of(body, [&](const llvm::Instruction& instruction) {
        const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
        if (pointer == nullptr) return !instruction.mayReadOrWriteMemory();
        const llvm::Value* object = llvm::getUnderlyingObject(pointer, 0);
        const bool stores = llvm::isa<llvm::StoreInst>(instruction);
        return !instruction.isVolatile() && llvm::isIdentifiedObject(object) && !llvm::isa<llvm::AllocaInst>(object) &&
               is_stored.try_emplace(object, stores).first->second == stores;
    });
}

void repeat_for_next_row(llvm::BasicBlock& body) {
    const auto originals = llvm::to_vector(llvm::make_pointer_range(llvm::drop_end(body)));
    llvm::ValueToValueMapTy copies;
    for (llvm::Instruction* original : originals) {
        if (reads_row(*original)) {
            llvm::IRBuilder<> builder(original->getNextNode());
            llvm::Value* upper = builder.CreateShl(original, 1, "", true, true);
            original->replaceUsesWithIf(upper, [&](const llvm::Use& use) { return use.getUser() != upper; });
            copies[upper] = builder.CreateAdd(upper, builder.getInt32(1), "", true, true);
            continue;
        }
        llvm::Instruction* copy = original->clone();
        copy->insertBefore(body.getTerminator());
        llvm::RemapInstruction(copy, copies, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges);
        copies[original] = copy;
    }
}

void merge_equal_loads(llvm::Function& kernel) {
    LoopAnalyses analyses(kernel);
    std::vector<std::pair<Polynomial, llvm::LoadInst*>> seen;
    for (llvm::Instruction& instruction : kernel.getEntryBlock()) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr) continue;
        const Polynomial address(*analyses.evolution.getSCEV(load->getPointerOperand()));
        const auto twin = llvm::find_if(seen, [&](const auto& other) {
            return other.first == address && other.second->getType() == load->getType();
        });
        if (twin == seen.end()) {
            seen.emplace_back(address, load);
        } else {
            load->replaceAllUsesWith(twin->second);
        }
    }
}

void run_two_rows(llvm::Function& kernel) {
    repeat_for_next_row(kernel.getEntryBlock());
    run_llvm_passes(kernel, "instcombine<no-verify-fixpoint>,early-cse");
    merge_equal_loads(kernel);
    run_llvm_passes(kernel, "adce");
}

}  // namespace

bool pair_rows(llvm::Function& kernel, const isa::RangeGuard& range, const Remark& remark) {
    // Twice this must leave room in the instruction cache, and in the registers.
    constexpr std::size_t longest_body = 200;
    constexpr std::size_t fewest_loads = 3;
    const llvm::BasicBlock& body = kernel.getEntryBlock();
    const std::size_t loads = count_word_loads(body);
    if (range.multiple[1] % 2 != 0 || loads < fewest_loads || llvm::none_of(body, reads_row)) return false;
    const llvm::Instruction& first_load = *llvm::find_if(body, llvm::IsaPred<llvm::LoadInst>);
    if (kernel.size() != 1 || body.size() > longest_body || !only_maps_buffers(body)) {
        remark(first_load, "rows are not paired: the kernel is long, branches, or writes what it reads");
        return false;
    }

    llvm::ValueToValueMapTy unused;
    llvm::Function* trial = llvm::CloneFunction(&kernel, unused);
    run_two_rows(*trial);
    const std::size_t saved = 2 * loads - count_word_loads(trial->getEntryBlock());
    trial->eraseFromParent();
    const bool pays = 2 * saved >= loads;
    remark(first_load, fmt::format("rows are {}paired: two of them have {} of {} loads in common", pays ? "" : "not ",
                                   saved, loads));
    if (pays) run_two_rows(kernel);
    return pays;
}

}  // namespace qpulab::middle
