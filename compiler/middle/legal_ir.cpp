#include "compiler/middle/legal_ir.h"

#include <fmt/core.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <stdexcept>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

using llvm::Instruction;

bool is_word(const llvm::Type* type) {
    return type->isIntegerTy(32) || type->isFloatTy() ||
           (type->isPointerTy() && type->getPointerAddressSpace() <= frontend::local_space);
}

bool is_narrow(const llvm::Value* value) {
    return value->getType()->isIntegerTy(8) || value->getType()->isIntegerTy(16);
}

bool is_narrow_load(const llvm::Value* value) {
    return llvm::isa<llvm::LoadInst>(value) && is_narrow(value) &&
           (value->use_empty() ||
            (value->hasOneUse() && llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value->user_back())));
}

bool is_narrowed_for_store(const llvm::Value* value) {
    const auto* cast = llvm::dyn_cast<llvm::TruncInst>(value);
    return cast != nullptr && is_narrow(cast) && cast->hasOneUse() && llvm::isa<llvm::StoreInst>(cast->user_back()) &&
           cast->user_back()->getParent() == cast->getParent();
}

bool has_legal_type(const llvm::Value* value) {
    const llvm::Type* type = value->getType();
    return is_word(type) || type->isIntegerTy(1) || type->isVoidTy() || type->isLabelTy() || is_narrow_load(value) ||
           is_narrowed_for_store(value);
}

bool is_legal_variable(const llvm::GlobalVariable& variable) {
    const unsigned space = variable.getAddressSpace();
    return space == frontend::local_space || (space == frontend::constant_space && variable.hasInitializer());
}

bool is_legal_operand(const llvm::Value* value) {
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) return is_legal_variable(*variable);
    if (llvm::isa<llvm::Argument>(value) && !value->getType()->isPointerTy()) return false;
    return has_legal_type(value) && llvm::isa<Instruction, llvm::Argument, llvm::ConstantData, llvm::BasicBlock>(value);
}

llvm::User::const_op_range inputs_of(const Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call == nullptr ? instruction.operands() : call->args();
}

bool is_legal_call(const llvm::CallInst& call) {
    if (const std::optional<Primitive> primitive = called_primitive(call)) {
        if (*primitive > Primitive::tile) return primitive != Primitive::itof && primitive != Primitive::ftoi;
        return llvm::all_of(call.args(), llvm::IsaPred<llvm::ConstantInt>);
    }
    namespace id = llvm::Intrinsic;
    return llvm::is_contained({id::fabs, id::minnum, id::maxnum, id::smin, id::smax, id::umin, id::umax, id::ctlz},
                              call.getIntrinsicID()) &&
           is_word(call.getType());
}

bool is_legal_access(const Instruction& access, llvm::Type* type, llvm::Align alignment) {
    return !type->isIntegerTy(1) && alignment >= access.getDataLayout().getTypeStoreSize(type).getFixedValue();
}

