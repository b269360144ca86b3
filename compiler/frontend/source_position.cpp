#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/frontend.h"

namespace qpulab::frontend {
namespace {

const llvm::DILocation* location_with_line(const llvm::Instruction& instruction) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    while (location != nullptr && location->getLine() == 0) location = location->getInlinedAt();
    return location;
}

}  // namespace

// Built-ins have no debug information, so inlining gives their instructions the position of the call.
SourcePosition position_of(const llvm::Instruction& instruction) {
    // Allocas, phis and merged instructions have no line: the next one that has is the nearest thing.
    for (const llvm::Instruction* next = &instruction; next != nullptr; next = next->getNextNode()) {
        if (const llvm::DILocation* location = location_with_line(*next)) {
            return {location->getFilename().str(), location->getLine(), location->getColumn()};
        }
    }
    return position_of(*instruction.getFunction());
}

SourcePosition position_of(const llvm::Function& function) {
    const llvm::DISubprogram* debug = function.getSubprogram();
    if (debug == nullptr) return {function.getParent()->getModuleIdentifier()};
    return {debug->getFilename().str(), debug->getLine()};
}

void fail_at(const llvm::Instruction& instruction, std::string_view message) {
    throw InputError(position_of(instruction), message);
}

}  // namespace qpulab::frontend
