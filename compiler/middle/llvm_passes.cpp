#include "compiler/middle/llvm_passes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

#include <stdexcept>

#include "compiler/builtins/target.h"
#include "compiler/frontend/frontend.h"
#include "compiler/middle/target_costs.h"

// LLVM's archives refer to Polly, which Debian does not install with them.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder&) {}};
}

namespace qpulab::middle {
namespace {

/// Address spaces do not overlap, except that one buffer can be passed as both global and constant.
class AddressSpaceAliasing : public llvm::AnalysisInfoMixin<AddressSpaceAliasing> {
public:
    struct Result : llvm::AAResultBase {
        Result() = default;

        static llvm::AliasResult alias(const llvm::MemoryLocation& a, const llvm::MemoryLocation& b,
                                       llvm::AAQueryInfo& /*query*/, const llvm::Instruction* /*at*/) {
            return memory_of(a) == memory_of(b) ? llvm::AliasResult::MayAlias : llvm::AliasResult::NoAlias;
        }

        static bool invalidate(llvm::Function& /*function*/, const llvm::PreservedAnalyses& /*preserved*/,
                               llvm::FunctionAnalysisManager::Invalidator& /*invalidator*/) {
            return false;
        }
    };

    static Result run(llvm::Function& /*function*/, llvm::FunctionAnalysisManager& /*analyses*/) { return Result(); }

    static inline llvm::AnalysisKey Key;

private:
    static unsigned memory_of(const llvm::MemoryLocation& location) {
        const unsigned space = location.Ptr->getType()->getPointerAddressSpace();
        return space == frontend::constant_space ? unsigned{frontend::global_space} : space;
    }
};

llvm::AAManager alias_analyses() {
    llvm::AAManager manager;
    manager.registerFunctionAnalysis<AddressSpaceAliasing>();
    manager.registerFunctionAnalysis<llvm::BasicAA>();
    manager.registerFunctionAnalysis<llvm::ScopedNoAliasAA>();
    return manager;
}

/// With no C library, no loop becomes a call of memset.
llvm::TargetLibraryAnalysis no_library() {
    llvm::TargetLibraryInfoImpl library{llvm::Triple(builtins::target_triple)};
    library.disableAllFunctions();
    return {std::move(library)};
}

}  // namespace

void run_llvm_passes(llvm::Function& function, std::string_view passes) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager calls;
    llvm::ModuleAnalysisManager modules;
    // The first registration of an analysis is the one that counts.
    functions.registerPass([] { return llvm::TargetIRAnalysis(target_costs); });
    functions.registerPass([] { return AddressSpaceAliasing(); });
    functions.registerPass(alias_analyses);
    functions.registerPass(no_library);

    llvm::PassBuilder builder;
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, calls, modules);

    llvm::FunctionPassManager manager;
    if (llvm::Error error = builder.parsePassPipeline(manager, passes)) {
        throw std::logic_error(llvm::toString(std::move(error)));
    }
    manager.run(function, functions);
}

}  // namespace qpulab::middle
