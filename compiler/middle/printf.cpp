#include "compiler/middle/printf.h"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/components.h"
#include "compiler/middle/primitives.h"
#include "isa/instruction.h"
#include "isa/printf_buffer.h"

namespace qpulab::middle {
namespace {

using isa::PrintfKind;

bool calls_printf(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    return callee != nullptr && callee->isDeclaration() && callee->getName() == "printf" &&
           call.getType()->isIntegerTy(32) && !call.arg_empty() && call.getArgOperand(0)->getType()->isPointerTy();
}

std::optional<PrintfKind> printf_kind_of(const llvm::Type* type) {
    if (type->isPointerTy()) {
        const unsigned space = type->getPointerAddressSpace();
        const bool is_on_bus = space == frontend::constant_space || space == frontend::global_space;
        return is_on_bus ? PrintfKind::bus_address : PrintfKind::other_address;
    }
    if (components_in(type) > isa::lane_count) return std::nullopt;
    if (type->getScalarType()->isFloatTy()) return PrintfKind::real;
    for (const PrintfKind kind : {PrintfKind::int8, PrintfKind::int16, PrintfKind::int32, PrintfKind::int64}) {
        if (type->isIntOrIntVectorTy(8 * isa::bytes_of(kind))) return kind;
    }
    return std::nullopt;
}

void append_record(llvm::CallBase& call) {
    llvm::IRBuilder<> builder(&call);
    std::string signature;
    std::uint32_t words = isa::printf_header_words;
    std::vector<std::pair<std::uint32_t, llvm::Value*>> fields;  // Each with the word at which it starts.
    for (llvm::Value* argument : llvm::drop_begin(call.args())) {
        const PrintfKind kind = printf_kind_of(argument->getType()).value();
        const unsigned components = components_in(argument->getType());
        signature += {static_cast<char>(kind), static_cast<char>(components)};
        fields.emplace_back(words, argument);
        words += isa::words_of(kind, components);
    }
    fields.insert(fields.begin(), {{0, call.getArgOperand(0)},
                                   {1, builder.CreateGlobalString(signature, "__printf", frontend::constant_space)}});

    llvm::Type* word = builder.getInt32Ty();
    const llvm::Align alignment(4);
    llvm::Value* buffer = builder.CreateIntToPtr(make_uniform(builder, {isa::UniformKind::printf_address}),
                                                 builder.getPtrTy(frontend::global_space));
    llvm::Value* used = builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, buffer, builder.getInt32(words), alignment,
                                                llvm::AtomicOrdering::Monotonic);
    llvm::Value* fits = builder.CreateICmpULE(used, builder.getInt32(isa::printf_capacity_words - words));
    call.replaceAllUsesWith(builder.CreateSelect(fits, builder.getInt32(0), builder.getInt32(-1)));

    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(fits, &call, false));
    llvm::Value* record = builder.CreateGEP(word, buffer, builder.CreateAdd(used, builder.getInt32(1)));
    for (const auto& [start, value] : fields)
        builder.CreateAlignedStore(value, builder.CreateConstGEP1_32(word, record, start), alignment);
    call.eraseFromParent();
}

}  // namespace

bool accept_printf(const llvm::CallBase& call) {
    if (!calls_printf(call)) return false;
    for (unsigned i = 1; i < call.arg_size(); ++i) {
        if (call.isByValArgument(i) || !printf_kind_of(call.getArgOperand(i)->getType())) {
            frontend::fail_at(call, fmt::format("argument {} of printf is not a number, a vector or a pointer", i + 1));
        }
    }
    return true;
}

void lower_printf(llvm::Function& kernel) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call != nullptr && calls_printf(*call)) calls.push_back(call);
    }
    for (llvm::CallBase* call : calls) append_record(*call);
}

}  // namespace qpulab::middle
