#include "compiler/select/shape_rules.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "compiler/middle/primitives.h"
#include "compiler/select/memory_layout.h"

namespace qpulab::select {
namespace {

using llvm::Instruction;

Shape sum(Shape a, Shape b) {
    const Shape::Kind kind = std::max(a.kind, b.kind);
    return {kind, kind == Shape::Kind::affine ? a.stride + b.stride : 0};
}

Shape times(Shape shape, std::uint32_t factor) { return {shape.kind, shape.stride * factor}; }

Shape product(Shape shape, const llvm::Value* factor, Shape factor_shape, bool is_shift) {
    if (!factor_shape.is_uniform() || shape == Shape::irregular()) return Shape::irregular();
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(factor);
    if (constant == nullptr) return Shape::scaled();
    return times(shape, is_shift ? 1U << constant->getZExtValue() % 32 : constant->getZExtValue());
}

/// LLVM writes a sum as `or` when no bit can carry, and does not always keep the flag that says so.
bool is_a_sum(const Instruction& bit_or) {
    return llvm::cast<llvm::PossiblyDisjointInst>(bit_or).isDisjoint() ||
           llvm::haveNoCommonBitsSet(bit_or.getOperand(0), bit_or.getOperand(1), bit_or.getDataLayout());
}

bool differs_by_nature(const Instruction& instruction) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return is_private(load->getPointerOperand());
    return instruction.mayWriteToMemory();
}

}  // namespace

Shape either(Shape a, Shape b) {
    if (a == b) return a;
    return {std::max({a.kind, b.kind, Shape::Kind::scaled})};
}

Shape shape_of_result(const Instruction& instruction, llvm::function_ref<Shape(const llvm::Value*)> shape_of) {
    const std::optional<middle::Primitive> primitive = middle::called_primitive(instruction);
    if (primitive == middle::Primitive::lane) return Shape::affine(1);
    if (primitive == middle::Primitive::first_lane) return {};
    if (differs_by_nature(instruction)) return Shape::varying();
    Shape::Kind widest = Shape::Kind::uniform;
    for (const llvm::Value* value : instruction.operands()) widest = std::max(widest, shape_of(value).kind);
    if (widest == Shape::Kind::uniform) return {};
    if (widest == Shape::Kind::varying || instruction.mayReadFromMemory() ||
        primitive == middle::Primitive::rotate_lanes)
        return Shape::varying();

    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    const auto shape = [&](unsigned index) { return shape_of(operand(index)); };
    switch (instruction.getOpcode()) {
        case Instruction::Or:
            if (!is_a_sum(instruction)) return Shape::irregular();
            [[fallthrough]];
        case Instruction::Add:
        case Instruction::GetElementPtr:
            return sum(shape(0), shape(1));
        case Instruction::Sub:
            return sum(shape(0), times(shape(1), -1));
        case Instruction::Shl:
            return product(shape(0), operand(1), shape(1), true);
        case Instruction::Mul:
            return shape(0).is_uniform() ? product(shape(1), operand(0), shape(0), false)
                                         : product(shape(0), operand(1), shape(1), false);
        case Instruction::Select:
            return shape(0).is_uniform() ? either(shape(1), shape(2)) : Shape::irregular();
        case Instruction::BitCast:
        case Instruction::PtrToInt:
        case Instruction::IntToPtr:
        case Instruction::Freeze:
            return shape(0);
        default:
            return Shape::irregular();
    }
}

}  // namespace qpulab::select
