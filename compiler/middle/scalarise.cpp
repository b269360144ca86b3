#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/builtins/library.h"
#include "compiler/middle/expand.h"
#include "compiler/middle/inline.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/splitter.h"

namespace qpulab::middle {
namespace {

class Scalariser final : public Splitter, public llvm::InstVisitor<Scalariser, Parts> {
public:
    using Splitter::Splitter;

    Parts visitInstruction(llvm::Instruction& instruction) { refuse(instruction); }

    Parts visitUnaryOperator(llvm::UnaryOperator& operation) {
        return map(operation, [&](Operands in) { return builder().CreateUnOp(operation.getOpcode(), in[0]); });
    }

    Parts visitBinaryOperator(llvm::BinaryOperator& operation) {
        return map(operation, [&](Operands in) {
            if (llvm::Value* simpler = llvm::simplifyBinOp(operation.getOpcode(), in[0], in[1], data_layout())) {
                return simpler;
            }
            llvm::Value* made =
                llvm::BinaryOperator::CreateWithCopiedFlags(operation.getOpcode(), in[0], in[1], &operation);
            return builder().Insert(made);
        });
    }

    Parts visitCmpInst(llvm::CmpInst& test) {
        return map(test, [&](Operands in) { return builder().CreateCmp(test.getPredicate(), in[0], in[1]); });
    }

    Parts visitSelectInst(llvm::SelectInst& select) {
        return map(select, [&](Operands in) { return builder().CreateSelect(in[0], in[1], in[2]); });
    }

    Parts visitFreezeInst(llvm::FreezeInst& freeze) {
        return map(freeze, [&](Operands in) { return builder().CreateFreeze(in[0]); });
    }

    Parts visitCastInst(llvm::CastInst& cast) {
        llvm::Type* type = cast.getType()->getScalarType();
        return map(cast, [&](Operands in) { return builder().CreateCast(cast.getOpcode(), in[0], type); });
    }

    Parts visitBitCastInst(llvm::BitCastInst& cast) {
        return regroup(parts_of(cast.getOperand(0)), types_of(cast.getType()));
    }

    Parts visitGetElementPtrInst(llvm::GetElementPtrInst& address) {
        return map(address, [&](Operands in) {
            return builder().CreateGEP(address.getSourceElementType(), in[0], in.drop_front());
        });
    }

    Parts visitIntrinsicInst(llvm::IntrinsicInst& call) {
        const llvm::Intrinsic::ID id = call.getIntrinsicID();
        if (call.getCalledFunction()->getName().starts_with("llvm.vector.reduce.")) return {reduce(call)};
        if (!llvm::isTriviallyVectorizable(id)) refuse(call);
        return map(call, [&](Operands in) {
            return builder().CreateIntrinsic(call.getType()->getScalarType(), id, in,
                                             llvm::isa<llvm::FPMathOperator>(call) ? &call : nullptr);
        });
    }

    Parts visitCallInst(llvm::CallInst& call) {
        const std::optional<std::string> scalar = builtins::function_of_components(call);
        if (!scalar) refuse(call);
        return map(call,
                   [&](Operands in) { return call_library(builder(), *scalar, call.getType()->getScalarType(), in); });
    }

    Parts visitShuffleVectorInst(llvm::ShuffleVectorInst& shuffle) {
        Parts choices = parts_of(shuffle.getOperand(0));
        choices.append(parts_of(shuffle.getOperand(1)));
        Parts result;
        for (const int index : shuffle.getShuffleMask()) {
            result.push_back(index < 0 ? llvm::UndefValue::get(choices[0]->getType()) : choices[index]);
        }
        return result;
    }

    Parts visitExtractElementInst(llvm::ExtractElementInst& extract) {
        const Parts parts = parts_of(extract.getVectorOperand());
        llvm::Value* chosen = parts.front();
        for (unsigned i = 1; i < parts.size(); ++i) {
            chosen = builder().CreateSelect(is_index(extract.getIndexOperand(), i), parts[i], chosen);
        }
        return {chosen};
    }

    Parts visitInsertElementInst(llvm::InsertElementInst& insert) {
        Parts parts = parts_of(insert.getOperand(0));
        for (unsigned i = 0; i < parts.size(); ++i) {
            parts[i] = builder().CreateSelect(is_index(insert.getOperand(2), i), insert.getOperand(1), parts[i]);
        }
        return parts;
    }

    Parts visitExtractValueInst(llvm::ExtractValueInst& extract) {
        llvm::Value* whole = extract.getAggregateOperand();
        const Parts parts = parts_of(whole);
        return Parts(llvm::ArrayRef(parts).slice(first_part(whole->getType(), extract.getIndices()),
                                                 layout_of(extract.getType()).size()));
    }

