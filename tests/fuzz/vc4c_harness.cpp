// VC4C's modules, as binary and as hex. They are launched as VC4C's own runtime would launch them.

#include "isa/vc4c_module.h"
#include "runtime/vc4c/signature.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/uses.h"
#include "tests/isa/vc4c_writer.h"

namespace qpulab::fuzz {
namespace {

Inputs module_seeds() {
    using test::Vc4cWriter;
    const Vc4cWriter::Parameter out{"out", "uint*", Vc4cWriter::global_pointer};
    const Vc4cWriter::Parameter tile{"tile", "float4*", Vc4cWriter::local_pointer};
    const Vc4cWriter::Parameter rows{"rows", "int*", Vc4cWriter::local_pointer | Vc4cWriter::in_vpm};
    Inputs seeds;
    for (const Vc4cWriter& module : {
             Vc4cWriter{},
             Vc4cWriter{.parameters = {out, {"n", "int", 4}, {"v", "short4", 8}}, .implicit_uniforms = 0x1c03f},
             Vc4cWriter{.parameters = {out, tile, rows}, .implicit_uniforms = 0x1fff, .data = {1, 2, 3}},
             Vc4cWriter{.parameters = {out}, .required_size = 2 | 1 << 16 | std::uint64_t{1} << 32},
         }) {
        seeds.push_back(module.binary());
        seeds.push_back(isa::to_hex(module.words()));
    }
    return seeds;
}

void try_module(std::string_view bytes) {
    if (!isa::is_vc4c_module(bytes)) return;
    isa::Program program = isa::parse_vc4c_module(bytes, "fuzz.bin");
    use_as_text(program);
    runtime::vc4c::complete_signature(program.kernels.at(0), [] { return std::nullopt; }, "fuzz.bin");
    use_program(program, bytes.size() / isa::instruction_bytes);
}

const Registration vc4c_harness("vc4c", {module_seeds, try_module});

}  // namespace
}  // namespace qpulab::fuzz
