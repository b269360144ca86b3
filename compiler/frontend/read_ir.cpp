#include <fmt/core.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include "compiler/frontend/readers.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/outline.h"

// LLVM's one-call readers end the process when a module with debug information does not verify. So these stop short
// of that step, and verify by themselves.

namespace qpulab::frontend {
namespace {

void verify(const llvm::Module& module, const std::string& path) {
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    if (llvm::verifyModule(module, &stream)) {
        throw InputError({path}, "invalid LLVM IR: " + llvm::StringRef(faults).rtrim().str());
    }
}

std::unique_ptr<llvm::Module> read_assembly(const compiler::Source& source, llvm::LLVMContext& context) {
    check_outline(source.text, Syntax::llvm_ir, source.path);
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source.text, source.path), {});
    auto module = std::make_unique<llvm::Module>(source.path, context);
    llvm::SMDiagnostic error;
    if (llvm::LLParser(source.text, sources, error, module.get(), nullptr, context).Run(false)) {
        const auto line = static_cast<std::uint32_t>(std::max(error.getLineNo(), 0));
        throw InputError({source.path, line, static_cast<std::uint32_t>(error.getColumnNo() + 1)}, error.getMessage());
    }
    verify(*module, source.path);
    return module;
}

std::unique_ptr<llvm::Module> read_bitcode(const compiler::Source& source, llvm::LLVMContext& context) {
    const auto check = [&](llvm::Error error) {
        if (error) throw InputError({source.path}, "invalid LLVM bitcode: " + llvm::toString(std::move(error)));
    };
    auto module = llvm::getLazyBitcodeModule({source.text, source.path}, context);
    check(module.takeError());
    for (llvm::Function& function : **module) check(function.materialize());
    verify(**module, source.path);
    check((*module)->materializeAll());
    return std::move(*module);
}

/// Damage can crash LLVM's reader, so a file is first read where nothing else is at stake.
void try_bitcode(const compiler::Source& source) {
    llvm::CrashRecoveryContext::Enable();
    std::exception_ptr refusal;
    const bool has_returned = llvm::CrashRecoveryContext().RunSafely([&] {
        try {
            llvm::LLVMContext scratch;
            // Printing reaches the fields of debug information that the verifier takes on trust.
            read_bitcode(source, scratch)->print(llvm::nulls(), nullptr);
        } catch (...) {
            refusal = std::current_exception();
        }
    });
    if (!has_returned) throw InputError({source.path}, "invalid LLVM bitcode: the file is damaged");
    if (refusal) std::rethrow_exception(refusal);
}

}  // namespace

std::unique_ptr<llvm::Module> read_ir(const compiler::Source& source, llvm::LLVMContext& context) {
    const llvm::StringRef bytes = source.text;
    const bool is_bitcode = llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end());
    // Our own objects need no trial, which spares an OpenCL host our signal handlers.
    if (is_bitcode && extension_of(source.path) == ".bc") try_bitcode(source);
    auto module = is_bitcode ? read_bitcode(source, context) : read_assembly(source, context);
    const std::string& triple = module->getTargetTriple();
    if (!triple.empty() && llvm::Triple(triple).getArch() != llvm::Triple::spir) {
        throw InputError({source.path}, fmt::format("this IR is for '{}'; compile it with '-target spir'", triple));
    }
    return module;
}

}  // namespace qpulab::frontend
