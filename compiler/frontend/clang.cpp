#include <clang/Basic/Diagnostic.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BuryPointer.h>

#include <array>

#include "compiler/frontend/builtin_calls.h"
#include "compiler/frontend/included_files.h"
#include "compiler/frontend/readers.h"
#include "compiler/frontend/source_limits.h"
#include "support/error.h"

namespace qpulab::frontend {
namespace {

constexpr std::array fixed_arguments{
    "-triple",
    "spir-unknown-unknown",
    "-x",
    "cl",
    "-cl-std=CL1.2",
    ("-cl-ext=-all,+cles_khr_int64,+cl_khr_byte_addressable_store,"
     "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
     "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics"),
    "-D__OPENCL_VERSION__=120",
    "-D__EMBEDDED_PROFILE__=1",
    "-U__IMAGE_SUPPORT__",
    // Clang does not declare these. One half has no alignment beyond its own.
    "-Dvloada_half=vload_half",
    "-Dvstorea_half=vstore_half",
    "-Dvstorea_half_rte=vstore_half_rte",
    "-Dvstorea_half_rtz=vstore_half_rtz",
    "-Dvstorea_half_rtp=vstore_half_rtp",
    "-Dvstorea_half_rtn=vstore_half_rtn",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-isystem",
    opencl_header_folder,
    // At -O0 Clang would mark everything `optnone`. The passes that run are our own choice.
    "-O2",
    "-disable-llvm-passes",
    // Lifetime markers turn `break` and `continue` into switches that survive optimisation.
    "-disable-lifetime-markers",
    // Kernels pun types through pointers freely.
    "-relaxed-aliasing",
    // A plain `inline` function has a body to call even if it is never defined `extern`.
    "-fgnu89-inline",
    "-ffp-contract=off",
    "-cl-kernel-arg-info",
    "-debug-info-kind=standalone",
    // Keeps file names as the user gave them.
    "-fdebug-compilation-dir=.",
    "-discard-value-names",
    "-disable-pragma-debug-crash",
    "-ferror-limit",
    "20",
};

class EmitModule : public clang::EmitLLVMOnlyAction {
public:
    using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

private:
    void ExecuteAction() override {
        clang::CompilerInstance& clang = getCompilerInstance();
        clang.createSema(getTranslationUnitKind(), nullptr);
        limit_source(clang.getSema(), keep_overloaded_builtins(clang.getSema()));
        EmitLLVMOnlyAction::ExecuteAction();
        refuse_wide_atomics(clang.getSema());
    }
};

struct Session {
    explicit Session(llvm::LLVMContext& context) : action(&context) {}

    clang::CompilerInstance clang;
    EmitModule action;
};

bool configure(clang::CompilerInstance& clang, const std::vector<std::string>& arguments,
               clang::DiagnosticConsumer& printer) {
    std::vector<const char*> words(fixed_arguments.begin(), fixed_arguments.end());
    words.insert(words.end(), {"-I", given_header_folder});
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    clang::DiagnosticsEngine engine(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &printer, false);
    return clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), words, engine);
}

}  // namespace

std::unique_ptr<llvm::Module> run_clang(const compiler::Source& source, const std::vector<std::string>& arguments,
                                        llvm::LLVMContext& context, std::string& warnings,
                                        std::span<const compiler::Source> headers) {
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    clang::TextDiagnosticPrinter printer(stream, new clang::DiagnosticOptions);
    auto session = std::make_unique<Session>(context);
    auto& [clang, action] = *session;

    std::unique_ptr<llvm::Module> module;
    if (configure(clang, arguments, printer)) {
        const std::string path = source.path.empty() ? "<source>" : source.path;
        clang.createDiagnostics(&printer, false);
        clang.createFileManager(includable_files(headers));
        clang.setVerboseOutputStream(llvm::nulls());
        clang.getFrontendOpts().Inputs = {clang::FrontendInputFile(path, clang::Language::OpenCL)};
        clang.getCodeGenOpts().MainFileName = path;
        clang.getPreprocessorOpts().addRemappedFile(path,
                                                    llvm::MemoryBuffer::getMemBufferCopy(source.text, path).release());
        try {
            if (clang.ExecuteAction(action)) module = action.takeModule();
        } catch (const std::bad_alloc&) {
            llvm::BuryPointer(std::move(session));  // left halfway, Clang cannot be taken apart
            throw;
        }
    }
    if (module == nullptr) throw InputError(InputError::Formatted{llvm::StringRef(messages).rtrim().str()});
    warnings += messages;
    return module;
}

}  // namespace qpulab::frontend
