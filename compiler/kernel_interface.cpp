#include "compiler/kernel_interface.h"

#include <fmt/format.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "compiler/builtins/library.h"
#include "compiler/builtins/target.h"
#include "compiler/deep_stack.h"
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/readers.h"
#include "compiler/frontend/signature.h"
#include "compiler/middle/passes.h"

namespace qpulab::compiler {
namespace {

/// No kernel with less memory than this, of any one kind, is over a limit of the back end's.
constexpr std::uint64_t surely_fitting_bytes = 128U << 10;

std::uint64_t number_in(const llvm::MDNode& node, unsigned index) {
    const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node.getOperand(index));
    return number == nullptr ? 0 : number->getZExtValue();
}

std::string hinted_type(const llvm::MDNode& hint) {
    llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
    std::string name = type->isFPOrFPVectorTy() || number_in(hint, 1) != 0 ? "" : "u";
    const unsigned bits = type->getScalarSizeInBits();
    if (type->isFPOrFPVectorTy()) {
        name += "float";
    } else {
        name += bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
    }
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector == nullptr ? name : name + std::to_string(vector->getNumElements());
}

std::string attributes_of(const llvm::Function& kernel) {
    std::vector<std::string> attributes;
    for (const char* name : {"reqd_work_group_size", "work_group_size_hint"}) {
        if (const llvm::MDNode* sizes = kernel.getMetadata(name)) {
            attributes.push_back(
                fmt::format("{}({},{},{})", name, number_in(*sizes, 0), number_in(*sizes, 1), number_in(*sizes, 2)));
        }
    }
    if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint"))
        attributes.push_back(fmt::format("vec_type_hint({})", hinted_type(*hint)));
    return fmt::to_string(fmt::join(attributes, " "));
}

KernelInterface interface_of(const llvm::Function& kernel) {
    KernelInterface interface{.signature = frontend::signature_of(kernel, true), .attributes = attributes_of(kernel)};
    for (const llvm::Argument& argument : kernel.args()) {
        interface.spellings.push_back({frontend::argument_text(argument, "kernel_arg_type"),
                                       frontend::argument_text(argument, "kernel_arg_type_qual"),
                                       frontend::is_sampler(argument)});
    }
    return interface;
}

/// Such as a trap, or a clock.
bool is_odd_intrinsic(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call != nullptr && call->mayHaveSideEffects() && !call->isAssumeLikeIntrinsic() &&
           !llvm::isa<llvm::MemIntrinsic>(call);
}

/// What a kernel uses, once its calls are inlined.
class Inventory {
public:
    explicit Inventory(const llvm::Function& kernel) : layout_(kernel.getDataLayout()) {
        for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
            if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
                is_odd_ |= !variable->isStaticAlloca();
                other_bytes_ += layout_.getTypeAllocSize(variable->getAllocatedType());
            }
            is_odd_ |= llvm::isa<llvm::AddrSpaceCastInst>(instruction) || is_odd_intrinsic(instruction);
            for (const llvm::Value* operand : instruction.operands()) add(*operand);
        }
    }

    [[nodiscard]] std::uint64_t local_bytes() const { return local_bytes_; }

    /// Whether a later pass might refuse the kernel. Only those passes can tell, since optimising removes much.
    [[nodiscard]] bool is_doubtful() const {
        return is_odd_ || std::max(local_bytes_, other_bytes_) > surely_fitting_bytes;
    }

private:
    void add(const llvm::Value& value) {
        const llvm::Type* type = value.getType()->getScalarType();
        is_odd_ |= type->isFloatingPointTy() && !type->isFloatTy();
        if (!llvm::isa<llvm::Constant>(value) || llvm::isa<llvm::Function, llvm::ConstantData>(value) ||
            !seen_.insert(&value).second) {
            return;
        }
        is_odd_ |= llvm::isa<llvm::PtrToIntOperator>(value);
        if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
            is_odd_ |= variable->isDeclaration();
            (variable->getAddressSpace() == frontend::local_space ? local_bytes_ : other_bytes_) +=
                layout_.getTypeAllocSize(variable->getValueType());
        }
        for (const llvm::Value* operand : llvm::cast<llvm::Constant>(value).operands()) add(*operand);
    }

    const llvm::DataLayout& layout_;
    llvm::DenseSet<const llvm::Value*> seen_;
    std::uint64_t local_bytes_ = 0;
    std::uint64_t other_bytes_ = 0;
    bool is_odd_ = false;
};

std::vector<KernelInterface> checked_interfaces(const Source& object) {
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module = frontend::read_ir(object, context);
    module->setDataLayout(builtins::data_layout);
    module->setIsNewDbgInfoFormat(true);
    std::vector<llvm::Function*> kernels;
    std::vector<KernelInterface> interfaces;
    for (llvm::Function& function : *module) {
        if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL || function.isDeclaration()) continue;
        kernels.push_back(&function);
        interfaces.push_back(interface_of(function));
    }
    builtins::link_needed(*module);
    middle::inline_calls(*module, kernels);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const Inventory inventory(*kernels[i]);
        interfaces[i].local_bytes = inventory.local_bytes();
        if (inventory.is_doubtful()) (void)compile(object, {.kernel = interfaces[i].signature.name, .guards = {{}}});
    }
    return interfaces;
}

}  // namespace

std::vector<KernelInterface> check_kernels(const Source& object) {
    return on_deep_stack([&] { return checked_interfaces(object); });
}

}  // namespace qpulab::compiler
