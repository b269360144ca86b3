// Any words as code, with any uniforms. They run twice, once as fast as the engine can and once in pieces under the
// checks, and both runs must agree.

#include <algorithm>
#include <cstring>
#include <optional>

#include "compiler/assembler/assembler.h"
#include "emulator/checks/checks.h"
#include "emulator/inspection.h"
#include "isa/code_file.h"
#include "tests/emulator/random_code.h"
#include "tests/fuzz/harness.h"

namespace qpulab::fuzz {
namespace {

using emulator::Address;
using emulator::Machine;

/// What an input starts with. Its code follows.
struct Setup {
    enum Choice : std::uint16_t {
        untimed = 1,
        jitter = 2,
        mapped = 4,  ///< As under `qpulab exec`: memory is a block of the host's, so the sanitizer guards its ends.
        older_board = 8,
        scalar_twin = 16,
        checked_twin = 32,
        keeps_reserved_words = 64,  ///< Otherwise they become nops, since each would end its program.
        ideal_caches = 128,
        ideal_dma = 256,
        ideal_mutex = 512,
        runs_again = 1024,
        wrapped_code = 2048,  ///< It runs over the end of memory, and on from address 0.
    };

    [[nodiscard]] bool has(Choice choice) const { return (choices & choice) != 0; }

    std::uint16_t choices = 0;
    std::uint8_t more_programs = 0;
    std::uint8_t fewer_qpus = 0;
    std::uint8_t fewer_vpm_rows = 0;
    std::uint8_t entry_step = 0;
    std::uint16_t piece_clocks = 0;
    std::array<std::uint32_t, 14> uniforms{};  ///< After the addresses of the data and the code.
};

constexpr Address memory_start = 0x10000;
constexpr std::size_t data_bytes = 0x4000;
constexpr std::size_t mapping_bytes = 0x8000;
constexpr std::size_t most_code_bytes = 0x2000;

std::vector<std::uint64_t> code_of(std::string_view bytes, const Setup& setup) {
    std::vector<std::uint64_t> code = isa::parse_bin(bytes.substr(0, std::min(bytes.size(), most_code_bytes) & ~7), "");
    if (setup.has(Setup::keeps_reserved_words)) return code;
    std::ranges::replace_if(
        code, [](auto word) { return isa::undefined_encoding(isa::decode(word)).has_value(); }, isa::nop_word);
    return code;
}

Machine machine_for(const Setup& setup, bool scalar, std::span<std::byte> mapping) {
    const emulator::Board board = emulator::find_board(setup.has(Setup::older_board) ? "pi1" : "pi3");
    const emulator::MachineOptions options{.timed = !setup.has(Setup::untimed),
                                           .qpus = emulator::qpu_count - setup.fewer_qpus % emulator::qpu_count,
                                           .max_cycles = 3000,
                                           .scalar = scalar,
                                           .jitter = setup.has(Setup::jitter) ? std::optional(1U) : std::nullopt};
    if (!setup.has(Setup::mapped)) return Machine(board, options);
    return {board, options, emulator::Memory(mapping, memory_start, board.alias)};
}

struct Trial {
    Trial(const Setup& setup, std::span<const std::uint64_t> words, bool scalar)
        : machine(machine_for(setup, scalar, mapping)) {
        emulator::Memory& memory = machine.memory();
        data = memory.allocate("data", data_bytes);
        memory.write(data, std::as_bytes(words));
        if (setup.has(Setup::wrapped_code)) {
            const std::uint32_t before_end = (words.size() / 2 + 1) * isa::instruction_bytes;
            code = emulator::Memory::capacity - before_end;
            memory.add_region("code", code, before_end);
            memory.add_region("more code", 0, before_end);
        } else {
            code = memory.allocate("code", words.size_bytes());
        }
        memory.write(code, std::as_bytes(words));
        uniforms = memory.allocate("uniforms", 8 + sizeof setup.uniforms, 4);
        memory.write_word(uniforms, data);
        memory.write_word(uniforms + 4, code);
        memory.write(uniforms + 8, std::as_bytes(std::span(setup.uniforms)));
        machine.idealise({setup.has(Setup::ideal_caches), setup.has(Setup::ideal_dma), setup.has(Setup::ideal_mutex)});
        machine.set_user_vpm_rows(emulator::vpm_rows - setup.fewer_vpm_rows % emulator::vpm_rows);
    }

