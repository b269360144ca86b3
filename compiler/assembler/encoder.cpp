// A search: each small immediate that suits the statement is tried with each way of sharing out the ALUs, in order
// of preference. If none fits, the first attempt says why.

#include "compiler/assembler/encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "support/spelling.h"

namespace qpulab::assembler {
namespace {

using isa::AddOp;
using Kind = Operation::Kind;

/// A statement's operations, by what they need.
struct Parts {
    std::vector<const Operation*> computing;
    bool first_prefers_mul = false;
    std::vector<Operand> reads;
    const Operation* signal = nullptr;
    const Operation* branch = nullptr;
};

Parts sort_parts(const Statement& statement) {
    Parts parts;
    bool skipped = false;
    for (const Operation& operation : statement.operations) {
        if (operation.kind == Kind::skip) {
            skipped = true;
        } else if (operation.kind == Kind::branch) {
            if (statement.operations.size() > 1)
                throw LineError(operation.column, "a branch takes a whole instruction");
            parts.branch = &operation;
        } else if (operation.kind == Kind::signal) {
            if (parts.signal != nullptr) throw LineError(operation.column, "an instruction can have only one signal");
            parts.signal = &operation;
        } else if (operation.kind == Kind::read) {
            const Operand& source = parts.reads.emplace_back(operation.sources.front());
            const auto* reg = source.as<Register>();
            if (reg != nullptr && (reg->accumulator || reg->rotation != 0 || reg->suffixes.packing)) {
                throw LineError(source.column, "'read' takes a plain register of file A or B, or a small immediate");
            }
        } else {
            if (parts.computing.size() == 2) throw LineError(operation.column, "both ALUs are already in use");
            if (parts.computing.empty()) {
                parts.first_prefers_mul = operation.prefers_mul || (skipped && operation.kind != Kind::alu);
            }
            parts.computing.push_back(&operation);
        }
    }
    return parts;
}

/// The code for the rotation that a register asks for, if it asks for one.
std::optional<std::uint8_t> rotation_of(const Register& reg, bool is_destination) {
    if (reg.rotation == 0) return std::nullopt;
    return isa::rotation_code((is_destination ? 16 - reg.rotation : reg.rotation) & 15);
}

bool is_rotated(const Operand& source) {
    return source.as<Register>() != nullptr && source.as<Register>()->rotation != 0;
}

bool rotates(const Operation& operation) {
    return operation.destination.rotation != 0 || std::ranges::any_of(operation.sources, is_rotated);
}

/// Only r0 to r3 rotate across quads.
bool rotates_fully(const Register& reg) { return reg.accumulator && isa::waddr::is_accumulator(reg.address); }

bool moves_constant(const Operation& operation) {
    return operation.kind == Kind::move && operation.sources.front().is_number();
}

std::vector<Placement> placements(const Parts& parts) {
    const Operation* first = parts.computing.empty() ? nullptr : parts.computing.front();
    const Operation* second = parts.computing.size() < 2 ? nullptr : parts.computing.back();
    std::vector<Placement> found{{first, second}, {second, first}};
    if (parts.first_prefers_mul) std::swap(found[0], found[1]);
    std::erase_if(found, [](const Placement& placement) {
        return (placement.add != nullptr && !placement.add->add_op) ||
               (placement.mul != nullptr && !placement.mul->mul_op);
    });
    if (found.empty()) {
        throw LineError(second->column, fmt::format("both operations need the {} ALU", second->add_op ? "add" : "mul"));
    }
    std::erase_if(found,
                  [](const Placement& placement) { return placement.add != nullptr && rotates(*placement.add); });
    if (found.empty()) throw LineError(first->column, "only the mul ALU can rotate");
    return found;
}

/// The small immediates that suit everything seen so far, best first.
class SmallImmediates {
public:
    void add_read(const Operand& source) {
        if (source.as<Register>() == nullptr) add_constant(source, AddOp::nop);
    }

    void add_operation(const Operation& operation, bool on_mul) {
        if (const auto code = rotation_of(operation.destination, true)) add_rotation(*code, true, operation.column);
        if (moves_constant(operation)) return add_recipes(operation, on_mul);
        for (const Operand& source : operation.sources) {
            if (const auto* reg = source.as<Register>()) {
                if (const auto code = rotation_of(*reg, false)) add_rotation(*code, rotates_fully(*reg), source.column);
            } else {
                const bool is_second = !on_mul && &source != operation.sources.data();
                add_constant(source, is_second ? operation.add_op.value_or(AddOp::nop) : AddOp::nop);
            }
        }
    }

    /// Nothing at all is the one choice when no small immediate is needed.
    [[nodiscard]] std::vector<std::optional<std::uint8_t>> choices() const {
        if (preferred_.empty()) return {std::nullopt};
        std::vector<std::optional<std::uint8_t>> found;
        for (const std::uint8_t code : preferred_) {
            if (allowed_[code] && std::ranges::count(found, code) == 0) found.emplace_back(code);
        }
        return found;
    }

private:
    void narrow(const std::vector<std::uint8_t>& codes, std::uint32_t column) {
        std::bitset<64> suitable;
        for (const std::uint8_t code : codes) suitable.set(code);
        allowed_ &= suitable;
        if (allowed_.none()) {
            throw LineError(column, "an instruction has only one small immediate, for its constants and its rotation");
        }
        preferred_.insert(preferred_.end(), codes.begin(), codes.end());
    }

