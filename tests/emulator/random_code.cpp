#include "tests/emulator/random_code.h"

#include <algorithm>
#include <array>
#include <span>

#include "isa/operations.h"
#include "isa/setup_words.h"

namespace qpulab::emulator {
namespace {

using isa::File;
using isa::Instruction;

constexpr std::uint8_t data_register = 20;
constexpr std::uint8_t code_register = 21;
constexpr std::uint8_t loop_register = 22;

Instruction unconditional(isa::AddOp op, File file, std::uint8_t to, isa::Mux a, isa::Mux b, std::uint8_t raddr_a) {
    return {.add = {op, isa::Condition::always, to, a, b}, .write_swap = file == File::b, .raddr_a = raddr_a};
}

Instruction move_from_a(File file, std::uint8_t to, std::uint8_t from) {
    return unconditional(isa::AddOp::bit_or, file, to, isa::Mux::a, isa::Mux::a, from);
}

}  // namespace

std::uint32_t RandomCode::operand() {
    constexpr std::array<std::uint32_t, 12> corners{0,          0x00800000, 0x3f800000, 0x4f000000,
                                                    0x7f000000, 0x7f800000, 0x7f7fffff, 0x7fffffff,
                                                    0x00ffffff, 0x00010000, 0x38800000, 0x477fe000};
    const std::uint32_t sign = below(2) << 31;
    switch (below(5)) {
        case 0:
            return (corners[below(corners.size())] + below(3) - 1) ^ sign;
        case 1:
            return below(600) - 300;
        case 2:
            return sign | (0x3c000000 + below(0x08000000));
        case 3:
            return random_() >> below(32);
        default:
            return random_();
    }
}

void RandomCode::fill(Registers& registers) {
    registers.scramble(random_());
    for (const Slot first : {Slot::ra0, Slot::rb0, Slot::r0, Slot::r0 + 2, Slot::r4}) {
        for (const Slot slot : {first, first + 1}) std::ranges::generate(registers[slot], [&] { return operand(); });
    }
}

std::uint8_t RandomCode::destination() {
    namespace waddr = isa::waddr;
    constexpr std::array<std::uint8_t, 8> choices{0, 1, 0, waddr::r0, waddr::r1, waddr::r3, waddr::r5rep, waddr::nop};
    return choices[below(choices.size())];
}

Instruction RandomCode::arithmetic() {
    const auto condition = [&] { return one_in(2) ? isa::Condition::always : static_cast<isa::Condition>(below(8)); };
    const auto mux = [&] { return static_cast<isa::Mux>(below(8)); };
    const auto port = [&] { return static_cast<std::uint8_t>(one_in(8) ? isa::raddr::elem_num : below(2)); };
    while (true) {
        Instruction made{.add = {static_cast<isa::AddOp>(below(32)), condition(), destination(), mux(), mux()},
                         .mul = {static_cast<isa::MulOp>(below(8)), condition(), destination(), mux(), mux()},
                         .write_swap = one_in(2),
                         .set_flags = one_in(2),
                         .pm = one_in(4),
                         .pack = static_cast<isa::Pack>(one_in(3) ? below(16) : 0),
                         .unpack = static_cast<isa::Unpack>(one_in(3) ? below(8) : 0),
                         .raddr_a = port(),
                         .raddr_b = port()};
        if (made.add.op == isa::AddOp::nop) made.add = {};
        if (made.mul.op == isa::MulOp::nop) made.mul = {};
        if (one_in(3)) {
            made.signal = isa::Signal::small_immediate;
            made.raddr_b = below(64);
        } else if (one_in(8)) {
            made.signal = isa::Signal::load_immediate;
            made.load_kind = static_cast<isa::LoadKind>(below(4));
            made.immediate = operand();
        }
        if (!isa::undefined_encoding(made)) return isa::decode(isa::encode(made));
    }
}

void RandomCode::add_unit_use(std::vector<Instruction>& code) {
    namespace waddr = isa::waddr;
    namespace raddr = isa::raddr;
    const auto write_address = [&](File file, std::uint8_t to) {
        code.push_back(isa::make_load(File::a, waddr::r2, below(3000) * 4));
        code.push_back(unconditional(isa::AddOp::add, file, to, isa::Mux::r2, isa::Mux::a, data_register));
    };
    const std::uint32_t vpm =
        isa::VpmSetup{1, 1, one_in(2), one_in(2), static_cast<isa::VpmSize>(below(3)), below(256)}.encode();
    switch (below(9)) {
        case 0: {
            const bool second = one_in(2);
            write_address(File::a, second ? waddr::t1s : waddr::t0s);
            code.push_back(one_in(3) ? move_from_a(File::a, waddr::r0, raddr::unif) : Instruction{});
            code.back().signal = second ? isa::Signal::ldtmu1 : isa::Signal::ldtmu0;
            break;
        }
        case 1:
            write_address(File::a, waddr::unif_addr);
            code.insert(code.end(), 1 + below(4), move_from_a(File::a, waddr::r0, raddr::unif));
            break;
        case 2:
            code.push_back(isa::make_load(File::b, waddr::vw_setup, vpm));
            code.push_back(move_from_a(File::a, waddr::vpm, 0));
            break;
        case 3:
            code.push_back(isa::make_load(File::a, waddr::vr_setup, vpm));
            code.push_back(move_from_a(File::a, waddr::r1, raddr::vpm));
            break;
        case 4:
            code.push_back(isa::make_load(File::b, waddr::vw_setup, (random_() & 0x0387ffff) | 0x80810000));
            write_address(File::b, waddr::vw_addr);
            if (one_in(2)) code.push_back({.raddr_b = raddr::vw_wait});
            break;
        case 5:
            code.push_back(isa::make_load(File::a, waddr::vr_setup, (random_() & 0x63ffffff) | 0x80000000));
            write_address(File::a, waddr::vr_addr);
            if (one_in(2)) code.push_back({.raddr_a = raddr::vr_wait});
            break;
        case 6:
            code.push_back({.raddr_a = raddr::mutex});
            code.push_back(move_from_a(File::a, waddr::mutex, 0));
            break;
        case 7: {
            const std::uint32_t semaphore = below(2);
            code.push_back(isa::make_semaphore(semaphore, false));
            code.push_back(isa::make_semaphore(semaphore, true));
            break;
        }
        default:
            code.push_back(move_from_a(File::a, waddr::recip + below(4), 1));
    }
}

std::vector<std::uint64_t> RandomCode::program(unsigned length) {
    std::vector<Instruction> code{move_from_a(File::a, data_register, isa::raddr::unif),
                                  move_from_a(File::a, code_register, isa::raddr::unif),
                                  isa::make_load(File::a, loop_register, 3)};
    const auto loop = static_cast<std::uint32_t>(code.size());
    const bool computes_branches = one_in(3);
    const unsigned unit_rarity = one_in(2) ? 6 : 100;
    while (code.size() < length) {
        if (one_in(unit_rarity)) {
            add_unit_use(code);
        } else if (one_in(20)) {
            const auto from = static_cast<std::uint32_t>(code.size());
            const std::uint32_t to = from + 4 + below(12);
            Instruction branch = isa::make_branch(static_cast<isa::BranchCondition>(below(12)), from, to);
            if (computes_branches && one_in(2)) {
                branch.branch_relative = false;
                branch.branch_register = true;
                branch.raddr_a = code_register;
                branch.immediate = to * isa::instruction_bytes;
            }
            if (one_in(4)) branch.add.waddr = destination();
            code.push_back(branch);
            while (code.size() < to)
                code.push_back(one_in(30) ? isa::make_branch(isa::BranchCondition::any_cs, code.size(), to)
                                          : arithmetic());
        } else {
            code.push_back(one_in(2) ? arithmetic() : Instruction{});
        }
    }
    code.insert(code.end(), 4, Instruction{});
    Instruction count = unconditional(isa::AddOp::sub, File::a, loop_register, isa::Mux::a, isa::Mux::b, loop_register);
    count.signal = isa::Signal::small_immediate;
    count.raddr_b = 1;
    count.set_flags = true;
    code.push_back(count);
    code.push_back(isa::make_branch(isa::BranchCondition::any_zc, code.size(), loop));
    code.insert(code.end(), {{}, {}, {}, {.signal = isa::Signal::thrend}, {}, {}});

    std::vector<std::uint64_t> words(code.size());
    std::ranges::transform(code, words.begin(), isa::encode);
    return words;
}

void RandomCode::add_mul_operation(Instruction& instruction) {
    const auto accumulator = [&] { return static_cast<isa::Mux>(below(6)); };
    const auto to = static_cast<std::uint8_t>(one_in(2) ? isa::waddr::r0 + below(2) : below(16));
    instruction.mul = {static_cast<isa::MulOp>(1 + below(7)), static_cast<isa::Condition>(1 + below(7)), to,
                       accumulator(), accumulator()};
    instruction.set_flags = one_in(6);
}

std::vector<std::uint64_t> RandomCode::tidy_program(unsigned length) {
    constexpr std::size_t start = 3;
    constexpr std::size_t ending = 12;
    std::vector<std::uint64_t> words = program(length);
    for (std::uint64_t& word : std::span(words).subspan(start, words.size() - start - ending)) {
        Instruction made = isa::decode(word);
        if (!made.is_alu()) continue;
        for (std::uint8_t* address : {&made.add.waddr, &made.mul.waddr, &made.raddr_a, &made.raddr_b}) {
            if (*address < 2) *address = below(16);
        }
        if (one_in(3) && made.add.waddr <= isa::waddr::nop) made.add.b = made.add.a;
        if (made.mul.op == isa::MulOp::nop && word != isa::nop_word && one_in(2)) add_mul_operation(made);
        if (!isa::undefined_encoding(made)) word = isa::encode(made);
    }
    return words;
}

}  // namespace qpulab::emulator
