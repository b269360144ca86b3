#include "compiler/middle/lane_costs.h"

#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <cmath>

#include "compiler/frontend/frontend.h"
#include "compiler/loop_estimate.h"
#include "compiler/middle/components.h"
#include "compiler/middle/spread_vectors.h"
#include "compiler/middle/target_costs.h"
#include "compiler/middle/work_items.h"
#include "isa/instruction.h"

namespace qpulab::middle {
namespace {

using isa::Tiling;

constexpr double qpu_count = isa::qpu_count;
constexpr double clocks_per_operation = 4;
// Rough clocks of the units that QPUs share, for neighbouring addresses and for 16 that lie apart.
constexpr double store_of_row = 36;
constexpr double store_of_column = 164;
constexpr double load_of_row = 8;
constexpr double load_of_column = 40;

/// How much a value changes from one work-item to the next along a dimension, if that is a constant.
class Strides {
public:
    explicit Strides(std::uint32_t dimension) : dimension_(dimension) {}

    std::optional<std::int64_t> of(const llvm::Value* value) {
        const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
        if (instruction == nullptr) return 0;
        // A phi that is met again on its own cycle adds nothing.
        if (const auto [known, is_new] = strides_.try_emplace(value, 0); !is_new) return known->second;
        const std::optional<std::int64_t> stride = of_result(*instruction);
        return strides_[value] = stride && std::abs(*stride) <= INT16_MAX ? stride : std::nullopt;
    }

private:
    std::optional<std::int64_t> of_result(const llvm::Instruction& instruction) {
        if (const auto dimension = dimension_of_id(instruction)) return *dimension == dimension_ ? 1 : 0;
        std::int64_t sum = 0;
        std::int64_t largest = 0;
        for (const llvm::Value* operand : instruction.operand_values()) {
            const std::optional<std::int64_t> stride = of(operand);
            if (!stride) return std::nullopt;
            sum += std::abs(*stride);
            largest = std::max(largest, std::abs(*stride));
        }
        if (largest == 0) return 0;
        if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) return of_address(*address);
        const unsigned opcode = instruction.getOpcode();
        if (opcode == llvm::Instruction::Load) return std::nullopt;
        if (opcode == llvm::Instruction::Add || opcode == llvm::Instruction::Sub) return sum;
        // Clamps, masks and divisions mostly leave neighbours near each other.
        if (opcode != llvm::Instruction::Mul && opcode != llvm::Instruction::Shl) return largest;
        const auto* factor = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
        if (factor == nullptr) return std::nullopt;
        return opcode == llvm::Instruction::Shl
                   ? sum << factor->getLimitedValue(32)
                   : sum * static_cast<std::int64_t>(factor->getValue().abs().getLimitedValue(INT32_MAX));
    }

    std::optional<std::int64_t> of_address(const llvm::GetElementPtrInst& address) {
        llvm::MapVector<llvm::Value*, llvm::APInt> indices;
        llvm::APInt offset(32, 0);
        if (!address.collectOffset(address.getDataLayout(), 32, indices, offset)) return std::nullopt;
        std::int64_t stride = of(address.getPointerOperand()).value_or(0);
        for (const auto& [index, scale] : indices) stride += of(index).value_or(0) * scale.getSExtValue();
        return stride;
    }

    std::uint32_t dimension_;
    llvm::DenseMap<const llvm::Value*, std::optional<std::int64_t>> strides_;
};

/// What one tile takes.
struct TileCost {
    double operations = 0;
    double shared_clocks = 0;
};

const llvm::Type* type_worked_on(const llvm::Instruction& instruction) {
    const bool is_of_operand = llvm::isa<llvm::StoreInst, llvm::ExtractElementInst>(instruction);
    return is_of_operand ? instruction.getOperand(0)->getType() : instruction.getType();
}

unsigned component_count(const llvm::Instruction& instruction) { return components_in(type_worked_on(instruction)); }

/// The pointer of a load or store in memory that work-items share.
const llvm::Value* shared_address_of(const llvm::Instruction& instruction) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    return pointer != nullptr && pointer->getType()->getPointerAddressSpace() != frontend::private_space ? pointer
                                                                                                         : nullptr;
}

