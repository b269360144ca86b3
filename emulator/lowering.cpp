// The two ALUs act at once, but steps run in turn. So the work here is to find an order in which neither ALU's write
// disturbs what the other reads, and to hold one result back in a scratch slot where there is no such order.

#include "emulator/lowering.h"

#include <optional>

#include "emulator/datapath.h"
#include "isa/operations.h"

namespace qpulab::emulator {
namespace {

using isa::File;
using isa::Instruction;
using isa::Mux;

/// One ALU's work.
struct Task {
    const Variants* operation = nullptr;
    Slot a = Slot::discard;
    Slot b = Slot::discard;
    Slot target = Slot::discard;
    Slot output = Slot::discard;  ///< Where the result can wait.
    isa::Condition condition = isa::Condition::always;
    bool sets_flags = false;
    Routine finish = nullptr;  ///< A pack or a replication, between the operation and its target.

    [[nodiscard]] bool is_conditional() const { return tests_flag(condition); }
    [[nodiscard]] bool has_effect() const { return target != Slot::discard || sets_flags || is_conditional(); }
    [[nodiscard]] bool reads(Slot slot) const { return slot != Slot::discard && (a == slot || b == slot); }
    [[nodiscard]] bool spoils_condition_of(const Task& other) const { return sets_flags && other.is_conditional(); }
    [[nodiscard]] bool can_precede(const Task& other) const {
        return !other.reads(target) && !spoils_condition_of(other);
    }
};

bool is_move(const isa::AluFields<isa::AddOp>& alu) {
    return alu.a == alu.b && (alu.op == isa::AddOp::bit_or || alu.op == isa::AddOp::bit_and);
}

bool is_move(const isa::AluFields<isa::MulOp>& alu) {
    return alu.a == alu.b && (alu.op == isa::MulOp::v8min || alu.op == isa::MulOp::v8max);
}

Step under(isa::Condition condition, Step step) {
    if (!tests_flag(condition)) return step;
    step.flag = flag_tested(condition);
    step.unwanted = wants_flag_clear(condition) ? -1 : 0;
    return step;
}

class Lowering {
public:
    Lowering(const Instruction& instruction, const Routines& routines, std::vector<Step>& steps)
        : instruction_(instruction), routines_(routines), steps_(steps), first_step_(steps.size()) {}

    bool run() {
        if (uses_pipeline_quirk(instruction_)) return false;
        const bool adds = add_is_active(instruction_);
        const bool multiplies = mul_is_active(instruction_);
        std::optional<Task> add = adds ? task(instruction_.add) : std::nullopt;
        std::optional<Task> mul = multiplies ? task(instruction_.mul) : std::nullopt;
        if ((adds && !add) || (multiplies && !mul)) return false;

        if (std::optional<Task>& setter = instruction_.add_gives_flags() ? add : mul)
            setter->sets_flags = instruction_.set_flags;
        if (add && !add->has_effect()) add.reset();
        if (mul && !mul->has_effect()) mul.reset();
        if (!add && !mul) return true;

        if (instruction_.is_load() && !(add && mul) && load_directly(add ? *add : *mul)) return true;
        prepare_operands(mul);
        if (add && mul) return emit_pair(*add, *mul);
        return redirect_operand(add ? *add : *mul) || emit(add ? *add : *mul);
    }

private:
    [[nodiscard]] Slot source(Mux mux) const {
        const Slot slot = operand_source(instruction_, mux);
        return slot == Slot::none ? Slot::discard : slot;
    }

    [[nodiscard]] Slot operand(Mux mux) const {
        if (instruction_.is_load()) return Slot::unpacked;
        return instruction_.unpack != isa::Unpack::none && mux == instruction_.unpacked_mux() ? Slot::unpacked
                                                                                              : source(mux);
    }

    [[nodiscard]] const Variants& variants(isa::AddOp op) const { return routines_.add[static_cast<std::size_t>(op)]; }
    [[nodiscard]] const Variants& variants(isa::MulOp op) const { return routines_.mul[static_cast<std::size_t>(op)]; }

    template <typename Op>
    [[nodiscard]] std::optional<Task> task(const isa::AluFields<Op>& alu) const {
        constexpr bool is_mul = std::is_same_v<Op, isa::MulOp>;
        const File file = is_mul ? instruction_.mul_file() : instruction_.add_file();
        Task task{.operation = instruction_.is_load() || is_move(alu) ? &routines_.move : &variants(alu.op),
                  .a = operand(alu.a),
                  .b = operand(isa::info(alu.op).operands == 2 ? alu.b : alu.a),
                  .target = write_target(file, alu.waddr),
                  .output = is_mul ? Slot::mul_output : Slot::add_output,
                  .condition = alu.condition};
        const bool packs = isa::is_packed(instruction_, alu);
        if (task.target == Slot::none || task.target == Slot::r5) {
            if (packs || task.is_conditional()) return std::nullopt;
            if (task.target == Slot::none) task.target = task.output;
            if (task.target == Slot::r5)
                task.finish = file == File::a ? routines_.replicate_quads : routines_.replicate;
        } else if (packs) {
            if (!is_mul && can_overflow()) return std::nullopt;
            task.finish = pack_routine(isa::info(alu.op).float_result);
        }
        return task;
    }

