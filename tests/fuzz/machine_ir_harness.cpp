// Machine IR at every stage. It must print as text that reads back, and it goes on through the back end and runs.

#include "compiler/compiler.h"
#include "compiler/mir/parse.h"
#include "compiler/mir/print.h"
#include "support/error.h"
#include "support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/uses.h"

namespace qpulab::fuzz {
namespace {

/// The operations that the sample kernels lack.
constexpr const char* rarer_operations = R"(kernel rare
    stage ssa
    parameter out global_pointer vector 4 u32
    parameter pair value struct 8 field a 0 i32 field b 4 array 2 f16 end
    constants 0000000004000000
    relocation 4
b0:
    %0 = uniform argument 0
    %1 = mov elem_num
    ?2 = sub.setf %1, 5
    %3 = rotate %1, 3
    %4 = broadcast %3
    %5 = recip 2.5
    branch.ifz by ?2 to b1, b2
b1: cold
    tmu_request %0 unit 1
    %6 = tmu_receive unit 1
    stream_seek %0
    %7 = stream_read
    %8 = v8adds %6, %7
    jump to b2
b2:
    %9 = phi b0 %5, b1 %8
    mutex_acquire
    semaphore_release 1
    semaphore_acquire 1
    dma_load 0x83011000, %0
    wait_load
    %10 = vpm_read 0x101a00
    %11 = xor %9, %10
    vpm_write 0x1a00, %11
    dma_store 0x80904000, %0
    wait_store
    mutex_release
    end
)";

Inputs machine_ir_seeds() {
    Inputs seeds{rarer_operations};
    const std::vector<const char*> stops{"select", "build-ssa", "schedule", "allocate", "lower", "fill-delay-slots"};
    const auto add = [&](const compiler::Source& source, const char* stop) {
        seeds.push_back(compiler::compile_to_machine_ir(source, {.guards = {{}}, .stop_after = stop}).output);
    };
    std::size_t turn = 0;
    for (const auto& path : sample_kernels()) add({path, read_text(path)}, stops[turn++ % stops.size()]);
    for (const char* stop : std::span(stops).subspan(2)) {
        add({"rare.mir", rarer_operations, compiler::Language::machine_ir}, stop);
    }
    return seeds;
}

void try_machine_ir(std::string_view text) {
    for (const mir::Function& function : mir::parse(text, "fuzz.mir")) {
        const std::string printed = mir::print(function);
        try {
            require(mir::print(mir::parse(printed, "printed.mir").at(0)) == printed, "machine IR prints as it reads");
        } catch (const InputError& refusal) {
            require(false, std::string("printed machine IR reads back, for ") + refusal.what());
        }
    }
    const compiler::Source source{"fuzz.mir", std::string(text), compiler::Language::machine_ir};
    use_program(compiler::compile(source, {.level = text.size() % 2 == 0 ? 2 : 0}).output, text.size() / 2);
}

const Registration machine_ir_harness("machine_ir", {machine_ir_seeds, try_machine_ir, true});

}  // namespace
}  // namespace qpulab::fuzz
