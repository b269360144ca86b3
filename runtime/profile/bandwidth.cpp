#include "runtime/profile/bandwidth.h"

#include <algorithm>
#include <vector>

#include "compiler/assembler/assembler.h"
#include "runtime/dispatch/dispatch.h"
#include "runtime/memory_costs.h"

namespace qpulab::profile {
namespace {

using Code = std::vector<std::uint64_t>;

// None of these ends. Each takes the address to start at, and the distance from one of its accesses to the next.

constexpr std::string_view tmu_reader = R"(
    shl r0, elem_num, 2
    add r0, r0, unif
    mov r1, unif
    add r2, r0, r1
    add r1, r1, r1
.rep i, 3
    mov t0s, r0; nop
    add r0, r0, r1; mov t1s, r2
    add r2, r2, r1
.endr
:loop
    add r0, r0, r1; mov t0s, r0
    brr -, r:loop
    add r2, r2, r1; mov t1s, r2
    ldtmu0
    ldtmu1
)";

constexpr std::string_view dma_reader = R"(
    mov r0, unif
    mov r1, unif
    mov vr_setup, vdr_setup_0(3, 16, 16, vdr_h32(1, 0, 0))
:loop
    brr -, r:loop
    add r0, r0, r1; mov vr_addr, r0
    nop
    nop
)";

constexpr std::string_view dma_writer = R"(
    mov r0, unif
    mov r1, unif
    mov vw_setup, vdw_setup_0(64, 16, dma_h32(0, 0))
:loop
    brr -, r:loop
    add r0, r0, r1; mov vw_addr, r0
    nop
    nop
)";

/// Copies of a program that share out one buffer.
struct Stream {
    const Code& code;
    std::uint32_t programs = 0;
    std::uint32_t access_bytes = 0;
};

double bytes_per_clock(const emulator::Board& board, const std::vector<Stream>& streams) {
    // Bytes are counted as they are asked for, so the queues must have filled before counting starts.
    constexpr emulator::Cycle warm_up = 4'000;
    constexpr emulator::Cycle span = 64'000;
    constexpr std::uint64_t buffer_bytes = 16 << 20;

    emulator::Machine machine(board);
    for (const Stream& stream : streams) {
        const emulator::Address buffer = machine.memory().allocate("stream", buffer_bytes);
        std::vector<std::vector<std::uint32_t>> uniforms(stream.programs);
        for (std::uint32_t program = 0; program < stream.programs; ++program) {
            uniforms[program] = {buffer + program * stream.access_bytes, stream.programs * stream.access_bytes};
        }
        runtime::load_code(machine.memory(), stream.code, uniforms).start(machine);
    }
    const auto bytes_by = [&](emulator::Cycle time) {
        machine.run_until(time);
        const emulator::Results results = machine.results();
        return static_cast<double>(results.tmu_requests * emulator::line_bytes + results.dma_bytes_loaded +
                                   results.dma_bytes_stored);
    };
    const double before = bytes_by(warm_up);
    return (bytes_by(warm_up + span) - before) / span;
}

}  // namespace

Bandwidth measure_bandwidth(const emulator::Board& board) {
    constexpr std::uint32_t row = emulator::line_bytes;
    const Code by_tmu = assembler::assemble(tmu_reader).variant().code;
    const Code by_vdr = assembler::assemble(dma_reader).variant().code;
    const Code by_vdw = assembler::assemble(dma_writer).variant().code;
    return {.read = std::max(bytes_per_clock(board, {{by_tmu, emulator::qpu_count, row}}),
                             bytes_per_clock(board, {{by_tmu, emulator::qpu_count - 2, row}, {by_vdr, 2, 16 * row}})),
            .write = bytes_per_clock(board, {{by_vdw, 2, 64 * row}}),
            .both = runtime::bytes_per_sdram_clock * board.sdram_mhz / board.v3d_mhz};
}

}  // namespace qpulab::profile