TileCost cost_with_work_items_in_lanes(const llvm::Instruction& instruction, Strides& strides) {
    if (only_moves_components(instruction) || llvm::isa<llvm::PHINode>(instruction)) return {};
    const llvm::Value* address = shared_address_of(instruction);
    if (address == nullptr) return {1.0 * operations_per_component(instruction) * component_count(instruction)};

    const std::int64_t bytes =
        std::max(32U, type_worked_on(instruction)->getScalarSizeInBits() * component_count(instruction)) / 8;
    const double words = static_cast<double>(bytes) / 4;
    const std::optional<std::int64_t> stride = strides.of(address);
    const bool is_near = stride && *stride <= 4;
    if (llvm::isa<llvm::LoadInst>(instruction)) {
        const double apart = stride ? std::min(1.0, static_cast<double>(*stride) / 64) : 1;
        return {3 * words, words * (is_near ? load_of_row : std::lerp(load_of_row, load_of_column, apart))};
    }
    return {6 + 2 * words, is_near ? store_of_row : store_of_column * std::ceil(words / 4)};
}

TileCost cost_with_components_in_lanes(const llvm::Instruction& instruction) {
    constexpr double moving_a_component = 4;
    if (llvm::isa<llvm::PHINode>(instruction)) return {};
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
        llvm::SmallDenseSet<int> distances;
        for (const auto& [lane, index] : llvm::enumerate(shuffle->getShuffleMask())) {
            if (index >= 0) distances.insert(index - static_cast<int>(lane));
        }
        return {shuffle->isZeroEltSplat() ? 0 : moving_a_component * distances.size()};
    }
    if (only_moves_components(instruction)) return {moving_a_component};
    if (shared_address_of(instruction) != nullptr)
        return llvm::isa<llvm::LoadInst>(instruction) ? TileCost{3, load_of_row} : TileCost{8, store_of_row};
    const bool stays_whole = type_worked_on(instruction)->isVectorTy() && !can_spread(instruction);
    return {stays_whole ? 2 * moving_a_component * component_count(instruction)
                        : operations_per_component(instruction)};
}

/// At any one point, of the vectors that a block uses or makes.
unsigned most_components_live(const llvm::BasicBlock& block) {
    llvm::SmallPtrSet<const llvm::Value*, 16> live;
    unsigned count = 0;
    const auto add = [&](const llvm::Value* value) {
        const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
        if (vector != nullptr && !llvm::isa<llvm::Constant>(value) && live.insert(value).second)
            count += vector->getNumElements();
    };
    for (const llvm::Instruction& instruction : block) {
        const auto is_later = [&](const llvm::User* user) {
            return llvm::isa<llvm::PHINode>(user) || llvm::cast<llvm::Instruction>(user)->getParent() != &block;
        };
        if (llvm::any_of(instruction.users(), is_later)) add(&instruction);
        if (llvm::isa<llvm::PHINode>(instruction)) continue;
        for (const llvm::Value* operand : instruction.operand_values()) {
            const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
            if (source == nullptr || source->getParent() != &block) add(operand);
        }
    }
    unsigned most = count;
    for (const llvm::Instruction& instruction :
         llvm::reverse(llvm::make_range(block.getFirstNonPHIIt(), block.end()))) {
        if (live.erase(&instruction))
            count -= llvm::cast<llvm::FixedVectorType>(instruction.getType())->getNumElements();
        for (const llvm::Value* operand : instruction.operand_values()) add(operand);
        most = std::max(most, count);
    }
    return most;
}

class Estimates {
public:
    explicit Estimates(llvm::Function& kernel) : kernel_(kernel), dominators_(kernel), loops_(dominators_) {
        for (const llvm::BasicBlock& block : kernel) {
            for (const llvm::Instruction& instruction : block) {
                has_wide_vectors_ |= component_count(instruction) >= 4;
                uses_y_ |= dimension_of_id(instruction) == 1;
            }
        }
    }

    [[nodiscard]] bool has_wide_vectors() const { return has_wide_vectors_; }
    [[nodiscard]] bool uses_y() const { return uses_y_; }

