#include <fmt/core.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/signature.h"
#include "compiler/frontend/type_size.h"

namespace qpulab::frontend {
namespace {

using isa::DataType;
using isa::ScalarType;
namespace dwarf = llvm::dwarf;

std::uint32_t bytes_of(const llvm::DIType& type) { return static_cast<std::uint32_t>(type.getSizeInBits() / 8); }

std::string tagged_name(const llvm::DICompositeType& type) {
    std::string name = "struct";
    if (type.getTag() == dwarf::DW_TAG_union_type) name = "union";
    if (type.getTag() == dwarf::DW_TAG_enumeration_type) name = "enum";
    return type.getName().empty() ? name : name + " " + type.getName().str();
}

/// Does not look inside structs, which can point to themselves.
std::string name_of(const llvm::DIType* type) {
    if (type == nullptr) return "void";
    if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type)) {
        if (type->getTag() == dwarf::DW_TAG_array_type) return name_of(composite->getBaseType()) + "[]";
        return tagged_name(*composite);
    }
    const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type);
    if (derived == nullptr || !type->getName().empty()) return type->getName().str();
    return name_of(derived->getBaseType()) + (type->getTag() == dwarf::DW_TAG_pointer_type ? "*" : "");
}

DataType described(const llvm::DIType* type);

DataType basic_type(const llvm::DIBasicType& type) {
    DataType result{.name = type.getName().str(), .size = bytes_of(type)};
    if (type.getEncoding() == dwarf::DW_ATE_float && result.size <= 4) {
        result.scalar = result.size == 2 ? ScalarType::f16 : ScalarType::f32;
    } else {
        result.scalar = integer_type(result.size, type.getSignedness() == llvm::DIBasicType::Signedness::Signed);
    }
    return result;
}

std::uint32_t count_of(const llvm::DINode* dimension) {
    const auto* range = llvm::dyn_cast_or_null<llvm::DISubrange>(dimension);
    const auto* count = range == nullptr ? nullptr : llvm::dyn_cast_if_present<llvm::ConstantInt*>(range->getCount());
    return count == nullptr || count->isNegative() ? 0 : static_cast<std::uint32_t>(count->getZExtValue());
}

DataType vector_type(const llvm::DICompositeType& type) {
    const DataType component = described(type.getBaseType());
    const std::uint32_t count = type.getElements().empty() ? 1 : count_of(type.getElements()[0]);
    return {.kind = DataType::Kind::vector,
            .name = fmt::format("{}{}", component.name, count),
            .size = bytes_of(type),
            .scalar = component.scalar,
            .count = count};
}

DataType array_type(const llvm::DICompositeType& type) {
    DataType result = described(type.getBaseType());
    const std::string element_name = result.name;
    std::string dimensions;
    for (unsigned i = type.getElements().size(); i-- > 0;) {
        const std::uint32_t count = count_of(type.getElements()[i]);
        dimensions.insert(0, fmt::format("[{}]", count));
        result = array_of(std::move(result), count);
        result.name = element_name + dimensions;
    }
    return result;
}

DataType structure_type(const llvm::DICompositeType& type) {
    DataType result{.kind = DataType::Kind::structure, .name = tagged_name(type), .size = bytes_of(type)};
    for (const llvm::DINode* element : type.getElements()) {
        const auto* member = llvm::dyn_cast_or_null<llvm::DIDerivedType>(element);
        if (member == nullptr || member->getTag() != dwarf::DW_TAG_member) continue;
        DataType& field = result.members.emplace_back(described(member->getBaseType()));
        field.field = member->getName().str();
        field.offset = static_cast<std::uint32_t>(member->getOffsetInBits() / 8);
    }
    return result;
}

DataType composite_type(const llvm::DICompositeType& type) {
    // A struct that is only declared is bytes, as `void` is.
    if (type.isForwardDecl()) return {.name = tagged_name(type), .size = 1, .scalar = ScalarType::u8};
    if (type.getTag() == dwarf::DW_TAG_array_type) return type.isVector() ? vector_type(type) : array_type(type);
    if (type.getTag() != dwarf::DW_TAG_enumeration_type) return structure_type(type);
    const ScalarType scalar = type.getBaseType() == nullptr ? ScalarType::i32 : described(type.getBaseType()).scalar;
    return {.name = tagged_name(type), .size = bytes_of(type), .scalar = scalar};
}

DataType described(const llvm::DIType* type) {
    if (type == nullptr) return {.name = "void", .size = 1, .scalar = ScalarType::u8};
    if (const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type)) return basic_type(*basic);
    if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type)) return composite_type(*composite);
    const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type);
    if (derived == nullptr || type->getTag() == dwarf::DW_TAG_pointer_type) {
        return {.name = name_of(type), .size = 4, .scalar = ScalarType::u32};
    }
    DataType result = described(derived->getBaseType());
    if (type->getTag() == dwarf::DW_TAG_typedef) result.name = type->getName().str();
    return result;
}

/// What described() looks inside.
std::vector<const llvm::DIType*> parts_of(const llvm::DIType* type) {
    std::vector<const llvm::DIType*> parts;
    if (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
        if (type->getTag() != dwarf::DW_TAG_pointer_type) parts.push_back(derived->getBaseType());
    } else if (const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type)) {
        if (composite->getBaseType() != nullptr) parts.push_back(composite->getBaseType());
        for (const llvm::DINode* element : composite->getElements()) {
            const auto* member = llvm::dyn_cast_or_null<llvm::DIDerivedType>(element);
            if (member != nullptr) parts.push_back(member->getBaseType());
        }
    }
    return parts;
}

}  // namespace

DataType data_type_of(const llvm::DIType* type) {
    check_type_size(type, name_of(type), parts_of);
    return described(type);
}

}  // namespace qpulab::frontend
