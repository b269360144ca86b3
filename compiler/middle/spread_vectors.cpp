// A vector has two forms. *Spread*, it is one scalar, and lane i holds component i; what the spare lanes hold means
// nothing. *Whole*, it is still a vector, the same in all lanes, and `scalarise` will split it. Each instruction makes
// one form, and the other is built from that if something asks for it.

#include "compiler/middle/spread_vectors.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <bit>

#include "compiler/builtins/library.h"
#include "compiler/frontend/frontend.h"
#include "compiler/middle/expand.h"
#include "compiler/middle/lane_hazards.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"
#include "compiler/middle/tidy.h"
#include "isa/instruction.h"

namespace qpulab::middle {
namespace {

/// Unlike components_in, 0 for what is not a vector.
unsigned vector_length(const llvm::Type* type) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector == nullptr ? 0 : vector->getNumElements();
}

bool fits_lanes(const llvm::Type* type) {
    const llvm::Type* component = type->getScalarType();
    return vector_length(type) <= isa::lane_count &&
           (component->isFloatTy() || (component->isIntegerTy() && component->getIntegerBitWidth() <= 64));
}

unsigned widest_vector_of(const llvm::Instruction& instruction) {
    unsigned widest = vector_length(instruction.getType());
    for (const llvm::Value* operand : instruction.operand_values())
        widest = std::max(widest, vector_length(operand->getType()));
    return widest;
}

/// Private memory is laid out by lane, so each keeps all of a vector there.
bool can_spread_access(const llvm::Instruction& access) {
    const llvm::Type* type = llvm::isa<llvm::LoadInst>(access) ? access.getType() : access.getOperand(0)->getType();
    return !access.isAtomic() && std::has_single_bit(type->getScalarSizeInBits()) && type->getScalarSizeInBits() >= 8 &&
           llvm::getLoadStorePointerOperand(&access)->getType()->getPointerAddressSpace() != frontend::private_space;
}

/// Builds what moves values between lanes.
class Lanes {
public:
    explicit Lanes(llvm::IRBuilderBase& builder) : builder_(builder) {}

    llvm::Value* number() { return make_call(builder_, Primitive::lane); }

    /// Lane i gets lane i - `count`.
    llvm::Value* rotate(llvm::Value* value, llvm::Value* count) {
        count = builder_.CreateAnd(count, isa::lane_count - 1);
        if (count == builder_.getInt32(0)) return value;
        return by_words(value,
                        [&](llvm::Value* word) { return make_call(builder_, Primitive::rotate_lanes, {word, count}); });
    }

    /// Every lane gets one.
    llvm::Value* read(llvm::Value* value, llvm::Value* lane) {
        return by_words(rotate(value, builder_.CreateNeg(lane)),
                        [&](llvm::Value* word) { return make_call(builder_, Primitive::first_lane, {word}); });
    }

    /// Whether this lane's bit is set.
    llvm::Value* is_among(std::uint32_t lanes) {
        if (std::has_single_bit(lanes))
            return builder_.CreateICmpEQ(number(), builder_.getInt32(std::countr_zero(lanes)));
        return builder_.CreateIsNeg(builder_.CreateShl(builder_.getInt32(llvm::reverseBits(lanes)), number()));
    }

private:
    llvm::Value* by_words(llvm::Value* value, llvm::function_ref<llvm::Value*(llvm::Value*)> move) {
        if (llvm::isa<llvm::Constant>(value)) return value;
        llvm::Type* integer = builder_.getIntNTy(value->getType()->getScalarSizeInBits());
        llvm::Value* bits = builder_.CreateBitCast(value, integer);
        llvm::Value* moved = llvm::Constant::getNullValue(integer);
        for (unsigned bit = 0; bit < integer->getIntegerBitWidth(); bit += 32) {
            llvm::Value* word = move(builder_.CreateZExtOrTrunc(builder_.CreateLShr(bits, bit), builder_.getInt32Ty()));
            moved = builder_.CreateOr(moved, builder_.CreateShl(builder_.CreateZExtOrTrunc(word, integer), bit));
        }
        return builder_.CreateBitCast(moved, value->getType());
    }

