#include "compiler/frontend/frontend.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ScopedPrinter.h>

#include "compiler/builtins/library.h"
#include "compiler/builtins/target.h"
#include "compiler/frontend/build_options.h"
#include "compiler/frontend/module_limits.h"
#include "compiler/frontend/readers.h"
#include "compiler/frontend/signature.h"
#include "compiler/unknown_kernel.h"

namespace qpulab::frontend {
namespace {

/// Clang names the address space in each variable's location, which stops LLVM from following the variable into
/// registers. The chip has one address space.
void drop_address_classes(llvm::Module& module) {
    for (llvm::Function& function : module) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
                unsigned address_class = 0;
                const llvm::DIExpression* rest =
                    llvm::DIExpression::extractAddressClass(record.getExpression(), address_class);
                record.setExpression(llvm::DIExpression::get(
                    module.getContext(), rest == nullptr ? llvm::ArrayRef<std::uint64_t>() : rest->getElements()));
            }
        }
    }
}

std::vector<isa::Kernel> signatures_in(const llvm::Module& module, const std::optional<std::string>& wanted) {
    std::vector<isa::Kernel> kernels;
    std::vector<std::string> names;
    for (const llvm::Function& function : module) {
        if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL || function.isDeclaration()) continue;
        names.push_back(function.getName().str());
        if (!wanted || *wanted == names.back()) kernels.push_back(signature_of(function));
    }
    if (wanted && kernels.empty()) throw compiler::UnknownKernel(module.getModuleIdentifier(), *wanted, names);
    return kernels;
}

}  // namespace

Unit::Unit(const compiler::Source& source, const compiler::Options& options)
    : context_(std::make_unique<llvm::LLVMContext>()) {
    const std::vector<std::string> arguments = clang_arguments_for(options.build_options);
    module_ = source.language == compiler::Language::opencl_c ? run_clang(source, arguments, *context_, warnings_)
                                                              : read_ir(source, *context_);
    module_->setModuleIdentifier(source.path);
    module_->setTargetTriple(builtins::target_triple);
    module_->setDataLayout(builtins::data_layout);
    module_->setIsNewDbgInfoFormat(true);
    drop_address_classes(*module_);
    check_limits(*module_);
    kernels_ = signatures_in(*module_, options.kernel);
    builtins::link_needed(*module_);
}

Unit::~Unit() = default;

std::string print(const llvm::Module& module) { return llvm::to_string(module); }

std::string print(const llvm::Function& function) { return llvm::to_string(function); }

std::string_view name_of(const llvm::Function& function) { return function.getName(); }

}  // namespace qpulab::frontend