    void queue_programs(const Setup& setup) {
        for (unsigned program = 0; program <= setup.more_programs % 14U; ++program) {
            machine.queue(code + program * setup.entry_step, uniforms);
        }
    }

    std::vector<std::byte> mapping = std::vector<std::byte>(mapping_bytes);
    Machine machine;
    Address data = 0;
    Address code = 0;
    Address uniforms = 0;
};

void look_inside(const Machine& machine) {
    const emulator::Inspection inspection(machine);
    for (const emulator::TransferView& view : inspection.transfers()) {
        require(view.rows_moved < view.transfer.rows(), "a transfer under way has rows left");
    }
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
        require(!inspection.blockage(qpu) || !inspection.is_issuing(qpu), "a blocked QPU does not issue");
    }
}

void require_alike(const Trial& one, const Trial& other) {
    const emulator::Results results = one.machine.results();
    const emulator::Results others = other.machine.results();
    require(one.machine.status() == other.machine.status(), "both runs end alike");
    require(results.cycles == others.cycles && results.qpus == others.qpus, "both runs take the same clocks");
    require(results.instructions == others.instructions, "both runs have the same profile");
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
        const emulator::QpuResults& time = results.qpus[qpu];
        require(time.issuing + time.idle + time.stalls.total() == results.cycles, "every clock is counted once");
        require(one.machine.qpu(qpu) == other.machine.qpu(qpu), "both runs leave the same registers");
    }
    require(std::ranges::equal(one.machine.vpm(), other.machine.vpm()), "both runs leave the same VPM");
    for (Address at = one.data; at < one.data + data_bytes; at += emulator::line_bytes) {
        require(std::memcmp(one.machine.memory().line(at), other.machine.memory().line(at), emulator::line_bytes) == 0,
                "both runs leave the same data");
    }
}

void try_words(std::string_view input) {
    Setup setup;
    if (input.size() < sizeof setup + isa::instruction_bytes) return;
    input.copy(reinterpret_cast<char*>(&setup), sizeof setup);
    const std::vector<std::uint64_t> code = code_of(input.substr(sizeof setup), setup);

    Trial whole(setup, code, false);
    Trial pieces(setup, code, setup.has(Setup::scalar_twin));
    std::optional<emulator::Checks> checks;
    if (setup.has(Setup::checked_twin)) checks.emplace(pieces.machine).add_scratch(pieces.data);
    for (int round = 0; round < (setup.has(Setup::runs_again) ? 2 : 1); ++round) {
        whole.queue_programs(setup);
        pieces.queue_programs(setup);
        whole.machine.run();
        while (pieces.machine.run_until(pieces.machine.now() + 20 + setup.piece_clocks % 1024) ==
               emulator::Status::running) {
            look_inside(pieces.machine);
        }
        require_alike(whole, pieces);
        for (Machine* machine : {&whole.machine, &pieces.machine}) {
            machine->abort();
            machine->clear_results();
        }
    }
}

/// The uniforms after the first two configure the texture.
constexpr const char* texture_program = R"(
    mov r0, unif
    mov r0, unif
    itof r1, elem_num
    fmul r1, r1, 0.125
    mov t0b, r1
    mov t0r, r1
    mov t0t, r1
    mov t0s, r1
    nop; ldtmu0
    mov t1t, r4
    mov t1s, r1
    nop; ldtmu1
    nop; thrend
    nop
    nop
)";

Inputs word_seeds() {
    Inputs seeds;
    const auto add = [&](const std::vector<std::uint64_t>& code) {
        emulator::RandomCode random(seeds.size());
        const Setup setup{.choices = static_cast<std::uint16_t>(random.below(4096)),
                          .more_programs = static_cast<std::uint8_t>(random.below(6)),
                          .uniforms = {memory_start + random.below(256), random.below(1U << 31), 1U << 31, 3U << 30}};
        seeds.push_back(std::string(reinterpret_cast<const char*>(&setup), sizeof setup) + isa::to_bin(code));
    };
    for (const isa::Program& program : assembled_programs()) add(program.kernels.front().variants.front().code);
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        emulator::RandomCode random(seed);
        add(seed % 2 == 0 ? random.program(40) : random.tidy_program(seed == 1 ? 600 : 60));
        add(assembler::assemble(texture_program).variant().code);
    }
    return seeds;
}

const Registration emulator_harness("emulator", {word_seeds, try_words});

}  // namespace
}  // namespace qpulab::fuzz
