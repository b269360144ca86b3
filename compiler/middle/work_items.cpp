#include "compiler/middle/work_items.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <array>
#include <string_view>

#include "compiler/frontend/frontend.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/primitives.h"
#include "isa/instruction.h"

namespace qpulab::middle {
namespace {

enum class Query : std::uint8_t {
    global_id,
    local_id,
    group_id,
    global_offset,
    global_size,
    local_size,
    group_count,
    work_dimensions,
};

constexpr std::array<std::string_view, 8> query_symbols{
    "_Z13get_global_idj",   "_Z12get_local_idj",   "_Z12get_group_idj",   "_Z17get_global_offsetj",
    "_Z15get_global_sizej", "_Z14get_local_sizej", "_Z14get_num_groupsj", "_Z12get_work_dimv",
};

constexpr std::uint32_t dimension_count = 3;
constexpr std::uint32_t items_per_qpu = isa::lane_count;

std::optional<Query> query_of(const llvm::Function* function) {
    if (function == nullptr || !function->isDeclaration()) return std::nullopt;
    const auto* found = std::ranges::find(query_symbols, std::string_view(function->getName()));
    if (found == query_symbols.end()) return std::nullopt;
    return static_cast<Query>(found - query_symbols.begin());
}

/// The answers for the current lane. Sizes that are known fold away as they are built.
class WorkItem {
public:
    WorkItem(llvm::CallInst& at, isa::Tiling tiling, const isa::Guard& guard)
        : builder_(at.getContext(), llvm::InstSimplifyFolder(at.getDataLayout())),
          tiling_(tiling),
          size_(guard.local_size),
          range_(guard.range) {
        builder_.SetInsertPoint(&at);
    }

    llvm::Value* answer(Query query, const llvm::CallInst& call) {
        if (query == Query::work_dimensions) return uniform(isa::UniformKind::work_dimensions, 0);
        llvm::Value* asked = call.getArgOperand(0);
        const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(asked);
        llvm::Value* result = builder_.getInt32(query >= Query::global_size ? 1 : 0);
        for (std::uint32_t dimension = 0; dimension < dimension_count; ++dimension) {
            if (constant != nullptr && !constant->equalsInt(dimension)) continue;
            llvm::Value* is_asked = builder_.CreateICmpEQ(asked, builder_.getInt32(dimension));
            result = builder_.CreateSelect(is_asked, along(query, dimension), result);
        }
        return result;
    }

private:
    llvm::Value* along(Query query, std::uint32_t dimension) {
        switch (query) {
            case Query::global_id:
                return global_id(dimension);
            case Query::local_id:
                return sum(local_id(dimension));
            case Query::group_id:
                return group_id(dimension);
            case Query::global_offset:
                return global_offset(dimension);
            case Query::global_size:
                return below(uniform(isa::UniformKind::global_size, dimension), range_.least[dimension],
                             most(dimension) + 1);
            case Query::local_size:
                return local_size(dimension);
            default:
                return below(uniform(isa::UniformKind::group_count, dimension), 1, most(dimension) + 1);
        }
    }

    /// A value in two terms, so that the part that differs between lanes can be added last.
    struct Terms {
        llvm::Value* shared;
        llvm::Value* own;
    };

    llvm::Value* sum(const Terms& terms) { return builder_.CreateAdd(terms.shared, terms.own); }
    llvm::Value* zero() { return builder_.getInt32(0); }
    llvm::Value* lane() { return make_call(builder_, Primitive::lane); }
    llvm::Value* first_of(llvm::Value* qpu) { return builder_.CreateMul(qpu, builder_.getInt32(items_per_qpu)); }

    llvm::CallInst* uniform(isa::UniformKind kind, std::uint32_t dimension) {
        return make_uniform(builder_, {.kind = kind, .index = dimension});
    }

    /// The largest global size.
    [[nodiscard]] std::uint32_t most(std::uint32_t dimension) const {
        return range_.most ? (*range_.most)[dimension] : INT32_MAX;
    }

    /// The call, stated to give from `least` to less than `limit`.
    llvm::Value* below(llvm::CallInst* call, std::uint32_t least, std::uint32_t limit) {
        if (least + 1 >= limit) return builder_.getInt32(least);
        call->addRangeRetAttr({llvm::APInt(32, least), llvm::APInt(32, limit)});
        return call;
    }

    llvm::Value* global_offset(std::uint32_t dimension) {
        if (range_.most) return zero();
        return uniform(isa::UniformKind::global_offset, dimension);
    }

    llvm::Value* tile(std::uint32_t dimension) {
        std::uint32_t items = fills_lanes(tiling_, dimension) ? items_per_qpu : 1;
        if (tiling_ == isa::Tiling::groups && size_) items = (*size_)[dimension];
        return below(make_call(builder_, Primitive::tile, {builder_.getInt32(dimension)}), 0,
                     llvm::divideCeil(most(dimension), items));
    }

    llvm::Value* local_size(std::uint32_t dimension) {
        if (most(dimension) == 1) return builder_.getInt32(1);
        if (size_) return builder_.getInt32((*size_)[dimension]);
        return uniform(isa::UniformKind::local_size, dimension);
    }

    /// The work-items in one step along a dimension of the group; 0 if that is not known.
    [[nodiscard]] std::uint32_t stride(std::uint32_t dimension) const {
        if (!size_) return 0;
        std::uint32_t items = 1;
        for (std::uint32_t lower = 0; lower < dimension; ++lower) items *= (*size_)[lower];
        return items;
    }

    /// Whether the work-items of a QPU all have the same ids along this dimension and those above.
    [[nodiscard]] bool is_shared_from(std::uint32_t dimension) const {
        return size_ && stride(dimension) % items_per_qpu == 0;
    }