    /// For the largest range that the guard admits, or a long one if it sets no limit.
    [[nodiscard]] double clocks(Tiling tiling, const isa::RangeGuard& range) const {
        constexpr std::uint32_t long_range = 1U << 15;
        const isa::Extent size = range.most.value_or(isa::Extent{long_range, range.least[1], range.least[2]});
        double tiles = 1;
        for (std::uint32_t d = 0; d < size.size(); ++d) {
            // The limits are coarse, and say too little of a short y to count on.
            const double filled = d == 0 || range.least[d] >= isa::lane_count ? isa::lane_count : size[d] / 2.0 + 0.5;
            tiles *= fills_lanes(tiling, d) ? std::ceil(size[d] / std::min<double>(filled, isa::lane_count)) : size[d];
        }
        const TileCost cost = of_tile(tiling);
        const double computing = std::ceil(tiles / qpu_count) * cost.operations * clocks_per_operation;
        const double waiting = tiles * cost.shared_clocks;
        return std::max(computing, waiting) + std::min(computing, waiting) / 4;  // They mostly overlap.
    }

private:
    [[nodiscard]] TileCost of_tile(Tiling tiling) const {
        constexpr double upkeep = 8;
        Strides strides(tiling == Tiling::columns ? 1 : 0);
        TileCost total{upkeep};
        double size = 0;
        unsigned words_live = 0;
        for (const llvm::BasicBlock& block : kernel_) {
            const double passes = std::pow(compiler::passes_of_a_loop, std::min(loops_.getLoopDepth(&block), 4U));
            for (const llvm::Instruction& instruction : block) {
                const TileCost cost = tiling == Tiling::items ? cost_with_components_in_lanes(instruction)
                                                              : cost_with_work_items_in_lanes(instruction, strides);
                total.operations += passes * cost.operations;
                total.shared_clocks += passes * cost.shared_clocks;
                size += cost.operations;
            }
            if (tiling != Tiling::items) words_live = std::max(words_live, most_components_live(block));
        }
        // Code that overflows the instruction cache, or the registers, runs at a fraction of the speed.
        constexpr double operations_in_cache = 700;
        constexpr unsigned registers_to_spare = 56;
        if (size > operations_in_cache) total.operations *= 3;
        if (words_live > registers_to_spare) total.operations *= 5;
        return total;
    }

    llvm::Function& kernel_;
    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    bool has_wide_vectors_ = false;
    bool uses_y_ = false;
};

std::string_view what_lanes_hold(Tiling tiling) {
    if (tiling == Tiling::items) return "the components of one work-item's vectors";
    return tiling == Tiling::rows ? "work-items along x" : "work-items along y";
}

}  // namespace

std::vector<Mapping> cheapest_mappings(llvm::Function& kernel, const isa::Guard& guard, const MappingFreedom& freedom,
                                       const std::function<void(const std::string&)>& remark) {
    const Estimates estimates(kernel);
    std::vector<Tiling> others;
    if (estimates.uses_y()) others.push_back(Tiling::columns);
    if (estimates.has_wide_vectors() && freedom.may_spread) others.push_back(Tiling::items);
    if (others.empty()) return {{guard, Tiling::rows}};

    const auto cheapest_for = [&](const isa::RangeGuard& range, std::string_view which) {
        constexpr double worth_a_change = 0.85;
        const double of_rows = estimates.clocks(Tiling::rows, range);
        std::pair best(worth_a_change * of_rows, Tiling::rows);
        for (const Tiling tiling : others) best = std::min(best, {estimates.clocks(tiling, range), tiling});
        std::string message = fmt::format("{}the lanes hold {}", which, what_lanes_hold(best.second));
        if (best.second != Tiling::rows)
            message += fmt::format(", in an estimated {:.0f}% of the time along x", 100 * best.first / of_rows);
        remark(message);
        return best.second;
    };
    const Mapping general{guard, cheapest_for(guard.range, "")};
    std::vector<Mapping> mappings;
    // The variant for overlapping buffers is the last resort, and not worth the time to compile more.
    if (freedom.may_narrow && guard.distinct_buffers && guard.range == isa::RangeGuard{}) {
        const auto consider = [&](const isa::RangeGuard& range, std::string_view which) {
            Mapping narrower{guard, cheapest_for(range, which)};
            narrower.guard.range = range;
            if (narrower.tiling != general.tiling) mappings.push_back(narrower);
        };
        if (estimates.has_wide_vectors())
            consider({.most = isa::Extent{isa::qpu_count, 1, 1}}, "for up to 12 work-items, ");
        if (estimates.uses_y()) consider({.least = {1, isa::lane_count, 1}}, "for 16 or more rows, ");
    }
    mappings.push_back(general);
    return mappings;
}

}  // namespace qpulab::middle