    Parts visitInsertValueInst(llvm::InsertValueInst& insert) {
        Parts parts = parts_of(insert.getAggregateOperand());
        llvm::copy(parts_of(insert.getInsertedValueOperand()),
                   parts.begin() + first_part(insert.getType(), insert.getIndices()));
        return parts;
    }

    Parts visitLoadInst(llvm::LoadInst& load) {
        llvm::Value* base = load.getPointerOperand();
        const llvm::Align alignment = alignment_of(base, load.getAlign());
        const std::optional<Layout> words = word_layout(load.getType(), alignment);
        Parts values;
        for (const Part& part : words.value_or(layout_of(load.getType()))) {
            const unsigned offset = part.first_bit / 8;
            values.push_back(builder().CreateAlignedLoad(part.type, address_of(base, offset),
                                                         llvm::commonAlignment(alignment, offset), load.isVolatile()));
        }
        return words ? regroup(values, types_of(load.getType())) : values;
    }

    Parts visitStoreInst(llvm::StoreInst& store) {
        llvm::Value* base = store.getPointerOperand();
        llvm::Type* type = store.getValueOperand()->getType();
        const llvm::Align alignment = alignment_of(base, store.getAlign());
        const std::optional<Layout> words = word_layout(type, alignment);
        Parts values = parts_of(store.getValueOperand());
        if (words) values = regroup(values, types_in(*words));
        const Layout layout = words.value_or(layout_of(type));
        for (const auto& [value, part] : llvm::zip(values, layout)) {
            if (llvm::isa<llvm::UndefValue>(value)) continue;  // The padding of a 3-vector.
            const unsigned offset = part.first_bit / 8;
            builder().CreateAlignedStore(value, address_of(base, offset), llvm::commonAlignment(alignment, offset),
                                         store.isVolatile());
        }
        return {};
    }

private:
    using Operands = llvm::ArrayRef<llvm::Value*>;
    using Types = llvm::SmallVector<llvm::Type*, 4>;

    /// Events are split too, into nothing: a copy is over when its call returns.
    [[nodiscard]] bool is_split(llvm::Type* type) const override {
        const auto* opaque = llvm::dyn_cast<llvm::TargetExtType>(type);
        return llvm::isa<llvm::FixedVectorType>(type) || type->isAggregateType() ||
               (opaque != nullptr && opaque->getName() == "spirv.Event");
    }

    [[nodiscard]] static unsigned member_count(llvm::Type* type) {
        if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) return vector->getNumElements();
        if (type->isArrayTy()) return type->getArrayNumElements();
        return type->isStructTy() ? type->getStructNumElements() : 0;
    }

    [[nodiscard]] static llvm::Type* member_type(llvm::Type* type, unsigned index) {
        return type->getContainedType(type->isStructTy() ? index : 0);
    }

    [[nodiscard]] unsigned bits_of(llvm::Type* type) const { return data_layout().getTypeSizeInBits(type); }

    [[nodiscard]] unsigned first_bit_of(llvm::Type* type, unsigned index) const {
        if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
            return data_layout().getStructLayout(structure)->getElementOffsetInBits(index);
        }
        llvm::Type* member = member_type(type, index);
        return index * (type->isVectorTy() ? bits_of(member) : data_layout().getTypeAllocSizeInBits(member));
    }

    [[nodiscard]] Layout layout_of(llvm::Type* type) const override {
        if (!is_split(type)) return {{type, 0, bits_of(type)}};
        Layout layout;
        for (unsigned i = 0; i < member_count(type); ++i) {
            for (const Part& part : layout_of(member_type(type, i))) {
                layout.push_back({part.type, first_bit_of(type, i) + part.first_bit, part.bits});
            }
        }
        return layout;
    }

    [[nodiscard]] static Types types_in(const Layout& layout) {
        return Types(llvm::map_range(layout, [](const Part& part) { return part.type; }));
    }

    [[nodiscard]] Types types_of(llvm::Type* type) const { return types_in(layout_of(type)); }

    [[nodiscard]] std::size_t first_part(llvm::Type* type, llvm::ArrayRef<unsigned> path) const {
        std::size_t count = 0;
        for (const unsigned index : path) {
            for (unsigned i = 0; i < index; ++i) count += layout_of(member_type(type, i)).size();
            type = member_type(type, index);
        }
        return count;
    }

    /// Poison would spread to the components that it is later packed with. Undef does not.
    static llvm::Value* without_poison(llvm::Value* part) {
        return llvm::isa<llvm::PoisonValue>(part) ? llvm::UndefValue::get(part->getType()) : part;
    }

