#include "runtime/flags.h"

#include <fmt/format.h>

#include "runtime/capture/capture_file.h"
#include "runtime/simulation.h"
#include "runtime/words.h"
#include "support/files.h"

namespace qpulab::runtime {

compiler::Options CompileFlags::options() const {
    compiler::Options options = rest;
    if (level) options.build_options.push_back("-O" + std::to_string(*level));
    for (const std::string& definition : definitions) options.build_options.push_back("-D" + definition);
    for (const std::string& folder : include_folders) options.build_options.push_back("-I" + folder);
    return options;
}

SimulationOptions SimulationFlags::options() const {
    SimulationOptions options{.qpus = qpus, .timed = !untimed, .check = check, .jitter = jitter};
    if (board) options.board = emulator::find_board(*board);
    if (max_cycles) options.max_cycles = *max_cycles;
    return options;
}

Capture read_capture(const std::filesystem::path& path, const SimulationFlags& flags) {
    Capture capture = parse_capture_file(read_file(path), path.string());
    if (flags.board) capture.board = emulator::find_board(*flags.board);
    if (flags.untimed) capture.options.timed = false;
    if (flags.qpus) capture.options.qpus = *flags.qpus;
    if (flags.max_cycles) capture.options.max_cycles = *flags.max_cycles;
    capture.options.jitter = flags.jitter;
    return capture;
}

std::string launch_file_options(const compiler::Options& options, const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    std::vector<std::string> words;
    for (const std::string& word : options.build_options) {
        if (word.starts_with("-D")) words.push_back(as_word(word));
        if (!word.starts_with("-I")) continue;
        const fs::path given = word.substr(2);
        words.push_back(
            as_word("-I" + (given.is_absolute() ? given : fs::proximate(fs::current_path() / given, folder)).string()));
    }
    return fmt::to_string(fmt::join(words, " "));
}

}  // namespace qpulab::runtime
