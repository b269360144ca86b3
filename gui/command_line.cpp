#include "gui/command_line.h"

#include "runtime/words.h"
#include "support/spelling.h"

namespace qpulab::gui {

CommandLine::CommandLine(const QStringList& words) {
    parser_.setApplicationDescription(
        "Debugger for the Raspberry Pi's VideoCore IV GPU.\n\nExample:\n  qpulab-gui saxpy.toml --break 5");
    parser_.addPositionalArgument("FILE", "A launch file, a program or a capture.", "[FILE]");
    const QList<QCommandLineOption> options{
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
    };
    parser_.addOptions(options);
    if (!parser_.parse(words)) {
        const QString unknown = parser_.unknownOptionNames().value(0);
        if (unknown.size() < 2) throw InputError(parser_.errorText().toStdString() + " See --help.");
        std::vector<std::string> known;
        for (const QCommandLineOption& option : options) {
            if (const QString name = option.names().back(); name.size() > 1) known.push_back("--" + name.toStdString());
        }
        throw InputError(unknown_name("option", "--" + unknown.toStdString(), known));
    }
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

std::vector<std::string> CommandLine::values(const QString& option) const {
    std::vector<std::string> all;
    for (const QString& value : parser_.values(option)) all.push_back(value.toStdString());
    return all;
}

std::vector<std::string> CommandLine::passes(const QString& option) const {
    std::vector<std::string> names = runtime::split(parser_.values(option).join(',').toStdString(), ",");
    std::erase(names, "");
    return names;
}

debug::Request CommandLine::request() const {
    runtime::CompileFlags compilation{.definitions = values("D"),
                                      .include_folders = values("I"),
                                      .rest = {.disabled_passes = passes("disable"),
                                               .enabled_passes = passes("enable"),
                                               .lanes = choice<compiler::LaneUse>("lanes", runtime::lane_use_names),
                                               .loads = choice<compiler::LoadPath>("loads", runtime::load_path_names),
                                               .plugins = values("plugin")}};
    if (has("O")) compilation.level = number("O", 0, 3);
    runtime::SimulationFlags simulation{.untimed = has("untimed"), .check = has("check")};
    if (has("board")) simulation.board = text("board").toStdString();
    if (has("qpus")) simulation.qpus = number("qpus", 1, emulator::qpu_count);
    if (has("max-cycles")) simulation.max_cycles = number("max-cycles", 1, INT64_MAX);
    (void)simulation.options();  // an unknown board is refused before there is a window
    return {.compilation = compilation.options(), .simulation = simulation};
}

}  // namespace qpulab::gui