    llvm::IRBuilderBase& builder_;
};

class Spreader final : public llvm::InstVisitor<Spreader, llvm::Value*> {
public:
    explicit Spreader(llvm::Function& kernel)
        : kernel_(kernel), builder_(kernel.getContext(), llvm::InstSimplifyFolder(kernel.getDataLayout())) {}

    unsigned run(const Remark& remark) {
        std::vector<llvm::Instruction*> work;
        std::vector<llvm::Instruction*> accesses;
        for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel_)) {
            for (llvm::Instruction& instruction : *block) {
                if (widest_vector_of(instruction) == 0 && !is_atomic(instruction)) continue;
                work.push_back(&instruction);
                if (!can_spread(instruction)) continue;
                width_ = std::max(width_, widest_vector_of(instruction));
                if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) accesses.push_back(&instruction);
            }
        }
        for (llvm::Instruction* access : accesses_that_cross_lanes(accesses)) {
            remark(*access, "kept in order: another vector may overlap this one in part");
            ordered_.insert(access);
        }
        for (llvm::Instruction* instruction : work) rewrite(*instruction, remark);
        for (const auto& [vector, phi] : phis_) {
            for (const llvm::Use& input : vector->incoming_values())
                phi->addIncoming(spread(input), vector->getIncomingBlock(input));
        }
        erase_replaced();
        for (const auto& [instruction, lanes] : in_first_lanes_) confine(*instruction, lanes);
        return width_;
    }

    llvm::Value* visitInstruction(llvm::Instruction& instruction) {
        llvm::Instruction* scalar = instruction.clone();
        scalar->mutateType(instruction.getType()->getScalarType());
        for (llvm::Use& operand : scalar->operands()) operand.set(spread(operand));
        // To LLVM, dividing by zero is undefined even in a spare lane.
        if (const unsigned used = vector_length(instruction.getType());
            instruction.isIntDivRem() && used < width_ && !llvm::isa<llvm::Constant>(scalar->getOperand(1))) {
            scalar->setOperand(1, builder_.CreateSelect(is_below(used), scalar->getOperand(1),
                                                        llvm::ConstantInt::get(scalar->getType(), 1)));
        }
        return builder_.Insert(scalar);
    }

    llvm::Value* visitCallInst(llvm::CallInst& call) {
        const auto operands =
            llvm::to_vector(llvm::map_range(call.args(), [&](llvm::Value* operand) { return spread(operand); }));
        llvm::Type* type = call.getType()->getScalarType();
        if (const auto name = builtins::function_of_components(call))
            return call_library(builder_, *name, type, operands);
        return builder_.CreateIntrinsic(type, call.getIntrinsicID(), operands,
                                        llvm::isa<llvm::FPMathOperator>(call) ? &call : nullptr);
    }

    /// LLVM's analyses prove anything of a phi that has no operands yet, so its users see a load until it is whole.
    llvm::Value* visitPHINode(llvm::PHINode& phi) {
        llvm::Type* type = phi.getType()->getScalarType();
        phis_.emplace_back(&phi, builder_.CreatePHI(type, phi.getNumIncomingValues()));
        builder_.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
        return builder_.CreateLoad(type, llvm::PoisonValue::get(builder_.getPtrTy()));
    }

    llvm::Value* visitExtractElementInst(llvm::ExtractElementInst& extract) {
        return lanes_.read(spread(extract.getVectorOperand()), as_lane(extract.getIndexOperand()));
    }

    llvm::Value* visitInsertElementInst(llvm::InsertElementInst& insert) {
        if (llvm::isa<llvm::UndefValue>(insert.getOperand(0))) return insert.getOperand(1);
        llvm::Value* is_chosen = builder_.CreateICmpEQ(lanes_.number(), as_lane(insert.getOperand(2)));
        return builder_.CreateSelect(is_chosen, insert.getOperand(1), spread(insert.getOperand(0)));
    }

    /// One rotation for each distance that components move.
    llvm::Value* visitShuffleVectorInst(llvm::ShuffleVectorInst& shuffle) {
        if (llvm::Value* scalar = llvm::getSplatValue(&shuffle)) return scalar;
        const unsigned count = vector_length(shuffle.getOperand(0)->getType());
        if (const int only = llvm::getSplatIndex(shuffle.getShuffleMask()); only >= 0)
            return lanes_.read(spread(shuffle.getOperand(only / count)), builder_.getInt32(only % count));

        llvm::MapVector<std::pair<llvm::Value*, unsigned>, std::uint32_t> moves;
        for (const auto& [lane, index] : llvm::enumerate(shuffle.getShuffleMask())) {
            if (index < 0) continue;
            llvm::Value* source = spread(shuffle.getOperand(index / count));
            const unsigned distance = llvm::isa<llvm::Constant>(source) ? 0 : (lane - index % count) % isa::lane_count;
            moves[{source, distance}] |= 1U << lane;
        }
        llvm::Value* result = nullptr;
        for (const auto& [move, targets] : moves) {
            llvm::Value* moved = lanes_.rotate(move.first, builder_.getInt32(move.second));
            result = result == nullptr ? moved : builder_.CreateSelect(lanes_.is_among(targets), moved, result);
        }
        return result == nullptr ? llvm::Constant::getNullValue(shuffle.getType()->getScalarType()) : result;
    }

    llvm::Value* visitLoadInst(llvm::LoadInst& load) {
        return load_component(load.getType(), load.getPointerOperand(), load.getAlign(), is_ordered(load));
    }

    llvm::Value* visitStoreInst(llvm::StoreInst& store) {
        llvm::Value* value = store.getValueOperand();
        llvm::Type* type = value->getType()->getScalarType();
        llvm::Value* address = builder_.CreateGEP(type, store.getPointerOperand(), lanes_.number());
        llvm::Instruction* scalar = builder_.CreateAlignedStore(
            spread(value), address, alignment_for(type, store.getAlign()), is_ordered(store));
        in_first_lanes_.emplace_back(scalar, vector_length(value->getType()));
        return scalar;
    }

