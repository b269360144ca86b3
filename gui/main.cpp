#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <QThread>
#include <cstdio>

#include "gui/main_window.h"
#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/launch/draft.h"
#include "runtime/report/text.h"
#include "support/files.h"
#include "support/spelling.h"

namespace qpulab::gui {
namespace {

enum ExitStatus : std::uint8_t { success = 0, kernel_failed = 1, unusable_input = 2 };

class CommandLine {
public:
    /// Needs no display, so that --help works anywhere.
    explicit CommandLine(const QStringList& words) {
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

    [[nodiscard]] bool has(const QString& option) const { return parser_.isSet(option); }
    [[nodiscard]] QString text(const QString& option) const { return parser_.value(option); }
    [[nodiscard]] QString file() const { return parser_.positionalArguments().value(0); }
    [[nodiscard]] QString help() const { return parser_.helpText(); }

    [[nodiscard]] std::uint64_t number(const QString& option, std::uint64_t least, std::uint64_t most) const {
        bool is_number = false;
        const std::uint64_t value = text(option).toULongLong(&is_number);
        if (is_number && value >= least && value <= most) return value;
        throw InputError(QString("%1%2 must be a whole number from %3 to %4")
                             .arg(option.size() == 1 ? "-" : "--", option)
                             .arg(least)
                             .arg(most)
                             .toStdString());
    }

    template <typename Enum>
    [[nodiscard]] Enum choice(const QString& option, const std::vector<std::string>& names) const {
        const std::string given = has(option) ? text(option).toStdString() : names.front();
        const auto found = std::ranges::find(names, given);
        if (found == names.end()) throw InputError(unknown_name("choice of --" + option.toStdString(), given, names));
        return static_cast<Enum>(found - names.begin());
    }

    [[nodiscard]] debug::Request request() const {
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

private:
    QCommandLineParser parser_;
};

void settle(Models& models) {
    // What one pass of events finishes can ask for more.
    for (int quiet = 0; quiet < 3; quiet = models.is_idle() ? quiet + 1 : 0) {
        QThread::msleep(5);
        QApplication::processEvents();
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

/// With nobody to fill in a form, a bare program runs with the form's first guesses.
debug::Request unattended_request(debug::Request request, const std::filesystem::path& path) {
    const auto launch = debug::launch_for(path);
    request.path = launch.value_or(path);
    if (!launch)
        request.launch_text =
            to_launch_file(runtime::draft_launch(runtime::read_kernels(path).front(), path.filename()));
    return request;
}

int take_screenshot(MainWindow& window, const std::string& path) {
    Models& models = window.models();
    settle(models);
    if (models.debugger.breakpoints().empty()) models.debugger.run(debug::Heading::forwards);
    settle(models);
    QBuffer picture;
    window.grab().save(&picture, "PNG");
    write_file(path, picture.data().toStdString());

    for (const auto& [position, severity, text] : models.project.messages())
        std::fprintf(stderr, "%s\n", format_message(position, severity, text).c_str());
    if (models.project.has_failed()) return unusable_input;
    const auto& survey = models.project.findings().survey;
    if (survey) std::fputs(runtime::to_text(survey->report.diagnostics).c_str(), stderr);
    return survey && survey->report.failed() ? kernel_failed : success;
}

void break_after_first_build(Models& models, std::uint32_t line) {
    QObject::connect(
        &models.project, &Project::built, &models.debugger,
        [&models, line] {
            const auto& build = models.project.build();
            if (!build || build->request.is_capture()) return;
            models.debugger.toggle_breakpoint(
                debug::FileLine{debug::canonical_name(build->request.launch_file().source), line});
            models.debugger.run(debug::Heading::forwards);
        },
        Qt::SingleShotConnection);
}

int run(int argc, char** argv) {
    QStringList words;
    for (const char* word : std::span(argv, argc)) words << QString::fromLocal8Bit(word);
    const CommandLine line(words);
    if (line.has("help") || line.has("version")) {
        const QCoreApplication names_program(argc, argv);
        std::fputs(line.has("help") ? qUtf8Printable(line.help()) : "qpulab-gui " QPULAB_VERSION "\n", stdout);
        return success;
    }
    const debug::Request defaults = line.request();
    const auto task =
        line.choice<Workspaces::Task>("workspace", {"step", "memory", "timeline", "live-ranges", "optimise"});
    const auto theme = line.choice<Theme>("theme", {"light", "dark"});
    const bool is_unattended = line.has("screenshot");
    if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM") && qEnvironmentVariableIsEmpty("DISPLAY") &&
        qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        if (!is_unattended) throw InputError("there is no display to open a window on; --screenshot needs none");
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }

    // The platform without a display warns of each thing that it cannot do.
    if (is_unattended) QLoggingCategory::setFilterRules("default.warning=false");

    int only_name = 1;  // Qt would take some of our options for its own
    const QApplication application(only_name, argv);
    std::setlocale(LC_NUMERIC, "C");
    QSettings settings("qpulab", "qpulab-gui");
    const bool was_dark = settings.value("dark", current_theme() == Theme::dark).toBool();
    apply_theme(line.has("theme") || is_unattended ? theme : was_dark ? Theme::dark : Theme::light);
    MainWindow window(defaults, is_unattended ? nullptr : &settings);
    window.show();
    if (!line.file().isEmpty()) {
        is_unattended ? window.open(unattended_request(defaults, line.file().toStdString())) : window.open(line.file());
        if (window.workspaces().task()) window.workspaces().switch_to(task);
        if (line.has("break") && window.workspaces().task())
            break_after_first_build(window.models(), line.number("break", 1, INT32_MAX));
    }
    return is_unattended ? take_screenshot(window, line.text("screenshot").toStdString()) : QApplication::exec();
}

}  // namespace
}  // namespace qpulab::gui

int main(int argc, char** argv) {
    try {
        return qpulab::gui::run(argc, argv);
    } catch (const qpulab::InputError& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return qpulab::gui::unusable_input;
    }
}