    [[nodiscard]] bool can_overflow() const {
        return instruction_.add.op == isa::AddOp::add || instruction_.add.op == isa::AddOp::sub;
    }

    [[nodiscard]] Routine pack_routine(bool is_float) const {
        if (instruction_.pm) return routines_.pack_colour;
        return is_float ? routines_.pack_float : routines_.pack_integer;
    }

    void load(Slot target) {
        const isa::LoadKind kind = instruction_.load_kind;
        steps_.push_back({.routine = kind == isa::LoadKind::lanes_signed     ? routines_.load_signed_lanes
                                     : kind == isa::LoadKind::lanes_unsigned ? routines_.load_unsigned_lanes
                                                                             : routines_.load,
                          .target = target,
                          .operand = instruction_.immediate});
    }

    bool load_directly(const Task& task) {
        if (task.sets_flags || task.finish != nullptr) return false;
        if (!task.is_conditional()) {
            load(task.target);
        } else if (instruction_.load_kind == isa::LoadKind::word) {
            steps_.push_back(
                under(task.condition,
                      {.routine = routines_.load_where, .target = task.target, .operand = instruction_.immediate}));
        } else {
            return false;
        }
        return true;
    }

    [[nodiscard]] bool only_copies(const Task& task) const {
        return task.operation == &routines_.move && !task.sets_flags && !task.is_conditional();
    }

    /// A lone move of an unpacked or rotated operand needs no step of its own.
    bool redirect_operand(const Task& task) {
        if (steps_.size() == first_step_ || !only_copies(task) || task.finish != nullptr) return false;
        Step& last = steps_.back();
        if (last.target != task.a || last.a == task.target || last.b == task.target) return false;
        last.target = task.target;
        return true;
    }

    void prepare_operands(std::optional<Task>& mul) {
        if (instruction_.is_load()) {
            load(Slot::unpacked);
            return;
        }
        if (instruction_.unpack != isa::Unpack::none && isa::selects(instruction_, instruction_.unpacked_mux())) {
            const auto& modes = isa::unpacks_to_float(instruction_) ? routines_.unpack_float : routines_.unpack_integer;
            steps_.push_back({.routine = modes[static_cast<std::size_t>(instruction_.unpack)],
                              .target = Slot::unpacked,
                              .a = source(instruction_.unpacked_mux())});
        }
        if (mul && isa::rotates(instruction_)) {
            mul->a = rotate(instruction_.mul.a, Slot::rotated_a);
            mul->b = instruction_.mul.b == instruction_.mul.a ? mul->a : rotate(instruction_.mul.b, Slot::rotated_b);
        }
    }

    Slot rotate(Mux mux, Slot target) {
        const std::uint32_t distance = instruction_.raddr_b - isa::rotate_by_r5;
        steps_.push_back({.routine = mux < Mux::r4 ? routines_.rotate : routines_.rotate_quads,
                          .target = target,
                          .a = operand(mux),
                          .b = distance == 0 ? Slot::r5 : Slot::small_immediates,
                          .operand = distance});
        return target;
    }

    void operate(const Task& task) {
        const Routine routine = (*task.operation)[task.is_conditional() ? 1 : 0][task.sets_flags ? 1 : 0];
        steps_.push_back(under(task.condition, {.routine = routine, .target = task.target, .a = task.a, .b = task.b}));
    }

    /// The operation alone, in every lane. The task must not both test and set the flags.
    void hold_back(const Task& task) {
        operate({.operation = task.operation,
                 .a = task.a,
                 .b = task.b,
                 .target = task.output,
                 .sets_flags = task.sets_flags});
    }

    void release(const Task& task, Slot result) {
        if (task.finish != nullptr) {
            steps_.push_back({.routine = task.finish,
                              .target = task.is_conditional() ? task.output : task.target,
                              .a = result,
                              .b = task.target,
                              .operand = static_cast<std::uint32_t>(instruction_.pack)});
            if (!task.is_conditional()) return;
        }
        operate({.operation = &routines_.move,
                 .a = task.output,
                 .b = task.output,
                 .target = task.target,
                 .condition = task.condition});
    }

    bool emit(const Task& task) {
        if (task.finish == nullptr) {
            operate(task);
            return true;
        }
        if (task.spoils_condition_of(task)) return false;
        if (!only_copies(task)) hold_back(task);
        release(task, only_copies(task) ? task.a : task.output);
        return true;
    }

    bool emit_pair(const Task& add, const Task& mul) {
        if (add.can_precede(mul)) return emit(add) && emit(mul);
        // Where both write one lane of one register, the mul ALU comes last.
        const bool may_swap =
            add.target != mul.target || add.target == Slot::discard || add.condition == isa::opposite(mul.condition);
        if (may_swap && mul.can_precede(add)) return emit(mul) && emit(add);
        if (add.spoils_condition_of(mul)) return false;
        hold_back(mul);
        if (!emit(add)) return false;
        release(mul, mul.output);
        return true;
    }

    const Instruction& instruction_;
    const Routines& routines_;
    std::vector<Step>& steps_;
    std::size_t first_step_;
};

}  // namespace

bool lower(const Instruction& instruction, const Routines& routines, std::vector<Step>& steps) {
    const std::size_t before = steps.size();
    if (Lowering(instruction, routines, steps).run()) return true;
    steps.resize(before);
    return false;
}

}  // namespace qpulab::emulator
