#include "compiler/builtins/library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <set>
#include <stdexcept>

#include "compiler/builtins/embedded.h"
#include "compiler/builtins/target.h"

namespace qpulab::builtins {
namespace {

/// Any other name is the user's to define, or needs no definition.
bool may_be_in_library(llvm::StringRef name) {
    const bool is_work_item_function =
        name.starts_with("_Z") && name.drop_front(2).drop_while(llvm::isDigit).starts_with("get_");
    return name.starts_with("_Z") ? !is_work_item_function : name.starts_with("__") && !name.starts_with("__qpu_");
}

constexpr llvm::StringLiteral by_component_prefix = "by_component.";

/// These give -1 for a vector where they give 1 for a scalar, or mix components, or use memory.
bool differs_from_scalar_form(llvm::StringRef name) {
    return name.starts_with("is") || name.starts_with("shuffle") || name.starts_with("vload") ||
           name.ends_with("normalize") || name == "signbit" || name == "select" || name == "cross";
}

/// `_Z3powff` for `_Z3powDv8_fS_`, and `_Z15convert_int_satf` for `_Z16convert_int8_satDv8_f`.
std::optional<std::string> scalar_form(llvm::StringRef mangled, const llvm::FunctionType& type) {
    constexpr unsigned narrowest = 4;
    const auto* result = llvm::dyn_cast<llvm::FixedVectorType>(type.getReturnType());
    std::size_t length = 0;
    if (result == nullptr || result->getNumElements() < narrowest || !mangled.consume_front("_Z") ||
        mangled.consumeInteger(10, length) || length > mangled.size() ||
        differs_from_scalar_form(mangled.take_front(length))) {
        return std::nullopt;
    }
    const std::string width = std::to_string(result->getNumElements());
    std::string name = mangled.take_front(length).str();
    if (name.starts_with("convert_")) std::erase_if(name, llvm::isDigit);
    std::string letters;
    std::string vectors;  // `S_` repeats the first vector type, and `S0_` the second.
    for (llvm::StringRef rest = mangled.drop_front(length); !rest.empty();) {
        if (!vectors.empty() && rest.consume_front("S_")) {
            letters += vectors[0];
        } else if (vectors.size() > 1 && rest.consume_front("S0_")) {
            letters += vectors[1];
        } else {
            const bool is_vector = rest.consume_front("Dv" + width + "_");
            if (rest.empty() || !llvm::StringRef("chstijlmf").contains(rest.front())) return std::nullopt;
            if (is_vector) vectors += rest.front();
            letters += rest.front();
            rest = rest.drop_front();
        }
    }
    if (vectors.empty()) return std::nullopt;
    return "_Z" + std::to_string(name.size()) + name + letters;
}

void keep_by_component_calls(llvm::Module& module) {
    for (llvm::Function& function : module) {
        if (!function.isDeclaration() || function.use_empty() ||
            !scalar_form(function.getName(), *function.getFunctionType())) {
            continue;
        }
        auto* kept = llvm::cast<llvm::Function>(
            module.getOrInsertFunction((by_component_prefix + function.getName()).str(), function.getFunctionType())
                .getCallee());
        kept->setDoesNotAccessMemory();
        kept->setDoesNotThrow();
        kept->setWillReturn();
        function.replaceAllUsesWith(kept);
    }
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        if (function.isDeclaration() && function.use_empty() && function.getName().starts_with("_Z"))
            function.eraseFromParent();
    }
}

std::set<unsigned> shards_to_try(llvm::Module& module, llvm::StringSet<>& tried) {
    keep_by_component_calls(module);
    std::set<unsigned> shards;
    for (const llvm::GlobalValue& symbol : module.global_values()) {
        if (symbol.isDeclaration() && !symbol.use_empty() && may_be_in_library(symbol.getName()) &&
            tried.insert(symbol.getName()).second) {
            shards.insert(shard_of(symbol.getName()));
        }
    }
    return shards;
}

}  // namespace

bool link_needed(llvm::Module& module) {
    llvm::StringSet<> tried;
    std::set<unsigned> shards = shards_to_try(module, tried);
    if (shards.empty()) return false;
    auto library = llvm::cantFail(llvm::getBitcodeModuleList({packed_library(), "built-ins"}));
    llvm::Linker linker(module);
    for (; !shards.empty(); shards = shards_to_try(module, tried)) {
        for (const unsigned shard : shards) {
            auto definitions = llvm::cantFail(library.at(shard).getLazyModule(module.getContext(), true, false));
            if (linker.linkInModule(std::move(definitions), llvm::Linker::LinkOnlyNeeded)) {
                throw std::logic_error("the built-ins do not link");
            }
        }
    }
    return true;
}

std::optional<std::string> function_of_components(const llvm::CallBase& call) {
    llvm::StringRef name = call.getCalledOperand()->getName();
    if (!name.consume_front(by_component_prefix)) return std::nullopt;
    return scalar_form(name, *call.getFunctionType());
}

}  // namespace qpulab::builtins