    llvm::Value* qpus_per_step(std::uint32_t dimension) { return builder_.getInt32(stride(dimension) / items_per_qpu); }

    /// The global id less the offset, unless tiles are groups.
    Terms row_position(std::uint32_t dimension) {
        return fills_lanes(tiling_, dimension) ? Terms{first_of(tile(dimension)), lane()}
                                               : Terms{tile(dimension), zero()};
    }

    [[nodiscard]] bool is_row_of_whole_tiles(std::uint32_t dimension) const {
        return tiling_ == isa::Tiling::rows && dimension == 0 && is_shared_from(1);
    }

    Terms local_id_in_row(std::uint32_t dimension) {
        if (is_row_of_whole_tiles(dimension)) return {first_of(builder_.CreateURem(tile(0), qpus_per_step(1))), lane()};
        return {zero(), builder_.CreateURem(sum(row_position(dimension)), local_size(dimension))};
    }

    Terms local_id_in_group(std::uint32_t dimension) {
        if (size_ && (*size_)[dimension] == 1) return {zero(), zero()};
        const bool is_one_qpu = size_ && stride(dimension_count) <= items_per_qpu;
        llvm::Value* member = is_one_qpu ? zero() : uniform(isa::UniformKind::team_member, 0);
        // Along the last dimension that has a size, only lanes past the end of the group would wrap round.
        const bool is_last =
            size_ ? stride(dimension + 1) == stride(dimension_count) : dimension == dimension_count - 1;
        const auto wrapped = [&](llvm::Value* steps, llvm::Value* period) {
            return is_last ? steps : builder_.CreateURem(steps, period);
        };
        if (is_shared_from(dimension)) {
            return {wrapped(builder_.CreateUDiv(member, qpus_per_step(dimension)), local_size(dimension)), zero()};
        }
        if (stride(dimension) == 1 && (is_last || is_shared_from(dimension + 1))) {
            return {first_of(wrapped(member, qpus_per_step(dimension + 1))), lane()};
        }
        llvm::Value* steps = sum({first_of(member), lane()});
        for (std::uint32_t lower = 0; lower < dimension; ++lower) steps = builder_.CreateUDiv(steps, local_size(lower));
        return {zero(), wrapped(steps, local_size(dimension))};
    }

    Terms local_id(std::uint32_t dimension) {
        return tiling_ != isa::Tiling::groups ? local_id_in_row(dimension) : local_id_in_group(dimension);
    }

    llvm::Value* group_id(std::uint32_t dimension) {
        if (tiling_ == isa::Tiling::groups) return tile(dimension);
        if (is_row_of_whole_tiles(dimension)) return builder_.CreateUDiv(tile(0), qpus_per_step(1));
        return builder_.CreateUDiv(sum(row_position(dimension)), local_size(dimension));
    }

    llvm::Value* global_id(std::uint32_t dimension) {
        llvm::Value* start = global_offset(dimension);
        if (tiling_ == isa::Tiling::groups) {
            start = builder_.CreateAdd(start, builder_.CreateMul(tile(dimension), local_size(dimension)));
        }
        const Terms rest = tiling_ != isa::Tiling::groups ? row_position(dimension) : local_id_in_group(dimension);
        return sum({builder_.CreateAdd(start, rest.shared), rest.own});
    }

    llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
    isa::Tiling tiling_;
    std::optional<isa::Extent> size_;
    isa::RangeGuard range_;
};

bool needs_group(const llvm::Instruction& instruction) {
    return called_primitive(instruction) == Primitive::barrier ||
           llvm::any_of(instruction.operand_values(), [](const llvm::Value* operand) {
               const llvm::Type* type = operand->getType()->getScalarType();
               return type->isPointerTy() && type->getPointerAddressSpace() == frontend::local_space;
           });
}

}  // namespace

bool adopt_work_item_function(llvm::Function& function) {
    const std::optional<Query> query = query_of(&function);
    if (!query) return false;
    llvm::Type* word = llvm::Type::getInt32Ty(function.getContext());
    const std::vector<llvm::Type*> operands(query == Query::work_dimensions ? 0 : 1, word);
    if (function.getFunctionType() != llvm::FunctionType::get(word, operands, false)) return false;

    function.setAttributes({});
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
    function.setSpeculatable();
    function.addRetAttr(llvm::Attribute::NoUndef);
    if (query == Query::local_id || query == Query::local_size) {
        const llvm::APInt least(32, query == Query::local_size ? 1 : 0);
        function.addRetAttr(llvm::Attribute::get(function.getContext(), llvm::Attribute::Range,
                                                 llvm::ConstantRange(least, least + isa::max_group_size)));
    }
    return true;
}

bool works_as_group(const llvm::Function& kernel) { return llvm::any_of(llvm::instructions(kernel), needs_group); }

std::optional<std::uint32_t> dimension_of_id(const llvm::Value& value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
    const std::optional<Query> query = call == nullptr ? std::nullopt : query_of(call->getCalledFunction());
    if (query != Query::global_id && query != Query::local_id) return std::nullopt;
    const auto* dimension = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    return dimension == nullptr ? 0 : dimension->getZExtValue();
}

void lower_work_items(llvm::Function& kernel, isa::Tiling tiling, const isa::Guard& guard) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const std::optional<Query> query = call == nullptr ? std::nullopt : query_of(call->getCalledFunction());
        if (!query) continue;
        call->replaceAllUsesWith(WorkItem(*call, tiling, guard).answer(*query, *call));
        call->eraseFromParent();
    }
}

}  // namespace qpulab::middle
