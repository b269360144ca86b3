#include "compiler/middle/aliasing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/middle/primitives.h"

namespace qpulab::middle {
namespace {

constexpr const char* hidden_noalias = "qpulab-noalias";

}  // namespace

bool synchronises(const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
        const std::optional<Primitive> primitive = called_primitive(instruction);
        return primitive == Primitive::barrier || primitive == Primitive::fence;
    });
}

bool is_distinct_buffer(const llvm::Argument& argument) {
    return argument.hasNoAliasAttr() ||
           argument.getParent()->getAttributes().hasParamAttr(argument.getArgNo(), hidden_noalias);
}

void hide_noalias(llvm::Function& function) {
    for (llvm::Argument& argument : function.args()) {
        if (!argument.hasNoAliasAttr()) continue;
        argument.removeAttr(llvm::Attribute::NoAlias);
        argument.addAttr(llvm::Attribute::get(function.getContext(), hidden_noalias));
    }
}

void reveal_noalias(llvm::Function& function) {
    for (llvm::Argument& argument : function.args()) {
        if (!function.getAttributes().hasParamAttr(argument.getArgNo(), hidden_noalias)) continue;
        function.removeParamAttr(argument.getArgNo(), hidden_noalias);
        argument.addAttr(llvm::Attribute::NoAlias);
    }
}

}  // namespace qpulab::middle
