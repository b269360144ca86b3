#include "compiler/select/lane_patterns.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/middle/primitives.h"
#include "compiler/mir/fold.h"
#include "isa/setup_words.h"

namespace qpulab::select {
namespace {

using isa::vpm_row_bytes;

std::optional<std::uint32_t> operate(const llvm::Instruction& instruction, std::uint32_t a, std::uint32_t b) {
    using mir::Opcode;
    const auto as = [&](Opcode opcode) {
        return mir::fold({.opcode = opcode, .operands = {mir::Operand::constant(a), mir::Operand::constant(b)}})
            .value()
            .number;
    };
    if (middle::called_primitive(instruction) == middle::Primitive::mul24) return as(Opcode::mul24);
    switch (instruction.getOpcode()) {
        case llvm::Instruction::Add:
            return a + b;
        case llvm::Instruction::Sub:
            return a - b;
        case llvm::Instruction::Mul:
            return a * b;
        case llvm::Instruction::And:
            return a & b;
        case llvm::Instruction::Or:
            return a | b;
        case llvm::Instruction::Xor:
            return a ^ b;
        case llvm::Instruction::Shl:
            return as(Opcode::shl);
        case llvm::Instruction::LShr:
            return as(Opcode::shr);
        case llvm::Instruction::AShr:
            return as(Opcode::asr);
        default:
            return std::nullopt;
    }
}

/// a + factor * b.
std::optional<LanePattern> combine(std::optional<LanePattern> a, const std::optional<LanePattern>& b,
                                   std::uint32_t factor) {
    if (!a || !b) return std::nullopt;
    for (std::uint32_t lane = 0; lane < isa::lane_count; ++lane) a->offsets[lane] += factor * b->offsets[lane];
    if (factor % vpm_row_bytes != 0) {
        a->phase =
            a->phase && b->phase ? std::optional((*a->phase + factor * *b->phase) % vpm_row_bytes) : std::nullopt;
    }
    return a;
}

}  // namespace

LanePatterns::LanePatterns(const Divergence& divergence, const MemoryLayout& layout,
                           const std::optional<isa::Extent>& local_size)
    : divergence_(divergence), layout_(layout), items_(local_size ? isa::volume(*local_size) : isa::max_group_size) {}

std::optional<LanePattern> LanePatterns::of(const llvm::Value* value) {
    if (const auto known = patterns_.find(value); known != patterns_.end()) return known->second;
    const std::optional<Table> table = evaluate(value);
    std::optional<LanePattern> pattern = table ? pattern_in(*table) : derive(value);
    if (const Shape shape = divergence_.shape_of(value); !pattern && shape.has_known_stride()) {
        pattern.emplace();
        for (std::uint32_t lane = 0; lane < live_lanes(); ++lane) pattern->offsets[lane] = lane * shape.stride;
    }
    found_.push_back(value);
    return patterns_[value] = pattern;
}

std::optional<LanePatterns::Table> LanePatterns::evaluate(const llvm::Value* value) {
    if (!value->getType()->isIntegerTy(32)) return std::nullopt;
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value)) return Table(items_, constant->getZExtValue());
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr) return std::nullopt;
    if (const auto known = tables_.find(value); known != tables_.end()) return known->second;
    std::optional<Table> table = evaluate_operation(*instruction);
    return tables_[value] = std::move(table);
}

std::optional<LanePatterns::Table> LanePatterns::evaluate_operation(const llvm::Instruction& instruction) {
    Table table(items_);
    const bool is_lane = middle::called_primitive(instruction) == middle::Primitive::lane;
    if (is_lane || middle::called_uniform(instruction) == isa::Uniform{isa::UniformKind::team_member}) {
        for (std::uint32_t item = 0; item < items_; ++item)
            table[item] = is_lane ? item % isa::lane_count : item / isa::lane_count;
        return table;
    }
    if (llvm::isa<llvm::FreezeInst>(instruction)) return evaluate(instruction.getOperand(0));
    if (!operate(instruction, 0, 0)) return std::nullopt;
    const std::optional<Table> a = evaluate(instruction.getOperand(0));
    const std::optional<Table> b = a ? evaluate(instruction.getOperand(1)) : std::nullopt;
    if (!a || !b) return std::nullopt;
    for (std::uint32_t item = 0; item < items_; ++item)
        table[item] = operate(instruction, (*a)[item], (*b)[item]).value_or(0);
    return table;
}

std::optional<LanePattern> LanePatterns::pattern_in(const Table& table) const {
    LanePattern pattern{.phase = table[0] % vpm_row_bytes};
    for (std::uint32_t item = 0; item < items_; ++item) {
        const std::uint32_t lane = item % isa::lane_count;
        const std::uint32_t offset = table[item] - table[item - lane];
        if (item == lane) pattern.offsets[lane] = offset;
        if (pattern.offsets[lane] != offset) return std::nullopt;
        if (lane == 0 && table[item] % vpm_row_bytes != pattern.phase) pattern.phase.reset();
    }
    return pattern;
}

std::optional<LanePattern> LanePatterns::derive(const llvm::Value* value) {
    using namespace llvm::PatternMatch;
    const LanePattern nothing{.phase = 0};
    // The host starts a team's local memory, and each of its arguments, on a row.
    if (llvm::isa<llvm::Argument>(value)) return nothing;
    if (const auto home = layout_.home_of(value)) return LanePattern{.phase = home->offset % vpm_row_bytes};
    if (divergence_.shape_of(value) == Shape::varying()) return std::nullopt;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) return derive_phi(*phi);

    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    const auto operand = [&](unsigned index) { return of(instruction->getOperand(index)); };
    const llvm::APInt* constant = nullptr;
    if (instruction == nullptr) return std::nullopt;
    if (llvm::isa<llvm::GetElementPtrInst>(value) || match(value, m_AddLike(m_Value(), m_Value())))
        return combine(operand(0), operand(1), 1);
    if (match(value, m_Sub(m_Value(), m_Value()))) return combine(operand(0), operand(1), -1);
    if (match(value, m_Mul(m_Value(), m_APInt(constant))))
        return combine(nothing, operand(0), constant->getZExtValue());
    if (match(value, m_Shl(m_Value(), m_APInt(constant))))
        return combine(nothing, operand(0), 1U << constant->getZExtValue() % 32);
    return std::nullopt;
}

// Guesses that the first input speaks for all, and then checks the others on that assumption.
std::optional<LanePattern> LanePatterns::derive_phi(const llvm::PHINode& phi) {
    const std::size_t found_before = found_.size();
    const auto assume = [&](const std::optional<LanePattern>& pattern) {
        for (; found_.size() > found_before; found_.pop_back()) patterns_.erase(found_.back());
        patterns_[&phi] = pattern;
        found_.push_back(&phi);
    };
    std::optional<LanePattern> guess;
    for (const llvm::Value* input : phi.incoming_values()) {
        if (guess || --guesses_left_ < 0) break;
        assume(std::nullopt);
        guess = of(input);
    }
    for (int attempt = 0; attempt < 2 && guess; ++attempt, guess->phase.reset()) {
        assume(guess);
        if (llvm::all_of(phi.incoming_values(), [&](const llvm::Value* input) {
                const std::optional<LanePattern> other = of(input);
                return other && other->offsets == guess->offsets && (!guess->phase || other->phase == guess->phase);
            })) {
            return guess;
        }
    }
    assume(std::nullopt);
    return std::nullopt;
}

}  // namespace qpulab::select
