// Clang reads on after a fatal error, and cannot be left by an exception. So past a limit it is starved: macros lose
// their bodies, no file is included again, and the parser is told that the text has ended.

#include "compiler/frontend/source_limits.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <fmt/core.h>

#include "compiler/frontend/limits.h"
#include "support/files.h"

namespace qpulab::frontend {
namespace {

namespace tok = clang::tok;
using clang::SourceLocation;
using clang::Token;

std::size_t length_of(const Token& token) { return token.isAnnotation() ? 0 : token.getLength(); }

std::size_t cost_of(const Token& token) { return 1 + length_of(token) / characters_per_token; }

void overwrite(const Token& token, tok::TokenKind kind) {
    const SourceLocation place = token.getLocation();
    auto& own = const_cast<Token&>(token);
    own.startToken();
    own.setKind(kind);
    own.setLocation(place);
}

std::uintptr_t stack_position() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

class SourceLimits : public clang::PPCallbacks {
public:
    explicit SourceLimits(clang::Sema& sema) : sema_(sema), preprocessor_(sema.getPreprocessor()) {}

    /// Returns whether the token is the parser's, and not part of a directive or of a macro's argument.
    bool watch(const Token& token) {
        const bool is_for_parser =
            std::exchange(parsed_, preprocessor_.getTokenCount()) != preprocessor_.getTokenCount();
        if (stack_base_ - stack_position() > max_parser_stack_bytes) {
            refuse(token.getLocation(), "statements or operators are nested too deeply");
            if (!token.isOneOf(tok::eod, tok::eof)) overwrite(token, tok::semi);
        }
        if (!is_for_parser) return false;
        spend(cost_of(token), token.getLocation());
        follow_statement(token);
        if (has_refused_) overwrite(token, tok::eof);
        return true;
    }

private:
    void refuse(SourceLocation place, const std::string& message) {
        if (std::exchange(has_refused_, true)) return;
        // The outermost use of a macro says more than a trace through them all.
        sema_.Diags.Report(sema_.SourceMgr.getExpansionLoc(place),
                           sema_.Diags.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
            << message;
    }

    void spend(std::size_t tokens, SourceLocation place) {
        tokens_ += tokens;
        if (tokens_ > max_tokens) refuse(place, fmt::format("the source expands to more than {} tokens", max_tokens));
    }

    void follow_statement(const Token& token) {
        const bool opens_initialiser = follows_equals_ && token.isOneOf(tok::l_brace, tok::string_literal);
        follows_equals_ = token.is(tok::equal);
        if (opens_initialiser && !in_initialiser_) check_initialised_variable();
        in_initialiser_ = (in_initialiser_ || opens_initialiser) && token.isNot(tok::semi);

        if (token.isOneOf(tok::l_paren, tok::l_square)) ++brackets_;
        if (token.isOneOf(tok::r_paren, tok::r_square)) --brackets_;
        if (token.is(tok::identifier) && brackets_ == 0) last_name_ = token.getIdentifierInfo();

        const bool ends_item = in_initialiser_ && brackets_ == 0 && token.is(tok::comma);
        statement_tokens_ = token.is(tok::semi) || ends_item ? 0 : statement_tokens_ + 1;
        if (statement_tokens_ > max_statement_tokens) {
            refuse(token.getLocation(), fmt::format("this statement has more than {} tokens", max_statement_tokens));
        }
    }

    /// Clang keeps every element of a variable that has an initialiser, however few are written.
    void check_initialised_variable() {
        if (last_name_ == nullptr) return;
        const auto visible = sema_.IdResolver.begin(last_name_);
        const auto* variable = visible == sema_.IdResolver.end() ? nullptr : llvm::dyn_cast<clang::VarDecl>(*visible);
        if (variable == nullptr || variable->isInvalidDecl()) return;
        const auto size = sema_.Context.getTypeSizeInCharsIfKnown(variable->getType());
        if (size && static_cast<std::size_t>(size->getQuantity()) > max_initialised_bytes) {
            refuse(variable->getLocation(),
                   fmt::format("'{}' takes {} bytes; a variable may have at most {}", variable->getName().str(),
                               size->getQuantity(), max_initialised_bytes));
        }
    }

    void spend_on_argument(const Token* first, SourceLocation place) {
        for (; first->isNot(tok::eof) && !has_refused_; ++first) {
            spend(cost_of(*first), place);
            if (length_of(*first) > max_argument_token_bytes) {
                refuse(place,
                       fmt::format("a token in a macro's argument has more than {} bytes", max_argument_token_bytes));
            }
        }
    }

    /// Expands the arguments that Clang is about to, which keeps the results, and counts the copies before it makes
    /// them.
    void spend_on_body(const clang::MacroInfo& macro, clang::MacroArgs* arguments, SourceLocation place) {
        const llvm::ArrayRef<Token> body = macro.tokens();
        for (std::size_t at = 0; at < body.size() && !has_refused_; ++at) {
            spend(cost_of(body[at]), place);
            const clang::IdentifierInfo* name = body[at].getIdentifierInfo();
            const int index = arguments == nullptr || name == nullptr ? -1 : macro.getParameterNum(name);
            if (index < 0) continue;
            const bool is_verbatim = (at > 0 && body[at - 1].isOneOf(tok::hash, tok::hashhash)) ||
                                     (at + 1 < body.size() && body[at + 1].is(tok::hashhash));
            const Token* argument = arguments->getUnexpArgument(index);
            spend_on_argument(argument, place);
            if (!is_verbatim && !has_refused_ && arguments->ArgNeedsPreexpansion(argument, preprocessor_)) {
                spend_on_argument(arguments->getPreExpArgument(index, preprocessor_).data(), place);
            }
        }
    }

    void MacroExpands(const Token& name, const clang::MacroDefinition& definition, clang::SourceRange /*range*/,
                      const clang::MacroArgs* arguments) override {
        const clang::MacroInfo& macro = *definition.getMacroInfo();
        if (++macro_depth_ > max_macro_depth) {
            refuse(name.getLocation(), fmt::format("calls of macros are nested more than {} deep", max_macro_depth));
        }
        spend_on_body(macro, const_cast<clang::MacroArgs*>(arguments), name.getLocation());
        --macro_depth_;
        if (!has_refused_) return;
        for (const Token& token : macro.tokens()) overwrite(token, tok::semi);
        name.getIdentifierInfo()->setHasMacroDefinition(false);
    }

    void InclusionDirective(SourceLocation /*hash*/, const Token& /*directive*/, llvm::StringRef /*name*/,
                            bool /*is_angled*/, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                            llvm::StringRef /*folder*/, llvm::StringRef /*path*/, const clang::Module* /*module*/,
                            bool /*is_import*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
        if (has_refused_ && file) preprocessor_.getHeaderSearchInfo().MarkFileIncludeOnce(*file);
    }

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                          clang::FileID /*previous*/, SourceLocation place) override {
        if (reason != LexedFileChangeReason::EnterFile || place.isInvalid()) return;
        included_bytes_ += sema_.SourceMgr.getFileIDSize(file);
        if (++includes_ > max_includes)
            refuse(place, fmt::format("files are included more than {} times", max_includes));
        if (included_bytes_ > max_text_bytes) {
            refuse(place, fmt::format("the included files have more than {} bytes in all", max_text_bytes));
        }
    }

    clang::Sema& sema_;
    clang::Preprocessor& preprocessor_;
    std::uintptr_t stack_base_ = stack_position();
    bool has_refused_ = false;
    unsigned parsed_ = 0;
    std::size_t tokens_ = 0;
    std::size_t macro_depth_ = 0;
    std::size_t includes_ = 0;
    std::size_t included_bytes_ = 0;

    std::size_t statement_tokens_ = 0;
    int brackets_ = 0;
    bool follows_equals_ = false;
    bool in_initialiser_ = false;
    clang::IdentifierInfo* last_name_ = nullptr;  ///< Outside brackets: before an initialiser, its variable's.
};

}  // namespace

void limit_source(clang::Sema& sema, TokenWatcher next) {
    clang::Preprocessor& preprocessor = sema.getPreprocessor();
    auto limits = std::make_unique<SourceLimits>(sema);
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([&kept = *limits, next = std::move(next)](const Token& token) {
        if (kept.watch(token)) next(token);
    });
    preprocessor.addPPCallbacks(std::move(limits));
}

}  // namespace qpulab::frontend
