#include "compiler/middle/target_costs.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/builtins/library.h"
#include "compiler/middle/components.h"
#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

/// A private array that stays in memory costs a DMA for each access, which is far worse than missing the cache.
constexpr unsigned unrolled_size_to_free_array = 1500;
constexpr std::uint64_t largest_array_in_registers = 96 * 4;

bool is_short_builtin(llvm::StringRef mangled) {
    constexpr std::array stems{"convert_", "min",     "max",    "clamp",  "abs",  "mad", "mul24",
                               "mix",      "native_", "rotate", "select", "hadd", "_sat"};
    return llvm::any_of(stems, [&](const char* stem) { return mangled.contains(stem); });
}

/// Roughly the instructions that one component becomes; 0 where LLVM's own guess will do.
unsigned expanded_size(const llvm::Instruction& instruction) {
    const bool is_by_constant = instruction.isBinaryOp() && llvm::isa<llvm::Constant>(instruction.getOperand(1));
    if (instruction.isIntDivRem()) return is_by_constant ? 10 : 26;
    if (instruction.getOpcode() == llvm::Instruction::FDiv) return is_by_constant ? 4 : 22;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) return 0;
    if (called_primitive(*call) == Primitive::barrier) return 20;
    if (const auto scalar = builtins::function_of_components(*call)) return is_short_builtin(*scalar) ? 3 : 30;
    switch (call->getIntrinsicID()) {
        case llvm::Intrinsic::not_intrinsic:
            return 1;
        case llvm::Intrinsic::sqrt:
        case llvm::Intrinsic::ctpop:
            return 16;
        case llvm::Intrinsic::floor:
        case llvm::Intrinsic::ceil:
        case llvm::Intrinsic::trunc:
        case llvm::Intrinsic::round:
        case llvm::Intrinsic::rint:
            return 8;
        default:
            return 0;
    }
}

/// How many scalar words an instruction works on.
unsigned width_in_words(const llvm::Instruction& instruction) {
    if (only_moves_components(instruction)) return 0;
    const llvm::Type* type =
        llvm::isa<llvm::StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
    return components_in(type) * (type->getScalarSizeInBits() > 32 ? 3 : 1);
}

class TargetCosts : public llvm::TargetTransformInfoImplCRTPBase<TargetCosts> {
public:
    explicit TargetCosts(const llvm::DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

    /// So that LLVM does not copy code to thread jumps or to unswitch: lanes that part would run both copies.
    static bool hasBranchDivergence(const llvm::Function* /*function*/ = nullptr) { return true; }
    static bool isSourceOfDivergence(const llvm::Value* /*value*/) { return true; }

    static bool shouldBuildLookupTables() { return false; }
    static bool isLoweredToCall(const llvm::Function* /*function*/) { return false; }

    llvm::InstructionCost getInstructionCost(const llvm::User* user, llvm::ArrayRef<const llvm::Value*> operands,
                                             llvm::TargetTransformInfo::TargetCostKind kind) {
        const llvm::InstructionCost guess = TargetTransformInfoImplCRTPBase::getInstructionCost(user, operands, kind);
        const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
        if (instruction == nullptr) return guess;
        const unsigned size = expanded_size(*instruction);
        return (size == 0 ? guess : llvm::InstructionCost(size)) * width_in_words(*instruction);
    }

    static void getUnrollingPreferences(llvm::Loop* loop, llvm::ScalarEvolution& /*evolution*/,
                                        llvm::TargetTransformInfo::UnrollingPreferences& preferences,
                                        llvm::OptimizationRemarkEmitter* /*remarks*/) {
        preferences.Threshold =
            indexes_small_private_array(*loop) ? unrolled_size_to_free_array : size_unrolled_unasked;
        preferences.MaxPercentThresholdBoost = 200;
    }

    static void getPeelingPreferences(llvm::Loop* /*loop*/, llvm::ScalarEvolution& /*evolution*/,
                                      llvm::TargetTransformInfo::PeelingPreferences& preferences) {
        preferences.AllowPeeling = false;
    }
};

}  // namespace

bool indexes_small_private_array(const llvm::Loop& loop) {
    const auto is_such_an_address = [&](const llvm::Instruction& instruction) {
        const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        if (address == nullptr || loop.hasLoopInvariantOperands(address)) return false;
        const auto* array = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(address));
        const auto size = array == nullptr ? std::nullopt : array->getAllocationSize(array->getDataLayout());
        return size && size->getKnownMinValue() <= largest_array_in_registers;
    };
    return llvm::any_of(loop.blocks(),
                        [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, is_such_an_address); });
}

unsigned operations_of(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::PHINode>(instruction) ? 0
                                                 : operations_per_component(instruction) * width_in_words(instruction);
}

unsigned operations_per_component(const llvm::Instruction& instruction) {
    return std::max(1U, expanded_size(instruction));
}

llvm::TargetTransformInfo target_costs(const llvm::Function& function) {
    return llvm::TargetTransformInfo(TargetCosts(function.getDataLayout()));
}

}  // namespace qpulab::middle
