// Program files, and bare code as .hex and .bin.

#include "compiler/compiler.h"
#include "isa/code_file.h"
#include "isa/program_file.h"
#include "support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/uses.h"

namespace qpulab::fuzz {
namespace {

/// Shortens all that only repeats, so that more of the changes fall on what differs.
isa::Program abridged(isa::Program program) {
    const auto keep = [](auto& items, std::size_t most) { items.resize(std::min(items.size(), most)); };
    isa::DebugInfo& debug = program.kernels.front().variants.front().debug;
    debug.lines.clear();
    keep(debug.live_ranges, 2);
    keep(debug.variables, 2);
    keep(program.kernels.front().variants, 1);
    return program;
}

Inputs program_seeds() {
    Inputs seeds;
    for (const auto& file : project_files("tests", ".qprog")) seeds.push_back(read_file(file));
    for (const auto& path : sample_kernels()) {
        const isa::Program program = compiler::compile({path, read_text(path)}, {.guards = {{}}}).output;
        seeds.push_back(isa::to_program_file(abridged(program)));
    }
    const isa::Program assembled = assembled_programs().front();
    const std::vector<std::uint64_t>& code = assembled.kernels.front().variants.front().code;
    seeds.insert(seeds.end(), {isa::to_program_file(assembled), isa::to_hex(code), isa::to_bin(code)});
    return seeds;
}

isa::Program read_any_program(std::string_view bytes) {
    if (isa::is_program_file(bytes)) return isa::parse_program_file(bytes, "fuzz.qprog");
    const bool is_text = bytes.find('\0') == std::string_view::npos;
    const std::vector<std::uint64_t> code =
        is_text ? isa::parse_hex(bytes, "fuzz.hex") : isa::parse_bin(bytes, "fuzz.bin");
    require(isa::parse_hex(isa::to_hex(code), "stored") == code, "hex loses nothing");
    return isa::program_of_code("fuzz", code);
}

void try_program(std::string_view bytes) { use_program(read_any_program(bytes), bytes.size()); }

const Registration program_harness("program", {program_seeds, try_program, true});

}  // namespace
}  // namespace qpulab::fuzz