private:
    static bool is_atomic(const llvm::Instruction& instruction) {
        return llvm::isa<llvm::AtomicRMWInst>(instruction) ||
               called_primitive(instruction) == Primitive::compare_exchange;
    }

    static llvm::Align alignment_for(const llvm::Type* component, llvm::Align of_vector) {
        return llvm::commonAlignment(of_vector, component->getScalarSizeInBits() / 8);
    }

    [[nodiscard]] bool is_ordered(const llvm::Instruction& access) const {
        return access.isVolatile() || ordered_.contains(&access);
    }

    llvm::Value* as_lane(llvm::Value* index) { return builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty()); }
    llvm::Value* is_below(unsigned lanes) { return builder_.CreateICmpULT(lanes_.number(), builder_.getInt32(lanes)); }

    /// Spare lanes repeat the last component.
    llvm::Value* load_component(llvm::Type* vector, llvm::Value* pointer, llvm::Align alignment, bool is_volatile) {
        llvm::Value* index = lanes_.number();
        if (const unsigned used = vector_length(vector); used < width_)
            index = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, index, builder_.getInt32(used - 1));
        llvm::Type* type = vector->getScalarType();
        return builder_.CreateAlignedLoad(type, builder_.CreateGEP(type, pointer, index),
                                          alignment_for(type, alignment), is_volatile);
    }

    void rewrite(llvm::Instruction& instruction, const Remark& remark) {
        builder_.SetInsertPoint(&instruction);
        if (is_atomic(instruction)) {
            in_first_lanes_.emplace_back(&instruction, 1);
        } else if (!can_spread(instruction)) {
            remark(instruction, "not spread over the lanes: each does this for all components");
            for (llvm::Use& operand : instruction.operands()) operand.set(whole(operand));
        } else {
            llvm::Value* result = visit(instruction);
            replaced_.push_back(&instruction);
            if (instruction.getType()->isVectorTy()) {
                spread_[&instruction] = result;
            } else if (!instruction.getType()->isVoidTy()) {
                instruction.replaceAllUsesWith(result);
            }
        }
    }

    void build_after(llvm::Value* value) {
        auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
        builder_.SetInsertPoint(instruction != nullptr ? *instruction->getInsertionPointAfterDef()
                                                       : kernel_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    }

    /// A scalar is its own spread form.
    llvm::Value* spread(llvm::Value* vector) {
        if (!vector->getType()->isVectorTy()) return vector;
        if (llvm::Value* known = spread_.lookup(vector)) return known;
        const llvm::IRBuilderBase::InsertPointGuard resume(builder_);
        build_after(vector);
        auto* constant = llvm::dyn_cast<llvm::Constant>(vector);
        return spread_[vector] = constant != nullptr ? spread_constant(*constant) : choose_component(vector);
    }

    llvm::Value* choose_component(llvm::Value* vector) {
        llvm::MapVector<llvm::Value*, std::uint32_t> lanes_of;
        for (unsigned i = 0; i < vector_length(vector->getType()); ++i) {
            llvm::Value* component = builder_.CreateExtractElement(vector, builder_.getInt32(i));
            if (!llvm::isa<llvm::UndefValue>(component)) lanes_of[component] |= 1U << i;
        }
        if (lanes_of.empty()) return llvm::Constant::getNullValue(vector->getType()->getScalarType());
        llvm::Value* chosen = lanes_of.front().first;
        for (const auto& [component, lanes] : llvm::drop_begin(lanes_of))
            chosen = builder_.CreateSelect(lanes_.is_among(lanes), component, chosen);
        return chosen;
    }

    /// A progression is computed, a few values are chosen from, and more are read from a table.
    llvm::Value* spread_constant(llvm::Constant& constant) {
        constexpr std::size_t most_chosen_from = 4;
        auto* data = llvm::dyn_cast<llvm::ConstantDataVector>(&constant);
        if (data == nullptr) return choose_component(&constant);
        const auto indices = llvm::seq(data->getNumElements());
        llvm::SmallPtrSet<llvm::Constant*, isa::lane_count> values;
        for (const unsigned i : indices) values.insert(data->getElementAsConstant(i));
        if (llvm::Type* type = data->getElementType(); type->isIntegerTy() && values.size() > 1) {
            const llvm::APInt first = data->getElementAsAPInt(0);
            const llvm::APInt step = data->getElementAsAPInt(1) - first;
            if (llvm::all_of(indices, [&](unsigned i) { return data->getElementAsAPInt(i) == first + step * i; })) {
                llvm::Value* steps = builder_.CreateZExtOrTrunc(lanes_.number(), type);
                return builder_.CreateAdd(builder_.CreateMul(steps, builder_.getInt(step)), builder_.getInt(first));
            }
        }
        if (values.size() <= most_chosen_from) return choose_component(data);
        auto* table = new llvm::GlobalVariable(*kernel_.getParent(), data->getType(), true,
                                               llvm::GlobalValue::InternalLinkage, data, "components", nullptr,
                                               llvm::GlobalValue::NotThreadLocal, frontend::constant_space);
        table->setAlignment(llvm::Align(8));
        return load_component(data->getType(), table, llvm::Align(8), false);
    }

    /// Built at the use, which is never a phi: that is spread if its operands are.
    llvm::Value* whole(llvm::Value* vector) {
        auto* instruction = llvm::dyn_cast<llvm::Instruction>(vector);
        if (instruction == nullptr || !vector->getType()->isVectorTy() || !can_spread(*instruction)) return vector;
        llvm::Value* gathered = llvm::PoisonValue::get(vector->getType());
        for (unsigned i = 0; i < vector_length(vector->getType()); ++i)
            gathered = builder_.CreateInsertElement(gathered, lanes_.read(spread(vector), builder_.getInt32(i)), i);
        return gathered;
    }

    /// A debugger looks for all of a variable in one lane, so it is told that a spread one is nowhere.
    void erase_replaced() {
        for (const auto& [vector, phi] : phis_) {
            auto* stand_in = llvm::cast<llvm::Instruction>(spread_.at(vector));
            stand_in->replaceAllUsesWith(phi);
            stand_in->eraseFromParent();
        }
        for (llvm::Instruction* instruction : replaced_) {
            if (instruction->getType()->isVectorTy())
                instruction->replaceAllUsesWith(llvm::PoisonValue::get(instruction->getType()));
            instruction->dropAllReferences();
        }
        for (llvm::Instruction* instruction : replaced_) instruction->eraseFromParent();
    }

    /// Runs a store in the first few lanes only; or gives all lanes the result of an atomic, which `select` runs in
    /// lane 0.
    void confine(llvm::Instruction& instruction, unsigned lanes) {
        if (!llvm::isa<llvm::StoreInst>(instruction)) {
            if (instruction.use_empty()) return;
            builder_.SetInsertPoint(instruction.getNextNode());
            llvm::Value* result = make_call(builder_, Primitive::first_lane, {&instruction});
            instruction.replaceUsesWithIf(result, [&](const llvm::Use& use) { return use.getUser() != result; });
            return;
        }
        if (lanes == width_) return;
        // LLVM must not see that two such tests agree. It would copy what lies between them into both sides, and the
        // work-item would do that twice.
        builder_.SetInsertPoint(&instruction);
        llvm::Value* limit = make_call(builder_, Primitive::first_lane, {builder_.getInt32(lanes)});
        llvm::Value* is_inside = builder_.CreateICmpULT(make_call(builder_, Primitive::lane), limit);
        instruction.moveBefore(llvm::SplitBlockAndInsertIfThen(is_inside, &instruction, false));
    }

    llvm::Function& kernel_;
    llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
    Lanes lanes_{builder_};
    unsigned width_ = 1;
    llvm::DenseMap<llvm::Value*, llvm::Value*> spread_;
    llvm::SmallPtrSet<const llvm::Instruction*, 8> ordered_;
    std::vector<llvm::Instruction*> replaced_;
    std::vector<std::pair<llvm::PHINode*, llvm::PHINode*>> phis_;
    std::vector<std::pair<llvm::Instruction*, unsigned>> in_first_lanes_;
};

}  // namespace

bool can_spread(const llvm::Instruction& instruction) {
    const auto is_fit = [](const llvm::Value* value) {
        return !value->getType()->isVectorTy() || fits_lanes(value->getType());
    };
    if (widest_vector_of(instruction) == 0 || !is_fit(&instruction) ||
        !llvm::all_of(instruction.operand_values(), is_fit)) {
        return false;
    }
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return can_spread_access(instruction);
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        return llvm::isTriviallyVectorizable(call->getIntrinsicID()) || builtins::function_of_components(*call);
    if (instruction.isCast())
        return vector_length(instruction.getType()) == vector_length(instruction.getOperand(0)->getType());
    return llvm::isa<llvm::UnaryOperator, llvm::BinaryOperator, llvm::CmpInst, llvm::SelectInst, llvm::FreezeInst,
                     llvm::PHINode, llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(
        instruction);
}

unsigned spread_vectors(llvm::Function& kernel, const Remark& remark) {
    llvm::removeUnreachableBlocks(kernel);
    expand_constant_expressions(kernel);
    expand_paired_results(kernel);
    const unsigned lanes = Spreader(kernel).run(remark);
    remove_dead_code(kernel);
    return lanes;
}

}  // namespace qpulab::middle
