#include "tests/oracle/oracle.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/load_program.h"
#include "runtime/report/text.h"
#include "support/files.h"
#include "tests/oracle/process.h"

namespace qpulab::testing {
namespace {

namespace fs = std::filesystem;
using runtime::Bytes;

std::string write_launch(const ScratchFolder& folder, const KernelText& kernel) {
    folder.write("kernel.cl", kernel.source);
    return folder.write("launch.toml", "source = \"kernel.cl\"\n" + kernel.launch);
}

/// All that PoCL is told, but for the arguments.
std::vector<std::string> pocl_command(const runtime::LaunchFile& file, const runtime::PreparedLaunch& launch,
                                      const compiler::Options& options) {
    std::string build = "-cl-std=CL1.2 -cl-single-precision-constant -cl-opt-disable -w";
    // A folder that is new each time would defeat PoCL's cache.
    if (read_text(file.source).find("#include") != std::string::npos)
        build += " -I" + file.source.parent_path().string();
    for (const std::string& word : options.build_options) build += " " + word;
    const runtime::Range& range = launch.dispatch.plan.value().range;
    std::vector<std::string> words{file.source.string(), launch.kernel.name, build, std::to_string(range.dimensions)};
    for (const isa::Extent& extent : {range.global, range.local.value(), range.offset}) {
        for (const std::uint32_t length : extent) words.push_back(std::to_string(length));
    }
    return words;
}

void ask_pocl(const std::vector<std::string>& words) {
    static std::optional<Conversation> runner;
    if (!runner) {
        runner.emplace(std::vector<std::string>{"env", "OCL_ICD_VENDORS=pocl.icd", "POCL_WORK_GROUP_METHOD=loops",
                                                fmt::format("POCL_CACHE_DIR={}", QPULAB_POCL_CACHE),
                                                QPULAB_POCL_RUNNER});
    }
    if (runner->ask(fmt::format("{}", fmt::join(words, "\t")))) return;
    runner.reset();
    throw PoclFailure("PoCL failed, crashed or hung");
}

std::vector<Bytes> run_on_pocl(std::vector<std::string> words, const runtime::Arguments& arguments) {
    const ScratchFolder folder;
    const auto write = [&](const Bytes& bytes) {
        return folder.write(std::to_string(words.size()), std::string(bytes.begin(), bytes.end()));
    };
    std::vector<std::string> buffer_files;
    for (const auto& parameter : arguments.parameters) {
        if (const auto* buffer = std::get_if<runtime::BufferIndex>(&parameter)) {
            buffer_files.push_back(write(arguments.buffers[buffer->index].bytes));
            words.insert(words.end(), {"buffer", buffer_files.back()});
        } else if (const auto* local = std::get_if<runtime::LocalArgument>(&parameter)) {
            words.insert(words.end(), {"local", std::to_string(local->size)});
        } else {
            words.insert(words.end(), {"value", write(std::get<Bytes>(parameter))});
        }
    }
    ask_pocl(words);

    std::vector<Bytes> buffers;
    for (const std::string& path : buffer_files) {
        const std::string bytes = read_file(path);
        buffers.emplace_back(bytes.begin(), bytes.end());
    }
    return buffers;
}

void expect_no_diagnostic(const runtime::Report& report) {
    EXPECT_TRUE(report.diagnostics.empty()) << runtime::to_text(report.diagnostics);
}

std::vector<runtime::RunResult> compare_with_pocl(const fs::path& launch_file,
                                                  const std::vector<Configuration>& configurations) {
    const runtime::LaunchFile file = runtime::read_launch_file(launch_file);
    std::vector<runtime::RunResult> results;
    std::vector<std::string> reference_command;
    std::vector<Bytes> reference;
    for (const auto& [build, simulation] : configurations) {
        compiler::Options options = runtime::options_for(file, build);
        options.verify_each = true;
        SCOPED_TRACE(fmt::format("{}, build {}, at -O{}", launch_file.string(), results.size(), options.level));
        runtime::PreparedLaunch launch = prepare_launch(file, load_program(file, options).program, simulation);
        if (const auto command = pocl_command(file, launch, options); command != reference_command) {
            reference = run_on_pocl(command, launch.arguments);
            reference_command = command;
        }

        const runtime::RunResult& result = results.emplace_back(runtime::finish_launch(std::move(launch)));
        expect_no_diagnostic(result.report);
        for (std::size_t i = 0; i < reference.size(); ++i) {
            const auto difference = describe_difference(result.buffers[i], reference[i], runtime::between_builds);
            EXPECT_FALSE(difference.has_value()) << *difference;
        }
    }
    return results;
}

}  // namespace

std::vector<compiler::Options> both_levels() { return {{.level = 0}, {.level = 2}}; }

std::vector<runtime::RunResult> expect_matches_pocl(const fs::path& launch_file,
                                                    const std::vector<compiler::Options>& builds,
                                                    const runtime::SimulationOptions& simulation) {
    std::vector<Configuration> configurations;
    configurations.reserve(builds.size());
    for (const compiler::Options& build : builds) configurations.push_back({build, simulation});
    return compare_with_pocl(launch_file, configurations);
}

std::vector<runtime::RunResult> expect_matches_pocl(const KernelText& kernel,
                                                    const std::vector<compiler::Options>& builds,
                                                    const runtime::SimulationOptions& simulation) {
    const ScratchFolder folder;
    return expect_matches_pocl(write_launch(folder, kernel), builds, simulation);
}

void expect_each_matches_pocl(const KernelText& kernel, const std::vector<Configuration>& configurations) {
    const ScratchFolder folder;
    compare_with_pocl(write_launch(folder, kernel), configurations);
}

runtime::RunResult expect_runs_clean(const KernelText& kernel, compiler::Options options,
                                     const runtime::SimulationOptions& simulation) {
    const ScratchFolder folder;
    options.verify_each = true;
    runtime::RunResult result =
        run_launch(runtime::read_launch_file(write_launch(folder, kernel)), options, simulation);
    expect_no_diagnostic(result.report);
    return result;
}

std::vector<runtime::Number> values_of(const runtime::RunResult& result, const std::string& buffer) {
    const auto found = std::ranges::find(result.buffers, buffer, &runtime::Buffer::name);
    if (found == result.buffers.end()) throw std::invalid_argument("no buffer is named " + buffer);
    const std::vector<runtime::Component> components = runtime::components_of(found->element);
    std::vector<runtime::Number> values;
    for (std::size_t start = 0; start < found->bytes.size(); start += found->element.size) {
        for (const auto& part : components)
            values.push_back(runtime::load_scalar(&found->bytes[start + part.offset], part.type));
    }
    return values;
}

std::vector<fs::path> launch_files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::path& path : fs::recursive_directory_iterator(QPULAB_KERNELS / folder)) {
        if (path.extension() == ".toml") files.push_back(path);
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace qpulab::testing
