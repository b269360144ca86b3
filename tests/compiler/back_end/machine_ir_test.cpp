#include <gmock/gmock.h>

#include "compiler/compiler.h"
#include "compiler/mir/parse.h"
#include "compiler/mir/print.h"
#include "runtime/load_program.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

std::string parse_error(const std::string& text) {
    try {
        (void)mir::parse(text, "k.mir");
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(MachineIr, EveryStageOfEveryBenchmarkPrintsAsItParses) {
    for (const auto& path : launch_files_in("bench")) {
        const runtime::LaunchFile launch = runtime::read_launch_file(path);
        for (const char* stop : {"select", "coalesce", "allocate", "fill-delay-slots"}) {
            const auto options = runtime::options_for(launch, {.stop_after = stop});
            const std::string text =
                compiler::compile_to_machine_ir(*runtime::read_source(launch.source), options).output;
            std::string printed;
            for (const mir::Function& variant : mir::parse(text, "k.mir"))
                printed += (printed.empty() ? "" : "\n") + mir::print(variant);
            EXPECT_EQ(printed, text) << path << " after " << stop;
        }
    }
}

TEST(MachineIr, ReadsCommentsFloatsAndWindowsLineEnds) {
    const auto functions = mir::parse("// two\r\nkernel k\r\nb0:\r\n  %1 = fadd 2.5, -1 // sum\r\n  end", "k.mir");
    EXPECT_EQ(mir::print_blocks(functions.at(0)), "b0:\n    %1 = fadd 0x40200000, -1\n    end\n");
}

TEST(MachineIr, NamesTheLineOfEachFault) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"%1 = frob 1\nend", "k.mir:4:6: error: unknown operation 'frob'"},
        {"%1 = add 1\nend", "k.mir:4:10: error: the line ends before its operand"},
        {"%1 = add %2, 1\nend", "k.mir:4: error: %2 is never written"},
        {"%1 = mov 1\n%1 = mov 2\nend", "k.mir:5: error: %1 is written twice"},
        {"%1 = mov 1", "k.mir:3: error: a block must have one jump, branch or end, and that last"},
        {"jump to b7", "k.mir:4: error: there is no such block"},
        {"?1 = mov.setf 1\n%2 = mov.ifz 1 by ?1\nend", "k.mir:5: error: a conditional result, and nothing else, says"},
        {"%1 = mov ra1\nend", "k.mir:4: error: ra1 cannot be read here"},
        {"jump to b1\nb1:\n%1 = uniform team_size\nend", "k.mir:6: error: uniforms are read in the first block"},
        {"jump to b1\nb1:\n%1 = phi b1 2\nend", "k.mir:6: error: a phi needs one input for each block"},
        {"?1 = mov.setf 1\nbranch.ifz by ?1 to b1, b2\nb1:\n%2 = mov 1\njump to b2\nb2:\n%3 = mov %2\nend",
         "k.mir:10: error: %2 is not written on every path to here"},
    };
    for (const auto& [blocks, message] : cases) {
        EXPECT_THAT(parse_error("kernel k\nstage ssa\nb0:\n" + blocks), ::testing::StartsWith(message));
    }
}

TEST(MachineIr, RefusesALocationOfTheWrongKind) {
    const std::string lowered = "kernel k\nstage lowered\nb0:\n";
    EXPECT_EQ(parse_error(lowered + "r0 = mov vpm slot $1:s2\nend"), "no error");
    EXPECT_EQ(parse_error(lowered + "r0 = mov vpm slot $1:r1\nend"), "k.mir:4: error: $1:r1 is in no slot");
    EXPECT_EQ(parse_error(lowered + "r0 = mov s2\nend"), "k.mir:4: error: s2 is not a register or a port");
    EXPECT_EQ(parse_error(lowered + "s2 = mov r0\nend"), "k.mir:4: error: s2 is not a register or a port");
    EXPECT_THAT(parse_error("kernel k\nb0:\n?1:r0 = mov.setf 1\nend"), ::testing::EndsWith("cannot have a location"));
}

std::string compile_error(const std::string& text) {
    try {
        (void)compiler::compile({"k.mir", text, compiler::Language::machine_ir}, {});
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(MachineIr, GivesNoProgramThatAProgramFileWouldRefuse) {
    EXPECT_EQ(compile_error("kernel k\ntakes_turns\nb0:\nend"),
              "k.mir: error: a kernel takes turns, but has no groups");
    EXPECT_EQ(compile_error("kernel k\nstage lowered\nreads argument 3\nb0:\nnop\nend"),
              "k.mir: error: a uniform names a parameter that does not exist");
}

TEST(MachineIr, RefusesALoweredOperationOnALargeConstant) {
    EXPECT_EQ(compile_error("kernel k\nstage lowered\nb0:\nr0 = add r1, 15\nend"), "no error");
    EXPECT_THAT(compile_error("kernel k\nstage lowered\nb0:\nr0 = add r1, 30\nend"),
                ::testing::EndsWith("`r0 = add r1, 30`: only `mov` takes a constant that is no small immediate"));
}

TEST(MachineIr, RefusesAPairWhoseSecondHalfReadsTheFirst) {
    const std::string start = "kernel k\nstage lowered\nb0:\n";
    EXPECT_EQ(parse_error(start + "r0 = add r1, r2; r1 = fmul r2, r2\nend"), "no error");
    EXPECT_THAT(parse_error(start + "r0 = add r1, r2; r1 = fmul r0, r2\nend"), ::testing::HasSubstr("cannot share"));
}

}  // namespace
}  // namespace qpulab::testing
