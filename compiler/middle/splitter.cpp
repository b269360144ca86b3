#include "compiler/middle/splitter.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/tidy.h"

namespace qpulab::middle {
namespace {

/// The expression for some bits of what a record describes, if they are part of the variable at all.
std::optional<llvm::DIExpression*> fragment_of(const llvm::DbgVariableRecord& record, unsigned first_bit,
                                               unsigned bits) {
    const std::optional<std::uint64_t> size = record.getFragmentSizeInBits();
    if (!size || first_bit >= *size) return std::nullopt;
    if (first_bit == 0 && bits >= *size) return record.getExpression();
    return llvm::DIExpression::createFragmentExpression(record.getExpression(), first_bit,
                                                        std::min<std::uint64_t>(bits, *size - first_bit));
}

bool computes_nothing(const llvm::DIExpression& expression) {
    return expression.getNumElements() == (expression.isFragment() ? 3 : 0);
}

}  // namespace

Splitter::Splitter(llvm::Function& function)
    : function_(function), builder_(function.getContext(), llvm::InstSimplifyFolder(function.getDataLayout())) {}

void Splitter::run() {
    llvm::removeUnreachableBlocks(function_);
    // In this order every operand is met before its uses, but for those of phis.
    std::vector<llvm::Instruction*> work;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
        for (llvm::Instruction& instruction : *block) {
            if (needs_rewriting(instruction)) work.push_back(&instruction);
        }
    }
    for (llvm::Instruction* instruction : work) visit(*instruction);
    for (llvm::Instruction* instruction : replaced_) {
        if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) complete(*phi);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
        for (llvm::DbgVariableRecord& record :
             llvm::make_early_inc_range(llvm::filterDbgVars(instruction.getDbgRecordRange()))) {
            split_debug_record(record);
        }
    }
    if (work.empty()) return;

    for (llvm::Instruction* instruction : replaced_) instruction->dropAllReferences();
    for (llvm::Instruction* instruction : replaced_) instruction->eraseFromParent();
    for (const auto& [stand_in, phi] : stand_ins_) {
        stand_in->replaceAllUsesWith(phi);
        stand_in->eraseFromParent();
    }
    polish();
    remove_dead_code(function_);
}

bool Splitter::needs_rewriting(const llvm::Instruction& instruction) const {
    return is_split(instruction.getType()) || llvm::any_of(instruction.operand_values(), [&](const llvm::Value* value) {
               return is_split(value->getType());
           });
}

Parts Splitter::parts_of(llvm::Value* value) {
    if (!is_split(value->getType())) return {value};
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return split_constant(*constant);
    return parts_.at(value);
}

void Splitter::refuse(const llvm::Instruction& instruction) { fail_as_unsupported(instruction); }

void Splitter::visit(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
    Parts parts = phi != nullptr ? make_stand_ins(*phi) : rewrite(instruction);
    if (is_split(instruction.getType())) {
        parts_[&instruction] = std::move(parts);
    } else if (!instruction.getType()->isVoidTy()) {
        instruction.replaceAllUsesWith(parts.front());
    }
    replaced_.push_back(&instruction);
}

/// LLVM's analyses prove anything of a phi that has no operands yet. Of a load they prove nothing.
Parts Splitter::make_stand_ins(llvm::PHINode& phi) {
    builder_.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
    Parts parts;
    for (const Part& part : layout_of(phi.getType())) {
        parts.push_back(builder_.CreateLoad(part.type, llvm::PoisonValue::get(builder_.getPtrTy())));
    }
    return parts;
}

void Splitter::complete(llvm::PHINode& phi) {
    builder_.SetInsertPoint(&phi);
    const std::size_t first = stand_ins_.size();
    for (llvm::Value* stand_in : parts_.at(&phi)) {
        stand_ins_.emplace_back(llvm::cast<llvm::Instruction>(stand_in),
                                builder_.CreatePHI(stand_in->getType(), phi.getNumIncomingValues()));
    }
    for (const llvm::Use& incoming : phi.incoming_values()) {
        for (const auto& [i, part] : llvm::enumerate(parts_of(incoming.get()))) {
            stand_ins_[first + i].second->addIncoming(part, phi.getIncomingBlock(incoming));
        }
    }
}

void Splitter::split_debug_record(llvm::DbgVariableRecord& record) {
    const auto needs_splitting = [&](llvm::Value* value) { return value != nullptr && is_split(value->getType()); };
    if (llvm::none_of(record.location_ops(), needs_splitting)) return;
    llvm::Value* whole = record.getVariableLocationOp(0);
    const bool has_parts = parts_.contains(whole) || llvm::isa<llvm::ConstantData, llvm::ConstantAggregate>(whole);
    if (record.hasArgList() || record.isKillLocation() || !has_parts || !computes_nothing(*record.getExpression())) {
        for (unsigned i = 0; i < record.getNumVariableLocationOps(); ++i) {
            record.replaceVariableLocationOp(i, llvm::PoisonValue::get(builder_.getInt32Ty()));
        }
        return;
    }
    const Parts parts = parts_of(whole);
    const Layout layout = layout_of(whole->getType());
    for (const auto& [value, part] : llvm::zip(parts, layout)) {
        if (const auto expression = fragment_of(record, part.first_bit, part.bits)) {
            llvm::DbgVariableRecord* piece = record.clone();
            piece->replaceVariableLocationOp(0U, value);
            piece->setExpression(*expression);
            piece->insertBefore(&record);
        }
    }
    record.eraseFromParent();
}

}  // namespace qpulab::middle
