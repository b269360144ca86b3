#include "runtime/load_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/assembler/assembler.h"
#include "compiler/frontend/build_options.h"
#include "compiler/unknown_kernel.h"
#include "runtime/read_code.h"
#include "runtime/vc4c/signature.h"
#include "support/file_names.h"
#include "support/files.h"
#include "support/spelling.h"

namespace qpulab::runtime {
namespace {

namespace fs = std::filesystem;

bool is_opencl_c(const std::string& extension) { return extension == ".cl" || extension == ".opencl"; }

/// Joins `-D` and `-I` to the word that follows.
std::vector<std::string> joined(const std::vector<std::string>& words) {
    std::vector<std::string> result;
    for (const std::string& word : words) {
        if (!result.empty() && (result.back() == "-D" || result.back() == "-I")) {
            result.back() += word;
        } else {
            result.push_back(word);
        }
    }
    return result;
}

/// The compiler would refuse a bad one too, but cannot say where the launch file gave it.
void check_own_options(const LaunchFile& launch) {
    if (!is_opencl_c(extension_of(launch.source))) return;
    try {
        (void)frontend::clang_arguments_for(with_level_applied({.build_options = launch.options}).build_options);
    } catch (const InputError& error) {
        launch.fail_at("options", error.reason());
    }
}

void complete_vc4c_signature(const LaunchFile& launch, const compiler::Options& options, isa::Program& program) {
    if (program.kernels.empty() || !program.kernels.front().variants.front().vc4c) return;
    isa::Kernel& kernel = program.kernels[&kernel_for(launch, program) - program.kernels.data()];
    const auto from_source = [&]() -> std::optional<isa::Kernel> {
        const auto source = launch.replaced_source ? read_source(*launch.replaced_source) : std::nullopt;
        if (!source) return std::nullopt;
        return kernel_for(launch, compiler::compile(*source, options).output);
    };
    vc4c::complete_signature(kernel, from_source, launch.source.string());
}

}  // namespace

std::optional<compiler::Source> read_source(const fs::path& path) {
    using compiler::Language;
    const std::string extension = extension_of(path);
    if (is_opencl_c(extension)) return {{path.string(), read_text(path), Language::opencl_c}};
    if (extension == ".ll") return {{path.string(), read_text(path), Language::llvm_ir}};
    if (extension == ".bc") return {{path.string(), read_file(path, max_text_bytes), Language::llvm_ir}};
    if (extension == ".mir") return {{path.string(), read_text(path), Language::machine_ir}};
    return std::nullopt;
}

LoadedProgram load_assembly(const fs::path& path, const compiler::Options& options) {
    assembler::Options settings;
    for (const std::string& word : options.build_options) {
        if (word.starts_with("-I")) {
            settings.include_directories.emplace_back(word.substr(2));
        } else if (word.starts_with("-D")) {
            settings.definitions.push_back(word.substr(2));
        } else {
            throw InputError({path.string()}, fmt::format("assembly takes -D and -I, but not '{}'", word));
        }
    }
    assembler::Assembly assembly = assembler::assemble_file(path, settings);
    LoadedProgram loaded{.program = std::move(assembly.program)};
    for (const std::string& warning : assembly.warnings) loaded.warnings += warning + '\n';
    return loaded;
}

LoadedProgram load_program(const fs::path& path, const compiler::Options& options) {
    if (const auto source = read_source(path)) {
        auto compiled = compiler::compile(*source, options);
        return {std::move(compiled.output), std::move(compiled.warnings)};
    }
    if (extension_of(path) == ".qasm") return load_assembly(path, options);
    const bool asks_for_compiling = options.level != compiler::Options{}.level || !options.disabled_passes.empty() ||
                                    !options.enabled_passes.empty() || !options.plugins.empty() || options.stop_after ||
                                    options.loads != compiler::LoadPath::automatic ||
                                    options.lanes != compiler::LaneUse::automatic;
    const std::string warning =
        format_message({path.string()}, "warning", "it is compiled already, so the compiler's options do nothing");
    return {read_code(path), asks_for_compiling ? warning + '\n' : ""};
}

compiler::Options with_level_applied(compiler::Options options) {
    const auto is_level = [](const std::string& word) {
        return word.size() == 3 && word.starts_with("-O") && word[2] >= '0' && word[2] <= '3';
    };
    for (const std::string& word : options.build_options) {
        if (is_level(word)) options.level = word[2] - '0';
    }
    std::erase_if(options.build_options, is_level);
    return options;
}

compiler::Options options_for(const LaunchFile& launch, compiler::Options options) {
    std::vector<std::string> words = joined(launch.options);
    for (std::string& word : words) {
        if (word.starts_with("-I")) word = "-I" + (launch.folder / word.substr(2)).string();
    }
    // A caller's definition replaces the file's, where a compiler would warn of the second.
    const auto macro = [](const std::string& word) { return word.substr(0, word.find('=')); };
    for (const std::string& given : options.build_options) {
        if (given.starts_with("-D"))
            std::erase_if(words, [&](const auto& word) { return macro(word) == macro(given); });
    }
    options.build_options.insert(options.build_options.begin(), words.begin(), words.end());
    options.kernel = launch.kernel;
    options.guards = {{.local_size = launch.range ? launch.range->local : std::nullopt, .distinct_buffers = true}};
    if (launch.range) options.range = guard_for(*launch.range);
    return with_level_applied(std::move(options));
}

LoadedProgram load_program(const LaunchFile& launch, const compiler::Options& options) {
    std::error_code ignored;
    if (!fs::exists(launch.source, ignored)) {
        launch.fail_at("source", no_such_file(launch.source));
    }
    check_own_options(launch);
    try {
        LoadedProgram loaded = load_program(launch.source, options);
        complete_vc4c_signature(launch, options, loaded.program);
        return loaded;
    } catch (const compiler::UnknownKernel& error) {
        launch.fail_at("kernel", error.reason());
    }
}

const isa::Kernel& kernel_for(const LaunchFile& launch, const isa::Program& program) {
    std::vector<std::string> names;
    std::string listed;
    for (const isa::Kernel& kernel : program.kernels) {
        if (launch.kernel ? kernel.name == launch.kernel : program.kernels.size() == 1) return kernel;
        names.push_back(kernel.name);
        listed += fmt::format("{}'{}'", listed.empty() ? "" : ", ", kernel.name);
    }
    if (names.empty()) launch.fail_at("source", fmt::format("'{}' has no kernel", launch.source.string()));
    if (launch.kernel) launch.fail_at("kernel", unknown_name("kernel", *launch.kernel, names));
    launch.fail_at("source", fmt::format("there are several kernels, so name one with 'kernel': {}", listed));
}

}  // namespace qpulab::runtime
