// The commands that turn one form of a program into another.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "isa/code_file.h"
#include "isa/disassembler.h"
#include "isa/program_file.h"
#include "runtime/cpu_timer.h"
#include "runtime/load_program.h"
#include "runtime/pass_json.h"
#include "runtime/profile/ranges.h"
#include "runtime/report/json.h"
#include "support/file_names.h"
#include "support/files.h"
#include "support/spelling.h"

namespace qpulab::cli {
namespace {

namespace fs = std::filesystem;

/// `--emit`, or else what the name of the output suggests.
std::string format_of(const Request& request, std::string_view usual) {
    if (request.emit) return *request.emit;
    const std::string extension = extension_of(request.output.value_or(""));
    if (extension == ".qasm" || extension == ".s") return "asm";
    if (extension == ".ll") return "llvm";
    if (extension == ".hex" || extension == ".bin" || extension == ".mir") return extension.substr(1);
    if (extension == isa::program_file_extension) return "program";
    const std::optional<std::string> meant =
        extension == ".bc" ? ".ll" : nearest_name(extension, {".qasm", ".hex", ".bin", ".mir", ".qprog"});
    if (meant) {
        throw InputError({*request.output}, fmt::format("no output is named {}; did you mean {}? Or choose with --emit",
                                                        extension, *meant));
    }
    return std::string(usual);
}

void write_output(const Request& request, std::string_view format, std::string_view bytes) {
    if (request.output && request.output != "-") {
        OutputGuard guard(request);
        guard.add_inputs_of(request.file);
        guard.check(*request.output);
        write_file(*request.output, bytes);
    } else if (format == "bin" && isatty(STDOUT_FILENO) != 0) {
        throw InputError("binary code is not for a terminal: name a file with -o");
    } else if (!request.json) {
        print(bytes);
    }
}

std::string render_ranges(const isa::Program& program, const std::string& file) {
    for (const isa::Kernel& kernel : program.kernels) {
        if (!kernel.variants.at(0).peak_registers) {
            throw InputError({file}, "--emit ranges shows live ranges, which only our compiler records");
        }
    }
    return profile::ranges_listing(program, isa::source_from_disk());
}

std::string render(const isa::Program& program, std::string_view format, const std::string& file) {
    if (format == "asm") return isa::listing(program, isa::source_from_disk());
    if (format == "ranges") return render_ranges(program, file);
    if (format != "program" && format != "hex" && format != "bin") {
        throw InputError({file}, fmt::format("--emit {} needs OpenCL C, LLVM IR or machine IR", format));
    }
    if (program.kernels.empty()) throw InputError({file}, "the file has no kernel");
    if (format == "program") return isa::to_program_file(program);
    if (program.kernels.size() != 1) {
        throw InputError({file}, fmt::format("bare code is of one kernel, and there are {}: choose with --kernel",
                                             program.kernels.size()));
    }
    const std::vector<std::uint64_t>& code = program.kernels[0].variants.at(0).code;
    return format == "hex" ? isa::to_hex(code) : isa::to_bin(code);
}

/// What `compile` was given: a source, or a launch file that names one.
struct Input {
    fs::path source;
    compiler::Options options;
    std::optional<runtime::LaunchFile> launch;
};

Input read_input(const Request& request) {
    Input input{request.file, runtime::with_level_applied(request.compilation.options())};
    input.options.kernel = request.kernel;
    if (extension_of(input.source) != ".toml") return input;

    input.launch = runtime::read_launch_file(request.file);
    if (request.kernel) input.launch->kernel = request.kernel;
    input.source = input.launch->source;
    const std::vector<isa::Guard> general = input.options.guards;
    input.options = runtime::options_for(*input.launch, request.compilation.options());
    for (const isa::Guard& guard : general) {
        if (guard != input.options.guards.front()) input.options.guards.push_back(guard);
    }
    return input;
}

int translate(const Request& request, const std::string& format) {
    const Input input = read_input(request);
    if (const auto source = format == "llvm" || format == "mir" ? runtime::read_source(input.source) : std::nullopt) {
        if (request.json) throw InputError(fmt::format("--json counts instructions, and --emit {} makes none", format));
        const auto ir =
            (format == "llvm" ? compiler::compile_to_llvm_ir : compiler::compile_to_machine_ir)(*source, input.options);
        print_message(ir.warnings);
        write_output(request, format, ir.output);
        return success;
    }

    const runtime::CpuTimer timer;
    runtime::LoadedProgram loaded = input.launch ? runtime::load_program(*input.launch, input.options)
                                                 : runtime::load_program(input.source, input.options);
    const double seconds = timer.seconds();
    print_message(loaded.warnings);
    if (input.options.kernel) keep_only(loaded.program, *input.options.kernel);
    write_output(request, format, render(loaded.program, format, input.source.string()));
    if (request.json) print(runtime::to_json(loaded.program, seconds));
    return success;
}

/// What `compile` writes when neither `--emit` nor the name of the output says.
std::string_view usual_format(const Request& request) {
    const compiler::Options& options = request.compilation.rest;
    if (!options.stop_after || request.json) return request.output ? "program" : "asm";
    const std::vector<compiler::PassDescription> passes = compiler::describe_passes(options);
    const auto last = std::ranges::find(passes, *options.stop_after, &compiler::PassDescription::name);
    return last->makes == compiler::Language::llvm_ir ? "llvm" : "mir";
}

}  // namespace

int compile(const Request& request) { return translate(request, format_of(request, usual_format(request))); }

int optimise(const Request& request) {
    const compiler::Source source{request.file, read_text(request.file), compiler::Language::machine_ir};
    compiler::Options options = request.compilation.rest;
    options.verify_each = true;
    const auto [text, messages] = compiler::run_machine_passes(source, request.passes, options);
    print_message(messages);
    write_output(request, "mir", text);
    return success;
}

int assemble(const Request& request) {
    if (runtime::read_source(request.file))
        throw InputError({request.file}, "this is not assembly; 'compile' takes it");
    const runtime::CpuTimer timer;
    const runtime::LoadedProgram loaded = runtime::load_assembly(request.file, request.compilation.options());
    const std::string format = format_of(request, "hex");
    print_message(loaded.warnings);
    write_output(request, format, render(loaded.program, format, request.file));
    if (request.json) print(runtime::to_json(loaded.program, timer.seconds()));
    return success;
}

int disassemble(const Request& request) { return translate(request, "asm"); }

int list_passes(const Request& request) {
    const std::vector<compiler::PassDescription> passes = compiler::describe_passes(request.compilation.rest);
    if (request.json) {
        print(runtime::to_json(passes));
        return success;
    }
    std::size_t width = 0;
    for (const compiler::PassDescription& pass : passes) width = std::max(width, pass.name.size());
    for (const compiler::PassDescription& pass : passes) {
        const std::string when = pass.optional ? fmt::format("optional, from -O{}", pass.level) : "required";
        print(fmt::format("{:<{}}  {:<18}  {}\n", pass.name, width, when, pass.summary));
    }
    return success;
}

}  // namespace qpulab::cli
