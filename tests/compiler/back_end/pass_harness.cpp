#include "tests/compiler/back_end/pass_harness.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "compiler/compiler.h"
#include "runtime/report/text.h"
#include "runtime/run.h"

namespace qpulab::testing {
namespace {

constexpr std::string_view harness_signature = R"(kernel k
    parameter in global_pointer u32
    parameter out global_pointer u32
)";

constexpr std::string_view harness_launch = R"(source = "k.mir"
global = [16]
args.in = { count = 64, fill = "random", min = 0, max = 1000 }
args.out = { count = 160 })";

compiler::Source machine_source(const std::string& text) { return {"k.mir", text, compiler::Language::machine_ir}; }

runtime::RunResult simulate_text(const std::string& text) {
    const isa::Program program = compiler::compile(machine_source(text), {.level = 0, .verify_each = true}).output;
    runtime::RunResult result =
        runtime::finish_launch(prepare_launch(runtime::parse_launch_file(harness_launch, "k.toml"), program, {}));
    EXPECT_TRUE(result.report.diagnostics.empty()) << runtime::to_text(result.report.diagnostics) << text;
    return result;
}

std::vector<std::string> text_lines(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream >> std::ws, line);) lines.push_back(line);
    return lines;
}

PassRun run_on_text(const std::vector<std::string>& passes, const std::string& function) {
    const auto [text, messages] =
        compiler::run_machine_passes(machine_source(function), passes, {.verify_each = true, .remarks = {"all"}});
    const runtime::RunResult before = simulate_text(function);
    const runtime::RunResult after = simulate_text(text);
    EXPECT_EQ(before.buffers[1].bytes, after.buffers[1].bytes) << text;

    PassRun run{text, {}, before.report.results.cycles, after.report.results.cycles};
    for (const std::string& line : text_lines(messages)) {
        const std::size_t start = line.find("remark: ") + std::string_view("remark: ").size();
        run.remarks.push_back(line.substr(start, line.rfind(" [") - start));
    }
    return run;
}

}  // namespace

std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

std::string loop_around(const std::string& body, const std::string& after) {
    return "jump to b1\nb1:\n%1 = phi b0 %101, b1 %4\n%2 = phi b0 10, b1 %5\n" + body +
           "%4 = add %1, %3\n%5 = sub %2, 1\n?6 = mov.setf %5\nbranch.ifnz by ?6 to b1, b2\nb2:\n" + after;
}

std::string ssa_function(const std::string& blocks) {
    std::string text =
        fmt::format("{}stage ssa\nb0:\n%100 = uniform argument\n%102 = uniform argument 1\n%101 = mov elem_num\n",
                    harness_signature);
    for (const std::string& line : text_lines(blocks)) {
        text += line.starts_with("yield ")
                    ? fmt::format("vpm_write 0x1a00, {}\ndma_store 0x80904000, %102\nwait_store\nend\n", line.substr(6))
                    : line + '\n';
    }
    return text;
}

PassRun run_ssa_passes(const std::vector<std::string>& passes, const std::string& blocks) {
    PassRun run = run_on_text(passes, ssa_function(blocks));
    std::string shown;
    for (const std::string& line : text_lines(run.text.substr(run.text.find("b0:") + 3))) {
        const bool is_harness = line.starts_with("%100 ") || line.starts_with("%101 ") || line.starts_with("%102 ") ||
                                line.starts_with("dma_store") || line == "wait_store" || line == "end";
        if (line.starts_with("vpm_write")) {
            shown += "yield" + line.substr(line.find(',') + 1) + '\n';
        } else if (!is_harness) {
            shown += line + '\n';
        }
    }
    run.text = shown;
    return run;
}

PassRun run_lowered_passes(const std::vector<std::string>& passes, const std::string& body) {
    constexpr std::array registers{"r0", "r1", "r2", "r3", "ra1", "ra2", "ra3", "rb1", "rb2", "rb3"};
    std::string before = "rb4 = mov unif\nrb5 = mov unif\nra4 = mov 3\n";
    std::string after = "vw_setup = mov 0x1a00\n";
    for (std::size_t index = 0; index < registers.size(); ++index) {
        before += fmt::format("{0} = add elem_num, {1}\n{0} = itof {0}\n", registers[index], index + 1);
        after += fmt::format("vpm = mov {}\n", registers[index]);
    }
    const bool branches = body.find("branch") != std::string::npos;
    PassRun run = run_on_text(
        passes,
        fmt::format(
            "{}stage lowered\nreads argument 0\nreads argument 1\nb0:\n{}mov vw_wait\njump to b1\nb1:\n{}{}b2:\n{}"
            "vw_setup = mov 0x85104000\nvw_addr = mov rb5\nmov vw_wait\nend\n",
            harness_signature, before, body, branches ? "" : "jump to b2\n", after));
    const std::size_t start = run.text.find("b1:\n") + 4;
    std::string shown;
    for (const std::string& line : text_lines(run.text.substr(start, run.text.find("b2:\n") - start))) {
        if (line != "jump to b2") shown += line + '\n';
    }
    run.text = shown;
    return run;
}

}  // namespace qpulab::testing
