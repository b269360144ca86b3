#include "compiler/select/memory_layout.h"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <array>

#include "compiler/frontend/frontend.h"
#include "isa/setup_words.h"

namespace qpulab::select {
namespace {

using Space = MemoryLayout::Home::Space;

struct Region {
    std::string_view name;
    std::uint64_t limit = 0;
    std::uint64_t size = 0;
};

void write_bytes(std::vector<std::uint8_t>& bytes, std::uint32_t offset, std::uint64_t value, std::uint64_t size) {
    for (std::uint32_t byte = 0; byte < size; ++byte) bytes[offset + byte] = value >> 8 * byte;
}

}  // namespace

bool is_private(const llvm::Value* pointer) {
    // A struct that is passed by value has the same address space, but one copy serves all work-items.
    return pointer->getType()->getPointerAddressSpace() == frontend::private_space &&
           !llvm::isa<llvm::Argument>(llvm::getUnderlyingObject(pointer, 0));
}

MemoryLayout::MemoryLayout(const llvm::Function& kernel, mir::Function& function)
    : data_layout_(kernel.getDataLayout()) {
    std::array<Region, 3> regions{{{"__constant", 64U << 20}, {"__local", 1U << 20}, {"__private", 256U << 10}}};
    const auto region_of = [&](Space space) -> Region& { return regions[static_cast<std::size_t>(space)]; };
    const auto place = [&](const llvm::Value& object, Space space, std::uint64_t size, llvm::Align alignment) {
        Region& region = region_of(space);
        // In the VPM, an array that starts on a row is reached with fewer rotations.
        const bool may_start_row = space == Space::local_memory && size >= isa::vpm_row_bytes;
        const std::uint64_t offset =
            llvm::alignTo(region.size, std::max(alignment, llvm::Align(may_start_row ? isa::vpm_row_bytes : 4)));
        region.size = llvm::alignTo(offset + size, 4);
        if (region.size > region.limit) {
            frontend::fail_at(kernel.getEntryBlock().front(),
                              fmt::format("kernel '{}' needs more than the limit of {} bytes of {} memory",
                                          function.kernel.name, region.limit, region.name));
        }
        homes_[&object] = {space, static_cast<std::uint32_t>(offset)};
    };

    for (const llvm::GlobalVariable& global : kernel.getParent()->globals()) {
        place(global, global.getAddressSpace() == frontend::local_space ? Space::local_memory : Space::constants,
              data_layout_.getTypeAllocSize(global.getValueType()), global.getPointerAlignment(data_layout_));
    }
    for (const llvm::Instruction& instruction : kernel.getEntryBlock()) {
        if (const auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
            place(*array, Space::private_memory, *array->getAllocationSize(data_layout_), array->getAlign());
        }
    }

    function.array_bytes = region_of(Space::private_memory).size * isa::lane_count;
    function.variant.local_bytes = region_of(Space::local_memory).size;
    function.variant.constants.resize(region_of(Space::constants).size);
    for (const llvm::GlobalVariable& global : kernel.getParent()->globals()) {
        const Home home = homes_[&global];
        if (home.space == Space::constants &&
            !write_constant(*global.getInitializer(), home.offset, function.variant)) {
            throw InputError(
                frontend::position_of(kernel),
                fmt::format("the initialiser of '{}' may hold only numbers, and pointers to __constant variables",
                            global.getName().str()));
        }
    }
}

std::optional<MemoryLayout::Home> MemoryLayout::home_of(const llvm::Value* object) const {
    const auto found = homes_.find(object);
    return found == homes_.end() ? std::nullopt : std::optional(found->second);
}

bool MemoryLayout::write_constant(const llvm::Constant& constant, std::uint32_t offset, isa::Variant& variant) const {
    if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return true;
    llvm::Type* type = constant.getType();
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
        write_bytes(variant.constants, offset, integer->getZExtValue(), data_layout_.getTypeStoreSize(type));
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
        write_bytes(variant.constants, offset, real->getValueAPF().bitcastToAPInt().getZExtValue(),
                    data_layout_.getTypeStoreSize(type));
    } else if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
        llvm::copy(data->getRawDataValues(), variant.constants.begin() + offset);
    } else if (llvm::isa<llvm::ConstantAggregate>(constant)) {
        auto* fields = llvm::dyn_cast<llvm::StructType>(type);
        for (const llvm::Use& member : constant.operands()) {
            const unsigned index = member.getOperandNo();
            const std::uint64_t start = fields != nullptr
                                            ? data_layout_.getStructLayout(fields)->getElementOffset(index)
                                            : data_layout_.getTypeAllocSize(member->getType()) * index;
            if (!write_constant(*llvm::cast<llvm::Constant>(member), offset + start, variant)) return false;
        }
    } else {
        llvm::APInt into_object(32, 0);
        const auto home = type->isPointerTy()
                              ? home_of(constant.stripAndAccumulateConstantOffsets(data_layout_, into_object, true))
                              : std::nullopt;
        if (!home || home->space != Space::constants) return false;
        write_bytes(variant.constants, offset, home->offset + into_object.getZExtValue(), 4);
        variant.relocations.push_back(offset);
    }
    return true;
}

}  // namespace qpulab::select
