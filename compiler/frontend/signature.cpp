#include "compiler/frontend/signature.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <bit>
#include <optional>

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/type_size.h"
#include "isa/scalar_types.h"

namespace qpulab::frontend {
namespace {

using isa::DataType;
using isa::ScalarType;
using Kind = isa::Parameter::Kind;

/// Reads `uint`, `float4*` or `float __attribute__((ext_vector_type(4)))*`, as the type pointed to.
std::optional<DataType> type_named(llvm::StringRef spelling) {
    const llvm::StringRef stem = spelling.take_while(llvm::isAlpha);
    std::uint32_t count = 1;
    spelling.drop_until(llvm::isDigit).take_while(llvm::isDigit).getAsInteger(10, count);
    for (std::size_t i = 0; i < isa::opencl_scalar_names.size(); ++i) {
        if (isa::opencl_scalar_names[i] == std::string_view(stem) && count >= 1 && count <= 16) {
            return scalar_or_vector(static_cast<ScalarType>(i), count);
        }
    }
    return std::nullopt;
}

/// LLVM's types have no signs and no field names: integers are taken as signed, and fields are numbered.
DataType type_laid_out_as(llvm::Type* type, const llvm::DataLayout& layout) {
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
        const llvm::StructLayout& fields = *layout.getStructLayout(structure);
        DataType result{.kind = DataType::Kind::structure,
                        .name = "struct",
                        .size = static_cast<std::uint32_t>(fields.getSizeInBytes())};
        for (unsigned i = 0; i < structure->getNumElements(); ++i) {
            DataType& field = result.members.emplace_back(type_laid_out_as(structure->getElementType(i), layout));
            field.field = fmt::format("field{}", i);
            field.offset = static_cast<std::uint32_t>(fields.getElementOffset(i));
        }
        return result;
    }
    if (type->isArrayTy()) {
        return array_of(type_laid_out_as(type->getArrayElementType(), layout), type->getArrayNumElements());
    }
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    llvm::Type* component = type->getScalarType();
    const ScalarType scalar =
        component->isFloatTy() ? ScalarType::f32 : integer_type(layout.getTypeAllocSize(component), true);
    return scalar_or_vector(scalar, vector == nullptr ? 1 : vector->getNumElements());
}

llvm::StringRef argument_info(const llvm::Argument& argument, llvm::StringRef kind) {
    const llvm::MDNode* list = argument.getParent()->getMetadata(kind);
    if (list == nullptr || argument.getArgNo() >= list->getNumOperands()) return {};
    const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(list->getOperand(argument.getArgNo()));
    return text == nullptr ? llvm::StringRef() : text->getString();
}

const llvm::DIType* pointee_of(const llvm::DIType* type) {
    while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
        type = derived->getBaseType();
        if (derived->getTag() == llvm::dwarf::DW_TAG_pointer_type) break;
    }
    return type;
}

DataType type_of(const llvm::Argument& argument, Kind kind) {
    const llvm::Function& kernel = *argument.getParent();
    const llvm::DISubprogram* debug = kernel.getSubprogram();
    if (debug != nullptr && debug->getType() != nullptr &&
        debug->getType()->getTypeArray().size() == kernel.arg_size() + 1) {
        const llvm::DIType* type = debug->getType()->getTypeArray()[argument.getArgNo() + 1];
        return data_type_of(kind == Kind::value ? type : pointee_of(type));
    }
    if (argument.hasByValAttr()) {
        llvm::Type* copied = argument.getParamByValType();
        check_type_size(copied, "struct", [](const llvm::Type* type) { return type->subtypes(); });
        return type_laid_out_as(copied, kernel.getDataLayout());
    }
    if (auto named = type_named(argument_info(argument, "kernel_arg_base_type"))) return *std::move(named);
    return kind == Kind::value ? type_laid_out_as(argument.getType(), kernel.getDataLayout()) : data_type_of(nullptr);
}

