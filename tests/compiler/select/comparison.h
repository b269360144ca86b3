#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "compiler/compiler.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {

/// One kernel's runs with a pass and without. Both have matched PoCL, with no diagnostic.
struct Comparison {
    emulator::Results with;
    emulator::Results without;
    std::string remarks;  ///< Of that pass.
};

inline Comparison compare_pass(const std::string& pass, const KernelText& kernel, compiler::Options options = {}) {
    compiler::Options off = options;
    off.disabled_passes.push_back(pass);
    const auto runs = expect_matches_pocl(kernel, {options, off});
    options.remarks = {pass};
    options.guards = {
        {runtime::parse_launch_file("source = 'k.cl'\n" + kernel.launch, "k.toml").range.value().local, true}};
    return {runs[0].report.results, runs[1].report.results,
            compiler::compile({"k.cl", kernel.source}, options).warnings};
}

inline std::filesystem::path launch_file_named(const std::string& name) {
    const auto files = launch_files_in("bench");
    return *std::ranges::find(files, name, [](const std::filesystem::path& path) { return path.stem().string(); });
}

inline std::string random_words(int count, int most = 1000) {
    return fmt::format("{{ count = {}, fill = 'random', min = 0, max = {} }}", count, most);
}

}  // namespace qpulab::testing
