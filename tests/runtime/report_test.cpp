#include "runtime/report/report.h"

#include "compiler/assembler/assembler.h"
#include "runtime/dispatch/dispatch.h"
#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

TEST(Report, HasADeadlockOnlyUntilALaterProgramEndsIt) {
    emulator::Machine machine(emulator::find_board("pi2"));
    const auto run_program = [&](const std::string& text) {
        load_code(machine.memory(), assembler::assemble(text + "\nthrend\nnop\nnop").variant().code, {{0}})
            .start(machine);
        machine.run();
        return make_report(machine);
    };
    EXPECT_EQ(run_program("sacq -, 3").diagnostics.at(0).kind, "deadlock");
    EXPECT_TRUE(run_program("srel -, 3").diagnostics.empty());
}

}  // namespace
}  // namespace qpulab::runtime
