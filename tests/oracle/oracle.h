#pragma once

// Tests of the compiler against an implementation that we did not write.
//
//     expect_matches_pocl({R"(kernel void k(global int* out) { out[get_global_id(0)] = 7; })",
//                          R"(global = [40]
//                             args.out = { count = 40 })"});
//
// PoCL is given the local size that we chose. It has a 64-bit size_t and pointers, and rounds to nearest.

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/options.h"
#include "runtime/run.h"

namespace qpulab::testing {

struct KernelText {
    std::string source;  ///< OpenCL C.
    std::string launch;  ///< A launch file without its `source`.
};

/// PoCL gave no result to compare with.
struct PoclFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// -O0 and -O2.
[[nodiscard]] std::vector<compiler::Options> both_levels();

/// For each of `builds`: compiles with verify_each, runs, requires that there is no diagnostic, and compares every
/// buffer with PoCL's, integers exactly and floats within runtime::between_builds. Returns the results, in order.
std::vector<runtime::RunResult> expect_matches_pocl(const std::filesystem::path& launch_file,
                                                    const std::vector<compiler::Options>& builds = both_levels(),
                                                    const runtime::SimulationOptions& simulation = {});
std::vector<runtime::RunResult> expect_matches_pocl(const KernelText& kernel,
                                                    const std::vector<compiler::Options>& builds = both_levels(),
                                                    const runtime::SimulationOptions& simulation = {});

struct Configuration {
    compiler::Options build;
    runtime::SimulationOptions simulation;
};

/// The same, where each build is simulated in a way of its own.
void expect_each_matches_pocl(const KernelText& kernel, const std::vector<Configuration>& configurations);

/// Without PoCL, for a test that knows the answer: compiles with verify_each, runs, and requires that there is no
/// diagnostic, which an unmet `[expect]` also is.
runtime::RunResult expect_runs_clean(const KernelText& kernel, compiler::Options options = {},
                                     const runtime::SimulationOptions& simulation = {});

/// The scalars of one buffer after a run, padding apart.
[[nodiscard]] std::vector<runtime::Number> values_of(const runtime::RunResult& result, const std::string& buffer);

/// Every launch file in and below a folder of the project's kernels/, sorted.
[[nodiscard]] std::vector<std::filesystem::path> launch_files_in(const std::filesystem::path& folder);

}  // namespace qpulab::testing
