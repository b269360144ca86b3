#pragma once

// What each command is asked to do, free of the library that parses it. Commands throw InputError.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/flags.h"

namespace qpulab::cli {

using runtime::CompileFlags;
using runtime::SimulationFlags;

enum ExitStatus : std::uint8_t { success = 0, kernel_failed = 1, unusable_input = 2, internal_error = 70 };

struct BenchFlags {
    std::vector<std::string> inputs;
    std::vector<std::string> sweeps;
    bool ablate = false;
    bool floor = false;
    bool merge = false;
    std::optional<unsigned> jobs;
    std::optional<std::string> shard;
    std::optional<std::string> baseline;
    std::optional<std::string> threshold;
    std::optional<std::string> new_baseline;
    std::optional<std::string> csv;
    std::optional<std::string> html;
};

struct Request {
    std::string file;
    std::optional<std::string> output;
    std::optional<std::string> emit;
    std::optional<std::string> kernel;
    std::optional<std::string> source;
    std::optional<std::string> save_folder;
    std::optional<std::string> save_as;
    bool force = false;
    std::vector<std::string> passes;
    std::optional<std::size_t> launch;
    std::vector<std::string> program;
    std::optional<std::string> capture_folder;
    bool report = false;
    bool profile = false;
    bool listing = false;
    std::optional<std::string> trace;
    bool json = false;
    BenchFlags bench;
    CompileFlags compilation;
    SimulationFlags simulation;
};

[[nodiscard]] int init(const Request& request);
[[nodiscard]] int run(const Request& request);
[[nodiscard]] int benchmark(const Request& request);
[[nodiscard]] int exec(const Request& request);
[[nodiscard]] int locate_icd(const Request& request);
[[nodiscard]] int compile(const Request& request);
[[nodiscard]] int assemble(const Request& request);
[[nodiscard]] int disassemble(const Request& request);
[[nodiscard]] int list_passes(const Request& request);
[[nodiscard]] int optimise(const Request& request);
[[nodiscard]] int bisect(const Request& request);

/// Drops every other kernel. Throws InputError if there is none of this name.
void keep_only(isa::Program& program, const std::string& name);

/// To standard output. Throws InputError if that fails.
void print(std::string_view text);
/// To standard error.
void print_message(std::string_view text);

}  // namespace qpulab::cli
