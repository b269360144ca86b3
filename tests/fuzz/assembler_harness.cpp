// Assembly text. The listing of what it makes must assemble to the same words.

#include <sstream>

#include "compiler/assembler/assembler.h"
#include "isa/disassembler.h"
#include "support/error.h"
#include "support/files.h"
#include "tests/fuzz/harness.h"

namespace qpulab::fuzz {
namespace {

/// What the project's kernels do not use of the language.
constexpr const char* language_tour = R"(.const four, 4
.set twice(x) x * 2 + min(x, 1) - (x >> 1 <<< 2) % 3
.func pick(a, b)
  .lset c, a ** 2 ><< 3 <=> b
  .if isRegister(a) || c === 0 && !isLabel(b)
    a + 1
  .elseif ~b & 1 ^ 2
    floor(sqrt(b) / 1.5e0) + ilog2(b) + countBits(b) + reverseBits(b, 4)
  .else
    -b
  .endif
.endf
.macro step, to, from
  .local
    .lconst shift, twice(1)
    shl.setf to, from, shift;
  .endloc
.endm
:top
.foreach reg, r0, ra1, rb2
  step reg, r1
  ; mov.ifnz r3, r2 >> 3
.endfor
.assert four == 4
.ifset four
  .unset four
.endif
  ldi r0, [0,1,2,3,0,1,2,3,0,1,2,3,0,1,2,3]
  fadd ra3.16a, ra2.8af, 0.5; fmul rb1, r4, r5
  mmov r1.8888sf, r0 << r5
  mov r2, r3, pick(2, 0b101) + 0o7 + 0x10
  sacq -, 3
:1
  nop {ws=1, mul_b=5}
  mnop r0
  read vw_wait
.back 3
  brr.anyz ra4, r:1f
.endb
  bra -, ra4, :top - :1
.clone :top, 3
:1
  thrend
.align 32
.rodata
.bit 1, 0, 1, 1, 0, 0, 0, 1
.byte -1
.short 7
.int 2.5
.half M_PI, 1
.float 1e-3
.double 2
.long 0x100009e7009e7000
.code
.global top
)";

Inputs assembly_seeds() {
    Inputs seeds{language_tour};
    for (const auto& file : project_files("kernels/assembly", ".qasm")) seeds.push_back(read_text(file));
    for (const auto& file : project_files("kernels", ".qinc")) seeds.push_back(read_text(file) + "nop\n");
    seeds.push_back(isa::listing(assembled_programs().back()));
    return seeds;
}

/// A fuzzer is to read no file but ours.
bool includes_from_elsewhere(std::string_view text) {
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        if (line.find_first_of("\"<") < line.rfind('/') && line.rfind('/') != std::string::npos) return true;
    }
    return false;
}

void try_assembly(std::string_view text) {
    if (includes_from_elsewhere(text)) return;
    const assembler::Assembly assembly = assembler::assemble(text, QPULAB_SOURCE_DIR "/kernels/assembly/fuzz.qasm");
    if (assembly.variant().code.size() > 2000) return;
    try {
        require(assembler::assemble(isa::listing(assembly.variant())).variant().code == assembly.variant().code,
                "a listing assembles to the same words");
    } catch (const InputError& refusal) {
        require(false, std::string("a listing assembles, for ") + refusal.what());
    }
}

const Registration assembler_harness("assembler", {assembly_seeds, try_assembly, true});

}  // namespace
}  // namespace qpulab::fuzz
