#include "gui/command_line.h"

#include "support/spelling.h"

namespace qpulab::gui {

CommandLine::CommandLine(const QStringList& words) {
    parser_.setApplicationDescription(
        "Debugger for the Raspberry Pi's VideoCore IV GPU.\n\nExample:\n  qpulab-gui kernels/bench/mandelbrot.toml "
        "--break 14");
    parser_.addPositionalArgument("FILE", "A launch file, a program or a capture.", "[FILE]");
    parser_.addOptions({
        {{"h", "help"}, "Show this help."},
        {"version", "Show the version."},
        {"screenshot", "Run the launch, save the window as a picture, and exit.", "F.png"},
        {"break", "Set a breakpoint on this line of the source, and run to it.", "LINE"},
        {"workspace", "Start in step, memory, timeline, live-ranges or optimise.", "NAME"},
        {"theme", "light or dark.", "NAME"},
        {"O", "Optimisation level, 0 to 3 (default 2).", "LEVEL"},
        {"D", "Define a macro.", "NAME[=VALUE]"},
        {"I", "Look here for included files.", "DIR"},
        {"disable", "Leave out an optional pass.", "PASS"},
        {"enable", "Run a pass that the level leaves out.", "PASS"},
        {"plugin", "Add the passes of a shared library.", "FILE"},
        {"lanes", "What the 16 lanes hold: auto, items or vector.", "USE"},
        {"loads", "How memory is read: auto, tmu or dma.", "PATH"},
        {"board", "pi1, pi2 (default), pi3, pi3plus, zero or a profile's file.", "NAME"},
        {"qpus", "Use this many QPUs, 1 to 12.", "N"},
        {"untimed", "Give no unit any latency."},
        {"max-cycles", "Fail a launch that runs longer.", "N"},
        {"check", "Look for uninitialised values, races and divergent barriers."},
    });
    if (!parser_.parse(words)) throw InputError(parser_.errorText().toStdString() + " See --help.");
    if (parser_.positionalArguments().size() > 1) throw InputError("give one file; see --help");
    if (file().isEmpty() && has("break")) throw InputError("--break needs a file");
}

std::uint64_t CommandLine::number(const QString& option, std::uint64_t least, std::uint64_t most) const {
    bool is_number = false;
    const std::uint64_t value = text(option).toULongLong(&is_number);
    if (is_number && value >= least && value <= most) return value;
    throw InputError(QString("%1%2 must be a whole number from %3 to %4")
                         .arg(option.size() == 1 ? "-" : "--", option)
                         .arg(least)
                         .arg(most)
                         .toStdString());
}

std::size_t CommandLine::index_of_choice(const QString& option, const std::vector<std::string>& names) const {
    const std::string given = has(option) ? text(option).toStdString() : names.front();
    const auto found = std::ranges::find(names, given);
    if (found == names.end()) throw InputError(unknown_name("choice of --" + option.toStdString(), given, names));
    return found - names.begin();
}

debug::Request CommandLine::request() const {
    debug::Request request;
    compiler::Options& options = request.compilation;
    if (has("O")) request.set_level(static_cast<int>(number("O", 0, 3)));
    for (const QString prefix : {"D", "I"}) {
        for (const QString& value : parser_.values(prefix))
            options.build_options.push_back(('-' + prefix + value).toStdString());
    }
    for (const QString& pass : parser_.values("disable").join(',').split(',', Qt::SkipEmptyParts))
        options.disabled_passes.push_back(pass.toStdString());
    for (const QString& pass : parser_.values("enable").join(',').split(',', Qt::SkipEmptyParts))
        options.enabled_passes.push_back(pass.toStdString());
    for (const QString& plugin : parser_.values("plugin")) options.plugins.push_back(plugin.toStdString());
    options.lanes = choice<compiler::LaneUse>("lanes", {"auto", "items", "vector"});
    options.loads = choice<compiler::LoadPath>("loads", {"auto", "tmu", "dma"});
    request.simulation.timed = !has("untimed");
    request.simulation.check = has("check");
    if (has("board")) request.simulation.board = emulator::find_board(text("board").toStdString());
    if (has("qpus")) request.simulation.qpus = number("qpus", 1, emulator::qpu_count);
    if (has("max-cycles")) request.simulation.max_cycles = number("max-cycles", 1, INT64_MAX);
    return request;
}

}  // namespace qpulab::gui
