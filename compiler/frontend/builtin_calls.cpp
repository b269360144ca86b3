#include "compiler/frontend/builtin_calls.h"

#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <vector>

namespace qpulab::frontend {
namespace {

void declare_builtins_beside(clang::Sema& sema, const clang::FunctionDecl& own) {
    clang::LookupResult builtins(sema, own.getDeclName(), own.getLocation(), clang::Sema::LookupOrdinaryName);
    sema.LookupBuiltin(builtins);
    builtins.suppressDiagnostics();
    for (clang::NamedDecl* builtin : builtins) {
        if (sema.IsOverload(builtin->getAsFunction(), const_cast<clang::FunctionDecl*>(&own), false))
            sema.IdResolver.AddDecl(builtin);
    }
}

bool is_wide_atomic(const clang::CallExpr& call, const clang::ASTContext& context) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || !callee->isImplicit() || !callee->getName().starts_with("atom") || call.getNumArgs() == 0)
        return false;
    const clang::Type* word = call.getArg(0)->IgnoreImpCasts()->getType()->getPointeeOrArrayElementType();
    return word->isIntegerType() && context.getTypeSize(word) == 64;
}

}  // namespace

TokenWatcher keep_overloaded_builtins(clang::Sema& sema) {
    return [&sema, done = llvm::DenseSet<const clang::IdentifierInfo*>()](const clang::Token& token) mutable {
        if (token.isNot(clang::tok::identifier)) return;
        const auto visible = sema.IdResolver.begin(token.getIdentifierInfo());
        const auto* own = visible == sema.IdResolver.end() ? nullptr : llvm::dyn_cast<clang::FunctionDecl>(*visible);
        if (own != nullptr && own->hasAttr<clang::OverloadableAttr>() && done.insert(own->getIdentifier()).second)
            declare_builtins_beside(sema, *own);
    };
}

void refuse_wide_atomics(clang::Sema& sema) {
    std::vector<const clang::Stmt*> left;
    for (const clang::Decl* declaration : sema.Context.getTranslationUnitDecl()->decls()) {
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (function != nullptr && function->doesThisDeclarationHaveABody()) left.push_back(function->getBody());
    }
    for (std::size_t next = 0; next < left.size(); ++next) {
        const clang::Stmt* statement = left[next];
        if (statement == nullptr) continue;
        left.insert(left.end(), statement->child_begin(), statement->child_end());
        const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
        if (call == nullptr || !is_wide_atomic(*call, sema.Context)) continue;
        sema.Diags.Report(call->getBeginLoc(), sema.Diags.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                                          "64-bit atomics are not supported"));
    }
}

}  // namespace qpulab::frontend
