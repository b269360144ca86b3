#pragma once

#include "compiler/mir/function.h"

namespace qpulab::mir {

/// A question that each lane answers for itself: does the operation set flags that meet the condition?
struct Test {
    Opcode opcode = Opcode::mov;
    Operand a;
    Operand b;
    Condition condition = Condition::zc;

    [[nodiscard]] static Test is_set(Operand value) { return {Opcode::mov, value}; }
    [[nodiscard]] static Test equal(Operand a, Operand b) {
        return b == zero ? !is_set(a) : Test{Opcode::bit_xor, a, b, Condition::zs};
    }
    [[nodiscard]] static Test below(Operand a, Operand b) { return {Opcode::sub, a, b, Condition::cs}; }
    /// Signed.
    [[nodiscard]] static Test less(Operand a, Operand b) {
        return b == zero ? Test{Opcode::mov, a, {}, Condition::ns} : Test{Opcode::max, b, a, Condition::cs};
    }

    [[nodiscard]] Test operator!() const { return {opcode, a, b, opposite(condition)}; }
};

/// Appends instructions to a function at Stage::variables, folding what is plainly constant.
class Builder {
public:
    /// Starts the function's first block.
    explicit Builder(Function& function);

    [[nodiscard]] Function& function() const { return function_; }
    [[nodiscard]] Origin& origin() { return origin_; }

    /// Blocks take their place in the code in the order that they are begun.
    [[nodiscard]] BlockId new_block();
    void begin(BlockId block);
    /// Puts the blocks in order, once all are written.
    void finish();

    Operand compute(Opcode opcode, Operand a = {}, Operand b = {});
    void perform(Opcode opcode, Operand a = {}, Operand b = {}, std::uint32_t immediate = 0);
    Operand read_vpm(Operand setup, std::uint32_t row);
    Operand add(Operand a, Operand b) { return compute(Opcode::add, a, b); }
    Operand add(Operand a, std::uint32_t b) { return add(a, Operand::constant(b)); }
    Operand sub(Operand a, Operand b) { return compute(Opcode::sub, a, b); }
    Operand shl(Operand a, std::uint32_t count) { return compute(Opcode::shl, a, Operand::constant(count)); }
    Operand shr(Operand a, std::uint32_t count) { return compute(Opcode::shr, a, Operand::constant(count)); }
    Operand bit_and(Operand a, std::uint32_t mask) { return compute(Opcode::bit_and, a, Operand::constant(mask)); }
    Operand select(const Test& test, Operand chosen, Operand otherwise);

    /// These two are read in the first block, wherever they are asked for.
    Operand uniform(isa::Uniform uniform);
    Operand lane();

    [[nodiscard]] Operand new_variable(Operand initial);
    void assign(Operand variable, Operand value);
    /// Leaves the lanes outside `mask` as they were.
    void assign_masked(Operand variable, Operand value, Operand mask);
    /// The variable as it is now, whatever is assigned later.
    Operand snapshot(Operand variable);

    void jump(BlockId target);
    void branch_if_any(const Test& test, BlockId taken, BlockId otherwise);
    void end();

    /// Runs `body`, and again while any lane passes the test that it returns.
    template <typename Body>
    void do_while(Body&& body) {
        const BlockId loop = new_block();
        const BlockId after = new_block();
        jump(loop);
        begin(loop);
        branch_if_any(body(), loop, after);
        begin(after);
    }

    /// Runs `first` if any lane passes the test, and `second` if none does.
    template <typename First, typename Second>
    void if_any(const Test& test, First&& first, Second&& second) {
        const BlockId first_block = new_block();
        const BlockId second_block = new_block();
        const BlockId after = new_block();
        branch_if_any(test, first_block, second_block);
        begin(first_block);
        first();
        jump(after);
        begin(second_block);
        second();
        jump(after);
        begin(after);
    }

    template <typename Body>
    void if_any(const Test& test, Body&& body) {
        if_any(test, body, [] {});
    }
    /// A choice of two, where `first` is a fallback that seldom runs.
    template <typename First, typename Second>
    void if_rarely_any(const Test& test, First&& first, Second&& second) {
        if_any(test, [&] { mark_cold(first); }, second);
    }

    /// Marks the current block as cold, and all that `body` begins.
    template <typename Body>
    void mark_cold(Body&& body) {
        const std::size_t first = order_.size() - 1;
        body();
        for (std::size_t index = first; index < order_.size(); ++index) function_.blocks[order_[index]].is_cold = true;
    }

private:
    void append(Instruction instruction);
    Operand set_flags(const Test& test);
    Operand read_first(Instruction instruction);

    Function& function_;
    Origin origin_;
    BlockId current_ = 0;
    std::vector<BlockId> order_;
    std::vector<Instruction> first_reads_;
    std::map<isa::Uniform, Operand> uniforms_;
    Operand lane_;
};

}  // namespace qpulab::mir
