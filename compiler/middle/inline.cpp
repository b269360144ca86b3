#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/builtins/library.h"
#include "compiler/frontend/frontend.h"
#include "compiler/middle/aliasing.h"
#include "compiler/middle/inline.h"
#include "compiler/middle/llvm_passes.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"
#include "compiler/middle/printf.h"
#include "compiler/middle/work_items.h"

namespace qpulab::middle {
namespace {

/// Calls nested a few dozen deep can ask for more code than any memory holds.
constexpr std::size_t max_inlined_instructions = 1'000'000;

std::string source_name(const llvm::Function& function) {
    const std::string name = llvm::demangle(function.getName());
    return name.substr(0, name.find('('));
}

void accept_declaration(llvm::CallBase& call, llvm::Function& callee) {
    if (callee.isIntrinsic() || accept_printf(call)) return;
    const std::optional<Primitive> primitive = called_primitive(call);
    if (primitive && *primitive <= Primitive::tile && adopt_primitive(callee)) return;  // Keeps the call's range.
    if (!adopt_primitive(callee) && !adopt_work_item_function(callee) && !builtins::function_of_components(call)) {
        const std::string name = source_name(callee);
        if (name.find("_image") != std::string::npos || name == "__translate_sampler_initializer")
            frontend::fail_at(call, "images and samplers are not supported");
        frontend::fail_at(call, fmt::format("'{}' is declared but not defined", name));
    }
    // LLVM deletes a call whose convention is not its callee's.
    callee.setCallingConv(llvm::CallingConv::C);
    call.setCallingConv(llvm::CallingConv::C);
    call.setAttributes({});
}

std::vector<llvm::CallBase*> calls_in(llvm::Function& function) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
    }
    return calls;
}

/// Walks the call graph and refuses what cannot be inlined, before any time is spent on inlining.
class CallSurvey {
public:
    void add(llvm::Function& function) {
        if (sizes_.contains(&function)) return;
        active_.insert(&function);
        llvm::removeUnreachableBlocks(function);
        std::size_t size = function.getInstructionCount();
        for (llvm::CallBase* call : calls_in(function)) {
            size += add_callee_of(*call);
            if (size > max_inlined_instructions) {
                frontend::fail_at(*call, fmt::format("with its calls inlined, '{}' has more than {} operations",
                                                     source_name(function), max_inlined_instructions));
            }
        }
        active_.erase(&function);
        sizes_[&function] = size;
        order_.push_back(&function);
    }

    [[nodiscard]] const std::vector<llvm::Function*>& callees_first() const { return order_; }
    [[nodiscard]] std::size_t flat_size_of(const llvm::Function& function) const { return sizes_.at(&function); }

private:
    /// Returns the callee's size once it is flat.
    std::size_t add_callee_of(llvm::CallBase& call) {
        if (call.isInlineAsm()) frontend::fail_at(call, "inline assembly is not supported");
        llvm::Function* callee = call.getCalledFunction();
        if (callee == nullptr) frontend::fail_at(call, "this call is through a pointer, or has the wrong type");
        // Only an image could use it, and that is refused where it is read.
        if (callee->getName() == "__translate_sampler_initializer") {
            call.replaceAllUsesWith(llvm::PoisonValue::get(call.getType()));
            call.eraseFromParent();
            return 0;
        }
        if (callee->isDeclaration()) {
            accept_declaration(call, *callee);
            return 0;
        }
        if (active_.contains(callee)) {
            frontend::fail_at(call, fmt::format("recursion is not supported: '{}' is called while it is running",
                                                source_name(*callee)));
        }
        add(*callee);
        return sizes_.at(callee);
    }

    llvm::DenseMap<const llvm::Function*, std::size_t> sizes_;
    llvm::DenseSet<const llvm::Function*> active_;
    std::vector<llvm::Function*> order_;
};

}  // namespace

void flatten_calls(llvm::ArrayRef<llvm::Function*> functions) {
    CallSurvey survey;
    for (llvm::Function* function : functions) survey.add(*function);
    // Most of what Clang writes is loads and stores of variables, which need not be copied to every call.
    constexpr std::size_t worth_shrinking = 50'000;
    const bool shrinks =
        llvm::any_of(functions, [&](const auto* function) { return survey.flat_size_of(*function) > worth_shrinking; });
    for (llvm::Function* function : survey.callees_first()) {
        if (shrinks && !llvm::is_contained(functions, function)) run_llvm_passes(*function, "sroa<preserve-cfg>");
        // Last first, so that each split of a block moves few instructions.
        for (const std::vector calls = calls_in(*function); llvm::CallBase * call : llvm::reverse(calls)) {
            if (call->getCalledFunction()->isDeclaration()) continue;
            llvm::InlineFunctionInfo info;
            const llvm::InlineResult result = llvm::InlineFunction(*call, info, false, nullptr, false);
            if (!result.isSuccess())
                frontend::fail_at(*call, fmt::format("cannot inline: {}", result.getFailureReason()));
        }
        if (synchronises(*function)) hide_noalias(*function);
    }
}

bool inline_library_calls(llvm::Function& kernel) {
    const bool has_linked = builtins::link_needed(*kernel.getParent());
    const auto has_body = [](const llvm::CallBase* call) { return !call->getCalledFunction()->isDeclaration(); };
    if (!has_linked && llvm::none_of(calls_in(kernel), has_body)) return false;
    flatten_calls(&kernel);
    return true;
}

void keep_only(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels) {
    for (llvm::Function& function : module) {
        if (!llvm::is_contained(kernels, &function) && !function.isDeclaration()) function.deleteBody();
    }
    // A table can be all that keeps another alive.
    for (bool erased = true; erased;) {
        std::vector<llvm::GlobalValue*> unused;
        for (llvm::GlobalValue& symbol : module.global_values()) {
            symbol.removeDeadConstantUsers();
            if (symbol.use_empty() && !llvm::is_contained(kernels, &symbol)) unused.push_back(&symbol);
        }
        for (llvm::GlobalValue* symbol : unused) symbol->eraseFromParent();
        erased = !unused.empty();
    }
    for (llvm::GlobalVariable& variable : module.globals()) {
        if (variable.hasInitializer()) variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
}

void inline_calls(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels) {
    for (llvm::Function* kernel : kernels) kernel->removeFnAttr(llvm::Attribute::OptimizeNone);
    flatten_calls(kernels);
    for (llvm::Function* kernel : kernels) lower_printf(*kernel);
    keep_only(module, kernels);
}

}  // namespace qpulab::middle