std::optional<Kind> kind_of(const llvm::Argument& argument) {
    const llvm::Type* type = argument.getType();
    if (!type->isPointerTy()) {
        const llvm::Type* component = type->getScalarType();
        const unsigned bits = component->getScalarSizeInBits();
        const bool is_integer = component->isIntegerTy() && std::has_single_bit(bits) && bits >= 8 && bits <= 64;
        if (type->isScalableTy() || !(is_integer || component->isFloatTy())) return std::nullopt;
        return Kind::value;
    }
    const unsigned space = type->getPointerAddressSpace();
    if (argument.hasByValAttr()) return space == private_space ? std::optional(Kind::value) : std::nullopt;
    if (space == global_space) return Kind::global_pointer;
    if (space == constant_space) return Kind::constant_pointer;
    if (space == local_space) return Kind::local_pointer;
    return std::nullopt;
}

isa::Parameter parameter_for(const llvm::Argument& argument) {
    std::string name = argument_info(argument, "kernel_arg_name").str();
    if (name.empty()) name = argument.getName().str();
    if (name.empty()) name = fmt::format("arg{}", argument.getArgNo());
    const std::optional<Kind> kind = kind_of(argument);
    if (!kind) {
        const char* reason =
            argument.getType()->isTargetExtTy() ? "images and samplers are not supported" : "its type is not supported";
        throw InputError(position_of(*argument.getParent()), fmt::format("parameter '{}': {}", name, reason));
    }
    return {.name = std::move(name), .kind = *kind, .type = type_of(argument, *kind)};
}

std::optional<isa::Extent> required_local_size_of(const llvm::Function& kernel) {
    const llvm::MDNode* sizes = kernel.getMetadata("reqd_work_group_size");
    if (sizes == nullptr) return std::nullopt;
    isa::Extent extent{};
    std::uint64_t items = 1;
    for (unsigned i = 0; i < extent.size() && i < sizes->getNumOperands(); ++i) {
        const auto* size = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(sizes->getOperand(i));
        if (size != nullptr) extent[i] = static_cast<std::uint32_t>(size->getLimitedValue(UINT32_MAX));
    }
    for (const std::uint32_t size : extent) items *= std::min(size, isa::max_group_size + 1);
    if (items == 0 || items > isa::max_group_size) {
        throw InputError(position_of(kernel),
                         fmt::format("the required work-group size is {} x {} x {}, but a group has 1 to {} work-items",
                                     extent[0], extent[1], extent[2], isa::max_group_size));
    }
    return extent;
}

}  // namespace

isa::Kernel signature_of(const llvm::Function& kernel, bool passes_over_samplers) {
    if (!kernel.getReturnType()->isVoidTy()) throw InputError(position_of(kernel), "a kernel must return void");
    isa::Kernel result{.name = kernel.getName().str(), .required_local_size = required_local_size_of(kernel)};
    for (const llvm::Argument& argument : kernel.args()) {
        result.parameters.push_back(passes_over_samplers && is_sampler(argument)
                                        ? isa::Parameter{.name = argument_text(argument, "kernel_arg_name")}
                                        : parameter_for(argument));
    }
    return result;
}

std::string argument_text(const llvm::Argument& argument, std::string_view kind) {
    return argument_info(argument, kind).str();
}

bool is_sampler(const llvm::Argument& argument) {
    return argument_info(argument, "kernel_arg_base_type") == "sampler_t";
}

ScalarType integer_type(std::uint32_t bytes, bool is_signed) {
    if (bytes == 1) return is_signed ? ScalarType::i8 : ScalarType::u8;
    if (bytes == 2) return is_signed ? ScalarType::i16 : ScalarType::u16;
    if (bytes == 8) return is_signed ? ScalarType::i64 : ScalarType::u64;
    return is_signed ? ScalarType::i32 : ScalarType::u32;
}

DataType array_of(DataType element, std::uint32_t count) {
    DataType array{.kind = DataType::Kind::array,
                   .name = fmt::format("{}[{}]", element.name, count),
                   .size = element.size * count,
                   .count = count};
    array.members.push_back(std::move(element));
    return array;
}

}  // namespace qpulab::frontend
