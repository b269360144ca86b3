// Simulated instructions for each second of CPU time, with all 12 QPUs running. The chip itself runs 750 M.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <hwy/targets.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "compiler/assembler/assembler.h"
#include "emulator/machine.h"
#include "emulator/observer.h"

namespace qpulab::emulator {
namespace {

constexpr std::uint32_t bytes_per_program = 1 << 20;

/// The body of a loop. r3 holds each lane's address in the program's data, and rb31 the program's number.
struct Workload {
    std::string name;
    std::string body;
    unsigned passes;
};

/// Both ALUs in every instruction, with float and integer operations, conditions and flags, in no pattern.
std::string arithmetic(unsigned instructions) {
    constexpr std::array add_operations{"fadd", "fsub", "fmin", "add", "sub", "shl", "asr", "and", "xor", "max"};
    constexpr std::array mul_operations{"fmul", "fmul", "mul24", "v8min"};
    constexpr std::array suffixes{"", "", "", "", "", ".setf", ".ifz", ".ifnn"};
    std::mt19937 random(1);
    const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
    std::string text;
    for (unsigned index = 0; index < instructions; ++index) {
        const char* add = any(add_operations);
        const char* suffix = any(suffixes);
        const char* mul = any(mul_operations);
        text += fmt::format("{}{} ra{}, ra{}, r{}; {} r{}, rb{}, r{}\n", add, suffix, index % 8, (index + 4) % 8,
                            index % 3, mul, (index + 1) % 3, index % 8, (index + 2) % 3);
    }
    return text;
}

std::vector<Workload> workloads() {
    const std::string next_line = "ldi r2, 64\nadd r3, r3, r2\n";
    return {
        {"short_loop", arithmetic(8), 20000},
        {"compute", arithmetic(200), 1000},
        {"beyond_icache", arithmetic(2000), 100},
        {"tmu", "mov t0s, r3\nadd t1s, r3, 4\n" + next_line + "ldtmu0\nmov r0, r4; ldtmu1\nfadd r0, r0, r4\n", 8000},
        {"dma",
         "mov r0, rb31\nldi r1, vpm_setup(1, 1, h32(0))\nadd vw_setup, r0, r1\nmov vpm, r3\nshl r0, r0, 7\n"
         "ldi r1, vdw_setup_0(1, 16, dma_h32(0, 0))\nadd vw_setup, r0, r1\nmov vw_addr, r3\n" +
             next_line + "mov -, vw_wait\n",
         8000},
        {"synchronising", "mov.always -, mutex\nsrel -, 0\nmov mutex, r0\nsacq -, 0\n", 10000},
    };
}

Machine prepare(const Workload& workload, const MachineOptions& options) {
    const assembler::Assembly assembly = assembler::assemble(
        fmt::format("shl r3, elem_num, 2\nadd r3, r3, unif\nmov rb31, unif\nldi ra31, {}\nnop\n:loop\n{}"
                    "sub.setf ra31, ra31, 1\nbrr.anynz -, r:loop\nnop\nnop\nnop\nnop; thrend\nnop\nnop\n",
                    workload.passes, workload.body));
    const auto code = std::as_bytes(std::span(assembly.variant().code));
    Machine machine(find_board("pi2"), options);
    Memory& memory = machine.memory();
    const Address entry = memory.allocate("code", code.size());
    memory.write(entry, code);
    for (unsigned program = 0; program < qpu_count; ++program) {
        const Address uniforms = memory.allocate("uniforms", 8);
        memory.write_word(uniforms, memory.allocate("data", bytes_per_program));
        memory.write_word(uniforms + 4, program);
        machine.queue(entry, uniforms);
    }
    return machine;
}

class Follower : public Observer {
    [[nodiscard]] bool follows_instructions() const override { return true; }
};

/// How a run is made. The defaults are those of `qpulab run`.
struct Manner {
    MachineOptions options;
    std::int64_t target = 0;  ///< Highway's; 0 for the best.
    bool steps = false;
    bool is_followed = false;
};

void simulate(benchmark::State& state, const Workload& workload, const Manner& manner) {
    hwy::SetSupportedTargetsForTest(manner.target);
    const Machine start = prepare(workload, manner.options);
    Follower follower;
    double instructions = 0;
    double board_seconds = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        Machine machine = start;
        if (manner.is_followed) machine.observe(&follower);
        while ((manner.steps ? machine.step() : machine.run()) == Status::running) {
        }
        const Results results = machine.results();
        if (!results.diagnostics.empty()) state.SkipWithError(results.diagnostics.front().message.c_str());
        instructions += static_cast<double>(results.instructions_executed());
        board_seconds += machine.board().seconds(results.cycles);
    }
    state.counters["instructions"] = {instructions, benchmark::Counter::kIsRate};
    if (manner.options.timed) state.counters["board_seconds"] = {board_seconds, benchmark::Counter::kIsRate};
}

void copy(benchmark::State& state, const Workload& workload) {
    Machine machine = prepare(workload, {});
    machine.run_until(100'000);
    for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(Machine(machine));
}

void add(const std::string& name, const Workload& workload, const Manner& manner) {
    benchmark::RegisterBenchmark(name.c_str(), simulate, workload, manner)->Unit(benchmark::kMillisecond);
}

void register_benchmarks() {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        for (const Workload& workload : workloads()) {
            const std::string name = fmt::format("{}/{}", hwy::TargetName(target), workload.name);
            add(name + "/timed", workload, {.target = target});
            add(name + "/untimed", workload, {.options = {.timed = false}, .target = target});
        }
    }
    for (const Workload& workload : workloads()) {
        // Set beside a whole run, this shows whether time grows in proportion to the work.
        add("tenth/" + workload.name, {workload.name, workload.body, workload.passes / 10}, {});
        add("stepped/" + workload.name, workload, {.steps = true});
        add("followed/" + workload.name, workload, {.is_followed = true});
        benchmark::RegisterBenchmark(("copy/" + workload.name).c_str(), copy, workload)->Unit(benchmark::kMicrosecond);
    }
}

}  // namespace
}  // namespace qpulab::emulator

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    qpulab::emulator::register_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