bool is_legal_operation(const Instruction& instruction) {
    switch (instruction.getOpcode()) {
        case Instruction::Add:
        case Instruction::Sub:
        case Instruction::Mul:
        case Instruction::Shl:
        case Instruction::LShr:
        case Instruction::AShr:
        case Instruction::ZExt:
        case Instruction::SExt:
        case Instruction::FPToSI:
        case Instruction::PtrToInt:
            return is_word(instruction.getType());
        case Instruction::ICmp:
        case Instruction::SIToFP:
        case Instruction::IntToPtr:
            return is_word(instruction.getOperand(0)->getType());
        case Instruction::FCmp:
            return !llvm::is_contained(
                {llvm::CmpInst::FCMP_ORD, llvm::CmpInst::FCMP_UNO, llvm::CmpInst::FCMP_TRUE, llvm::CmpInst::FCMP_FALSE},
                llvm::cast<llvm::FCmpInst>(instruction).getPredicate());
        case Instruction::Trunc:
            return is_narrowed_for_store(&instruction);
        case Instruction::GetElementPtr:
            return llvm::cast<llvm::GetElementPtrInst>(instruction).getSourceElementType()->isIntegerTy(8) &&
                   instruction.getNumOperands() == 2 && is_word(instruction.getOperand(1)->getType());
        case Instruction::Alloca:
            return llvm::cast<llvm::AllocaInst>(instruction).isStaticAlloca();
        case Instruction::Load:
            return !instruction.isAtomic() && is_legal_access(instruction, instruction.getType(),
                                                              llvm::cast<llvm::LoadInst>(instruction).getAlign());
        case Instruction::Store:
            return !instruction.isAtomic() && is_legal_access(instruction, instruction.getOperand(0)->getType(),
                                                              llvm::cast<llvm::StoreInst>(instruction).getAlign());
        case Instruction::AtomicRMW: {
            const auto operation = llvm::cast<llvm::AtomicRMWInst>(instruction).getOperation();
            return instruction.getType()->isIntegerTy(32) && operation <= llvm::AtomicRMWInst::UMin &&
                   operation != llvm::AtomicRMWInst::Nand;
        }
        case Instruction::Call:
            return is_legal_call(llvm::cast<llvm::CallInst>(instruction));
        default:
            return llvm::is_contained<unsigned>(
                {Instruction::And, Instruction::Or, Instruction::Xor, Instruction::FAdd, Instruction::FSub,
                 Instruction::FMul, Instruction::FNeg, Instruction::Select, Instruction::PHI, Instruction::Freeze,
                 Instruction::BitCast, Instruction::Br, Instruction::Ret, Instruction::Unreachable},
                instruction.getOpcode());
    }
}

/// No source can be to blame for these.
void check_control_flow(llvm::Function& function) {
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    if (std::cmp_not_equal(std::distance(order.begin(), order.end()), function.size())) {
        throw std::logic_error("legal IR has an unreachable block");
    }
    if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) {
        throw std::logic_error("legal IR has an irreducible loop");
    }
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (!loop->isLoopSimplifyForm() || !loop->isLCSSAForm(dominators)) {
            throw std::logic_error("legal IR has a loop that is not in LoopSimplify and LCSSA form");
        }
    }
}

std::string type_name(const llvm::Type& type) {
    std::string name;
    llvm::raw_string_ostream(name) << type;
    return name;
}

std::optional<std::string> fault_of(const llvm::Value* value) {
    const llvm::Type* type = value->getType()->getScalarType();
    if (type->isFloatingPointTy() && !type->isFloatTy()) {
        return fmt::format("the type '{}' is not supported: the chip computes in 'float' only", type_name(*type));
    }
    if (type->isTargetExtTy()) return "images and samplers are not supported";
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    if (variable == nullptr || is_legal_variable(*variable)) return std::nullopt;
    return fmt::format(
        "'{}' is {}", variable->getName().str(),
        variable->hasInitializer() ? "in neither constant nor local memory" : "declared but not defined");
}

std::string why_unsupported(const Instruction& instruction) {
    if (auto fault = fault_of(&instruction)) return *fault;
    for (const llvm::Value* input : inputs_of(instruction)) {
        if (auto fault = fault_of(input)) return *fault;
    }
    if (llvm::isa<llvm::AllocaInst>(instruction)) return "the size of private memory must be known when compiling";
    if (llvm::isa<llvm::AddrSpaceCastInst>(instruction)) return "a pointer cannot change its address space";
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr) return fmt::format("'{}' is not supported", call->getCalledOperand()->getName().str());
    return fmt::format("the operation '{}' is not supported for the type '{}'", instruction.getOpcodeName(),
                       type_name(*instruction.getType()));
}

}  // namespace

void check_legal(llvm::Function& function) {
    for (const Instruction& instruction : llvm::instructions(function)) {
        if (!has_legal_type(&instruction) || !llvm::all_of(inputs_of(instruction), is_legal_operand) ||
            !is_legal_operation(instruction)) {
            fail_as_unsupported(instruction);
        }
    }
    check_control_flow(function);
}

void fail_as_unsupported(const Instruction& instruction) {
    frontend::fail_at(instruction, why_unsupported(instruction));
}

}  // namespace qpulab::middle
