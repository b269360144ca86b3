#include "compiler/middle/primitives.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>
#include <string>
#include <string_view>

#include "isa/instruction.h"

namespace qpulab::middle {
namespace {

constexpr std::string_view prefix = "__qpu_";
using isa::lane_count;

struct Description {
    std::string_view name;
    std::string_view type;  ///< The result, then the operands: i32, float, pointer or void.
};

constexpr std::array<Description, 16> descriptions{{
    {"uniform", "iiii"},
    {"tile", "ii"},
    {"lane", "i"},
    {"mul24", "iii"},
    {"rotate_right", "iii"},
    {"recip", "ff"},
    {"rsqrt", "ff"},
    {"exp2", "ff"},
    {"log2", "ff"},
    {"itof", "fi"},
    {"ftoi", "if"},
    {"rotate_lanes", "iii"},
    {"first_lane", "ii"},
    {"compare_exchange", "ipii"},
    {"barrier", "v"},
    {"fence", "v"},
}};

const Description& describe(Primitive primitive) { return descriptions.at(static_cast<std::size_t>(primitive)); }

/// A primitive that takes a pointer has one declaration for each address space, told apart after a dot.
std::optional<Primitive> primitive_named(llvm::StringRef name) {
    if (!name.consume_front(prefix)) return std::nullopt;
    const std::string_view stem = name.split('.').first;
    for (std::size_t i = 0; i < descriptions.size(); ++i) {
        if (descriptions[i].name == stem) return static_cast<Primitive>(i);
    }
    return std::nullopt;
}

llvm::FunctionType* type_of(Primitive primitive, llvm::LLVMContext& context, unsigned address_space) {
    llvm::SmallVector<llvm::Type*, 4> types;
    for (const char letter : describe(primitive).type) {
        if (letter == 'i') types.push_back(llvm::Type::getInt32Ty(context));
        if (letter == 'f') types.push_back(llvm::Type::getFloatTy(context));
        if (letter == 'p') types.push_back(llvm::PointerType::get(context, address_space));
        if (letter == 'v') types.push_back(llvm::Type::getVoidTy(context));
    }
    return llvm::FunctionType::get(types.front(), llvm::ArrayRef(types).drop_front(), false);
}

llvm::ConstantRange inclusive_range(std::uint32_t least, std::uint32_t most) {
    return {llvm::APInt(32, least), llvm::APInt(32, most) + 1};
}

void set_attributes(llvm::Function& function, Primitive primitive) {
    function.setAttributes({});
    function.setDoesNotThrow();
    function.setWillReturn();
    if (primitive < Primitive::compare_exchange) {
        function.setDoesNotAccessMemory();
        function.setNoSync();
    }
    if (primitive < Primitive::rotate_lanes) function.setSpeculatable();
    if (primitive == Primitive::rotate_lanes || primitive == Primitive::first_lane) function.setConvergent();
    if (primitive <= Primitive::lane) function.addRetAttr(llvm::Attribute::NoUndef);
    if (primitive == Primitive::lane) {
        function.addRetAttr(
            llvm::Attribute::get(function.getContext(), llvm::Attribute::Range, inclusive_range(0, lane_count - 1)));
    }
    if (primitive == Primitive::barrier) function.setConvergent();
}

std::optional<llvm::ConstantRange> range_of(isa::UniformKind kind) {
    constexpr std::uint32_t largest_team = isa::max_group_size / lane_count;
    switch (kind) {
        case isa::UniformKind::work_dimensions:
            return inclusive_range(1, 3);
        case isa::UniformKind::local_size:
            return inclusive_range(1, isa::max_group_size);
        case isa::UniformKind::team_size:
            return inclusive_range(1, largest_team);
        case isa::UniformKind::team_member:
            return inclusive_range(0, largest_team - 1);
        default:
            return std::nullopt;
    }
}

}  // namespace

llvm::CallInst* make_call(llvm::IRBuilderBase& builder, Primitive primitive,
                          std::initializer_list<llvm::Value*> operands) {
    std::string name = std::string(prefix).append(describe(primitive).name);
    unsigned address_space = 0;
    if (primitive == Primitive::compare_exchange) {
        address_space = (*operands.begin())->getType()->getPointerAddressSpace();
        name += ".p" + std::to_string(address_space);
    }
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    llvm::Function* function = module.getFunction(name);
    if (function == nullptr) {
        function = llvm::Function::Create(type_of(primitive, module.getContext(), address_space),
                                          llvm::Function::ExternalLinkage, name, module);
        set_attributes(*function, primitive);
    }
    return builder.CreateCall(function, operands);
}

llvm::CallInst* make_uniform(llvm::IRBuilderBase& builder, const isa::Uniform& uniform) {
    llvm::CallInst* call = make_call(builder, Primitive::uniform,
                                     {builder.getInt32(static_cast<std::uint32_t>(uniform.kind)),
                                      builder.getInt32(uniform.index), builder.getInt32(uniform.offset)});
    if (const auto range = range_of(uniform.kind)) call->addRangeRetAttr(*range);
    return call;
}

std::optional<Primitive> called_primitive(const llvm::Value& value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
    if (call == nullptr || call->getCalledFunction() == nullptr) return std::nullopt;
    return primitive_named(call->getCalledFunction()->getName());
}

std::optional<isa::Uniform> called_uniform(const llvm::Value& value) {
    if (called_primitive(value) != Primitive::uniform) return std::nullopt;
    const auto operand = [&](unsigned index) {
        const llvm::Value* constant = llvm::cast<llvm::CallInst>(value).getArgOperand(index);
        return static_cast<std::uint32_t>(llvm::cast<llvm::ConstantInt>(constant)->getZExtValue());
    };
    return isa::Uniform{static_cast<isa::UniformKind>(operand(0)), operand(1), operand(2)};
}

bool adopt_primitive(llvm::Function& function) {
    const std::optional<Primitive> primitive = primitive_named(function.getName());
    if (!primitive || !function.isDeclaration()) return false;
    const bool takes_pointer = !function.arg_empty() && function.getArg(0)->getType()->isPointerTy();
    const unsigned address_space = takes_pointer ? function.getArg(0)->getType()->getPointerAddressSpace() : 0;
    if (function.getFunctionType() != type_of(*primitive, function.getContext(), address_space)) return false;
    set_attributes(function, *primitive);
    return true;
}

}  // namespace qpulab::middle