    void add_rotation(std::uint8_t code, bool fully, std::uint32_t column) {
        std::vector<std::uint8_t> codes{code};
        for (std::uint32_t lanes = 1; lanes < 16 && !fully && code != isa::rotate_by_r5; ++lanes) {
            if (lanes % 4 == code % 4U) codes.push_back(isa::rotation_code(lanes));
        }
        narrow(codes, column);
    }

    /// As the second operand of `op`, a constant may have equals: shifts use five bits, and add can become sub.
    void add_constant(const Operand& source, AddOp op) {
        if (!source.is_number()) source.fail_expected("a register or a small immediate");
        const bool is_integer = source.as<std::int64_t>() != nullptr;
        std::vector<std::uint32_t> values{source.word()};
        if (is_integer && op >= AddOp::shr && op <= AddOp::shl)
            values.push_back(isa::small_immediate_value(values[0] & 31));
        if (is_integer && (op == AddOp::add || op == AddOp::sub)) values.push_back(-values[0]);
        std::vector<std::uint8_t> codes;
        for (const std::uint32_t value : values) {
            const auto code = isa::small_immediate_code(value);
            if (code) codes.push_back(*code);
            if (code >= 16 && code < 32) codes.push_back(isa::rotation_code(*code - 16U));
        }
        if (codes.empty()) {
            throw LineError(source.column,
                            "this constant is not a small immediate, which is an integer from -16 to 15 "
                            "or a power of two from 1/256 to 128.0: load it into a register first");
        }
        narrow(codes, source.column);
    }

    void add_recipes(const Operation& move, bool on_mul) {
        const Operand& source = move.sources.front();
        if (source.word() == 0) return;
        std::vector<std::uint8_t> codes;
        for (const bool same_alu : {true, false}) {
            for (const Recipe& recipe : recipes_for(source.word())) {
                if ((recipe.on_mul() == on_mul) == same_alu && suits(recipe, move.destination))
                    codes.push_back(recipe.code);
            }
        }
        if (codes.empty()) {
            throw LineError(source.column, "this constant needs a load immediate, which takes a whole instruction");
        }
        narrow(codes, source.column);
    }

