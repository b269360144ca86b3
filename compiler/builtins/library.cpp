#include "compiler/builtins/library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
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

std::set<unsigned> shards_to_try(const llvm::Module& module, llvm::StringSet<>& tried) {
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

void link_needed(llvm::Module& module) {
    llvm::StringSet<> tried;
    std::set<unsigned> shards = shards_to_try(module, tried);
    if (shards.empty()) return;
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
}

}  // namespace qpulab::builtins