    Parts split_constant(llvm::Constant& constant) override {
        Parts parts;
        for (unsigned i = 0; i < member_count(constant.getType()); ++i) {
            parts.append(parts_of(without_poison(constant.getAggregateElement(i))));
        }
        return parts;
    }

    Parts rewrite(llvm::Instruction& instruction) override { return InstVisitor::visit(instruction); }

    /// Calls `make` for each part of the result, with the matching part of each operand that has parts.
    Parts map(llvm::Instruction& instruction, llvm::function_ref<llvm::Value*(Operands)> make) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        llvm::SmallVector<Parts, 3> operands;
        for (llvm::Value* operand : call != nullptr ? call->args() : instruction.operands()) {
            operands.push_back(parts_of(operand));
        }
        Parts result(layout_of(instruction.getType()).size());
        for (std::size_t i = 0; i < result.size(); ++i) {
            Parts scalars;
            for (const Parts& parts : operands) scalars.push_back(parts[parts.size() == 1 ? 0 : i]);
            result[i] = without_poison(make(scalars));
        }
        return result;
    }

    llvm::Value* reduce(llvm::IntrinsicInst& call) {
        Parts terms;
        for (llvm::Value* operand : call.args()) terms.append(parts_of(operand));
        const unsigned opcode = llvm::getArithmeticReductionInstruction(call.getIntrinsicID());
        const bool is_extreme = opcode == llvm::Instruction::ICmp || opcode == llvm::Instruction::FCmp;
        if (!is_extreme && !llvm::Instruction::isBinaryOp(opcode)) refuse(call);
        llvm::Value* total = terms.front();
        for (llvm::Value* term : llvm::drop_begin(terms)) {
            total = is_extreme ? builder().CreateBinaryIntrinsic(
                                     llvm::getMinMaxReductionIntrinsicOp(call.getIntrinsicID()), total, term)
                               : builder().CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode), total, term);
        }
        return total;
    }

    llvm::Value* is_index(llvm::Value* index, unsigned value) {
        return builder().CreateICmpEQ(builder().CreateZExtOrTrunc(index, builder().getInt32Ty()),
                                      builder().getInt32(value));
    }

    llvm::Value* address_of(llvm::Value* base, unsigned offset) {
        return builder().CreateInBoundsPtrAdd(base, builder().getInt32(offset));
    }

    llvm::Align alignment_of(llvm::Value* pointer, llvm::Align stated) {
        return std::max(stated, llvm::getOrEnforceKnownAlignment(pointer, llvm::Align(4), data_layout()));
    }

    /// A vector of narrow components moves a word at a time, if its alignment lets that save accesses.
    std::optional<Layout> word_layout(llvm::Type* type, llvm::Align alignment) {
        if (!type->isVectorTy()) return std::nullopt;
        const unsigned component = bits_of(type->getScalarType());
        if (component % 8 == 0 && component >= std::min<std::uint64_t>(32, 8 * alignment.value())) return std::nullopt;
        Layout layout;
        for (unsigned bit = 0; bit < bits_of(type); bit += 32) {
            const unsigned bits = std::min(32U, bits_of(type) - bit);
            layout.push_back({builder().getIntNTy(bits), bit, bits});
        }
        return layout;
    }

    /// `bits` bits from `first_bit` of the sources laid end to end.
    llvm::Value* bits_from(const Parts& sources, unsigned first_bit, unsigned bits) {
        llvm::Value* result = builder().getIntN(bits, 0);
        unsigned end = 0;
        for (llvm::Value* source : sources) {
            const unsigned begin = std::exchange(end, end + bits_of(source->getType()));
            if (end <= first_bit || begin >= first_bit + bits || llvm::isa<llvm::UndefValue>(source)) continue;
            const unsigned from = std::max(begin, first_bit);
            llvm::Value* piece = builder().CreateBitCast(source, builder().getIntNTy(end - begin));
            piece = builder().CreateZExtOrTrunc(builder().CreateLShr(piece, from - begin), result->getType());
            result = builder().CreateOr(result, builder().CreateShl(piece, from - first_bit));
        }
        return result;
    }

    /// The same bits as values of other types.
    Parts regroup(const Parts& sources, const Types& types) {
        Parts result;
        unsigned bit = 0;
        for (llvm::Type* type : types) {
            result.push_back(builder().CreateBitCast(bits_from(sources, bit, bits_of(type)), type));
            bit += bits_of(type);
        }
        return result;
    }
};

}  // namespace

void scalarise(llvm::Function& kernel) {
    do {
        expand_constant_expressions(kernel);
        expand_paired_results(kernel);
        Scalariser(kernel).run();
    } while (inline_library_calls(kernel));
}

}  // namespace qpulab::middle
