#include "compiler/frontend/objects.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "compiler/deep_stack.h"
#include "compiler/frontend/build_options.h"
#include "compiler/frontend/readers.h"
#include "support/error.h"

namespace qpulab::frontend {
namespace {

std::string bitcode_of(const llvm::Module& module) {
    // Passes walk the lists of uses, so their order is kept: an object then gives the same code as its source.
    constexpr bool keeps_order_of_uses = true;
    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(module, stream, keeps_order_of_uses);
    return bitcode;
}

/// Clang is told to give each `inline` function a body, so every object that includes its header has one.
void allow_repeats_of_inline_functions(llvm::Module& module) {
    for (llvm::Function& function : module) {
        if (function.hasExternalLinkage() && !function.isDeclaration() &&
            (function.hasFnAttribute(llvm::Attribute::InlineHint) ||
             function.hasFnAttribute(llvm::Attribute::AlwaysInline))) {
            function.setLinkage(llvm::GlobalValue::WeakODRLinkage);
        }
    }
}

void append_link_fault(const llvm::DiagnosticInfo* fault, void* text) {
    if (fault->getSeverity() != llvm::DS_Error) return;
    llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
    llvm::DiagnosticPrinterRawOStream printer(stream);
    fault->print(printer);
}

}  // namespace

compiler::Compiled<std::string> compile_object(const compiler::Source& source,
                                               const std::vector<std::string>& build_options,
                                               std::span<const compiler::Source> headers) {
    return compiler::on_deep_stack([&]() -> compiler::Compiled<std::string> {
        llvm::LLVMContext context;
        std::string warnings;
        const auto module = run_clang(source, clang_arguments_for(build_options), context, warnings, headers);
        return {bitcode_of(*module), std::move(warnings)};
    });
}

std::string link_objects(std::span<const compiler::Source> objects) {
    std::string faults;
    llvm::LLVMContext context;
    // Without a handler, LLVM ends the process at the first error.
    context.setDiagnosticHandlerCallBack(append_link_fault, &faults);
    llvm::Module linked("linked", context);
    llvm::Linker linker(linked);
    for (const compiler::Source& object : objects) {
        std::unique_ptr<llvm::Module> module = read_ir(object, context);
        allow_repeats_of_inline_functions(*module);
        if (linker.linkInModule(std::move(module))) throw InputError({object.path}, faults);
    }
    return bitcode_of(linked);
}

}  // namespace qpulab::frontend
