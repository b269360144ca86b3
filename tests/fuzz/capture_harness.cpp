// Captures, which are replayed. An input is a capture without its checksum.

#include <zlib.h>

#include "isa/code_file.h"
#include "runtime/capture/replay.h"
#include "support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/uses.h"

namespace qpulab::fuzz {
namespace {

using runtime::Action;

/// Every kind of action, and the V3D's registers for caches, programs and counters.
runtime::Capture capture_of(const std::vector<std::uint64_t>& code) {
    using enum Action::Kind;
    return {.program = "host",
            .board = emulator::find_board("pi1"),
            .actions = {{power_on},
                        {allocate, 0x10000, 0x2000, "block"},
                        {write_memory, 0x10000, 0, isa::to_bin(code)},
                        {write_memory, 0x11000, 0, isa::to_bin({{0x11800, 0x11800}})},
                        {clear_caches},
                        {begin_launch},
                        {queue, 0x10000, 0x11000},
                        {run, 0, 400},
                        {write_register, 0x684, 13},
                        {write_register, 0x674, 0x80000001},
                        {write_register, 0x410, 0x10},
                        {write_register, 0x434, 0x11000},
                        {write_register, 0x430, 0x10000},
                        {write_register, 0x24, 0x0f0f0f0f},
                        {idle, 0, 400},
                        {run, 0, emulator::never},
                        {end_launch, 1, 800},
                        {release, 0x10000},
                        {begin_launch},
                        {end_launch}}};
}

Inputs capture_seeds() {
    Inputs seeds;
    for (const auto& file : project_files("tests", ".qcap")) seeds.push_back(read_file(file));
    for (const isa::Program& program : assembled_programs()) {
        const std::vector<std::uint64_t>& code = program.kernels.front().variants.front().code;
        if (code.size() < 50) seeds.push_back(runtime::to_capture_file(capture_of(code)));
    }
    for (std::string& seed : seeds) seed.resize(seed.size() - sizeof(std::uint32_t));
    return seeds;
}

void try_capture(std::string_view bytes) {
    const std::uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    std::string file(bytes);
    file.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    runtime::Capture capture = runtime::parse_capture_file(file, "fuzz.qcap");
    require(runtime::parse_capture_file(runtime::to_capture_file(capture), "stored").actions == capture.actions,
            "a capture loses nothing");

    // Large blocks and long runs are allowed, and take seconds.
    capture.options.max_cycles = std::min<emulator::Cycle>(capture.options.max_cycles, 2000);
    for (Action& action : capture.actions) {
        if (action.kind == Action::Kind::allocate && action.value <= emulator::Memory::capacity)
            action.value %= 1 << 18;
    }
    use_result(runtime::replay(capture));
}

const Registration capture_harness("capture", {capture_seeds, try_capture});

}  // namespace
}  // namespace qpulab::fuzz