    std::bitset<64> allowed_ = ~std::uint64_t{0};
    std::vector<std::uint8_t> preferred_;
};

void warn_of_rotation(const Operation& operation, std::uint8_t code, std::vector<Remark>& warnings) {
    const int lanes = code - isa::rotate_by_r5;
    const bool any_full = std::ranges::any_of(operation.sources, [](const Operand& source) {
        return source.as<Register>() != nullptr && rotates_fully(*source.as<Register>());
    });
    for (const Operand& source : operation.sources) {
        const auto* reg = source.as<Register>();
        if (reg == nullptr) continue;
        const bool moves = rotates_fully(*reg) || lanes == 0 || lanes % 4 != 0;
        if (reg->rotation == 0 && operation.destination.rotation == 0 && moves) {
            warnings.push_back({source.column, "the other source's rotation applies to this one too"});
        } else if (!any_full && lanes > 3 && lanes < 13) {
            warnings.push_back({source.column, "only r0 to r3 rotate across all lanes; this stays within each quad"});
        }
    }
}

/// vc4asm sets the write swap bit when a second `mov` displaces the first, even where that bit means nothing.
bool leaves_write_swap(const Parts& parts, Placement placement) {
    if (parts.computing.size() != 2 || parts.first_prefers_mul || placement.mul != parts.computing.front())
        return false;
    const auto is_free_move = [](const Operation* operation) {
        return operation->kind == Kind::move && operation->destination.in_a && operation->destination.in_b &&
               !rotates(*operation);
    };
    return std::ranges::all_of(parts.computing, is_free_move) && !moves_constant(*placement.mul);
}

/// Likewise it leaves the idle mul ALU's condition at `always` beside a move of a whole constant.
bool leaves_mul_condition(Placement placement) {
    if (placement.mul != nullptr || placement.add == nullptr || !moves_constant(*placement.add)) return false;
    const Suffixes& suffixes = placement.add->destination.suffixes;
    return placement.add->sources.front().word() == 0 || !(suffixes.set_flags || suffixes.packing);
}

Attempt attempt_alu(const Parts& parts, Placement placement, std::optional<std::uint8_t> code) {
    Attempt attempt = build_alu(placement, parts.reads, code);
    attempt.instruction.write_swap |= leaves_write_swap(parts, placement);
    if (leaves_mul_condition(placement)) attempt.instruction.mul.condition = isa::Condition::always;
    if (attempt.problem || placement.mul == nullptr || code < isa::rotate_by_r5) return attempt;
    const Operation& mul = *placement.mul;
    if (rotates(mul)) {
        warn_of_rotation(mul, *code, attempt.warnings);
    } else if (!moves_constant(mul)) {
        attempt.problem = Remark{mul.column, "the small immediate would rotate this result"};
    }
    return attempt;
}

Attempt fit_alu(const Parts& parts) {
    const std::vector<Placement> ways = placements(parts);
    SmallImmediates immediates;
    for (const Operation* operation : parts.computing) immediates.add_operation(*operation, operation == ways[0].mul);
    for (const Operand& read : parts.reads) immediates.add_read(read);

    std::optional<Remark> first_problem;
    for (const std::optional<std::uint8_t> code : immediates.choices()) {
        if (code && parts.signal != nullptr) {
            throw LineError(parts.signal->column, "a signal cannot share an instruction with a constant or a rotation");
        }
        for (const Placement& placement : ways) {
            Attempt attempt = attempt_alu(parts, placement, code);
            if (parts.signal != nullptr) attempt.instruction.signal = parts.signal->signal;
            if (!attempt.problem) return attempt;
            if (!first_problem) first_problem = attempt.problem;
        }
    }
    throw LineError(first_problem->column, first_problem->text);
}

bool must_load(const Operation* operation) {
    return operation->kind == Kind::load || (operation->kind == Kind::move && !moves_constant(*operation) &&
                                             operation->sources.front().as<Register>() == nullptr);
}

bool can_load(const Parts& parts) {
    return parts.signal == nullptr && parts.reads.empty() && !parts.computing.empty() &&
           std::ranges::all_of(parts.computing, [](const Operation* o) { return must_load(o) || moves_constant(*o); });
}

Attempt fit_load(const Parts& parts) {
    std::optional<Remark> first_problem;
    for (const Placement& placement : placements(parts)) {
        Attempt attempt = build_load(placement);
        if (!attempt.problem) return attempt;
        if (!first_problem) first_problem = attempt.problem;
    }
    throw LineError(first_problem->column, first_problem->text);
}

/// A `mov` of a constant on its own is a load immediate, unless an ALU can make the constant and the move sets the
/// flags or writes part of a register. Two of them share a load only if the ALUs cannot make both.
Attempt fit_constants(Parts parts) {
    const Operation& move = *parts.computing.front();
    const std::uint32_t value = move.sources.front().word();
    const Suffixes& suffixes = move.destination.suffixes;
    const bool same_value = parts.computing.back()->sources.front().word() == value;
    const bool has_recipe =
        std::ranges::any_of(recipes_for(value), [&](const Recipe& r) { return suits(r, move.destination); });
    if (!same_value) return fit_alu(parts);
    if (parts.computing.size() == 2 || (value != 0 && (suffixes.set_flags || suffixes.packing))) {
        try {
            return fit_alu(parts);
        } catch (const LineError&) {
            return fit_load(parts);
        }
    }
    if (value != 0 && !has_recipe) return fit_load(parts);
    Operation on_add = move;
    on_add.add_op = AddOp::nop;
    parts.computing = {&on_add};
    parts.first_prefers_mul = false;
    return fit_load(parts);
}

Attempt fit(const Parts& parts) {
    if (parts.branch != nullptr) return build_branch(*parts.branch);
    const auto load = std::ranges::find_if(parts.computing, must_load);
    if (load == parts.computing.end()) return can_load(parts) ? fit_constants(parts) : fit_alu(parts);
    if (!can_load(parts)) throw LineError((*load)->column, "a load immediate or a semaphore takes a whole instruction");
    return fit_load(parts);
}

std::uint64_t with_override(std::uint64_t word, const FieldOverride& change) {
    std::vector<std::string> known;
    for (const isa::Field& field : fields_of(isa::decode(word))) {
        known.emplace_back(field.name);
        if (field.name != change.name) continue;
        const auto bits = static_cast<std::uint64_t>(
            change.value.integer_in(0, static_cast<std::int64_t>(field.largest()), field.name));
        return (word & ~(field.largest() << field.lowest)) | bits << field.lowest;
    }
    throw LineError(change.value.column, unknown_name("field", change.name, known));
}

}  // namespace

Encoded encode_statement(const Statement& statement) {
    const Parts parts = sort_parts(statement);
    Attempt attempt = fit(parts);
    if (attempt.problem) throw LineError(attempt.problem->column, attempt.problem->text);
    Encoded encoded{.warnings = std::move(attempt.warnings)};
    for (const Operand& source : parts.branch != nullptr ? parts.branch->sources : std::vector<Operand>()) {
        const auto* label = source.as<Label>();
        if (label == nullptr) continue;
        if (parts.branch->relative) {
            encoded.target = *label;
        } else {
            attempt.instruction.immediate = static_cast<std::uint32_t>(label->offset);
            encoded.warnings.push_back(
                {source.column, "'bra' reaches a label only in code loaded at address 0; use 'brr'"});
        }
    }
    encoded.word = encode(attempt.instruction);
    for (const FieldOverride& change : statement.overrides) encoded.word = with_override(encoded.word, change);
    return encoded;
}

}  // namespace qpulab::assembler
