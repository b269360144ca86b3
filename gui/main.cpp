#include <QApplication>
#include <QBuffer>
#include <QLoggingCategory>
#include <QThread>
#include <cstdio>

#include "gui/command_line.h"
#include "gui/main_window.h"
#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/debug/drafter.h"
#include "runtime/report/text.h"
#include "support/failure.h"
#include "support/files.h"

namespace qpulab::gui {
namespace {

enum ExitStatus : std::uint8_t { success = 0, kernel_failed = 1, unusable_input = 2, internal_error = 70 };

void settle(Models& models) {
    // What one pass of events finishes can ask for more.
    for (int quiet = 0; quiet < 3; quiet = models.is_idle() ? quiet + 1 : 0) {
        QThread::msleep(5);
        QApplication::processEvents();
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

/// With nobody to fill in a form, a bare program runs with the guesses of `qpulab init`.
debug::Request unattended_request(debug::Request request, const std::filesystem::path& path) {
    const auto launch = debug::launch_for(path);
    request.path = launch.value_or(path);
    if (launch) return request;
    const auto folder = std::filesystem::absolute(path).parent_path();
    debug::Drafter drafter(path, runtime::launch_file_options(request.compilation, folder));
    if (drafter.kernels().empty()) throw InputError({path.string()}, drafter.fault());
    request.launch_text = to_launch_file(drafter.guess(0));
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
        const QString text = line.has("help") ? line.help() : "qpulab-gui " QPULAB_VERSION "\n";
        if (std::fputs(qUtf8Printable(text), stdout) == EOF || std::fflush(stdout) != 0)
            throw InputError("cannot write to standard output");
        return success;
    }
    const debug::Request defaults = line.request();
    const auto task =
        line.choice<Workspaces::Task>("workspace", {"step", "memory", "timeline", "live-ranges", "optimise"});
    const auto theme = line.choice<Theme>("theme", {"light", "dark"});
    const std::uint64_t break_line = line.has("break") ? line.number("break", 1, INT32_MAX) : 0;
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
        if (break_line != 0 && window.workspaces().task()) break_after_first_build(window.models(), break_line);
    }
    return is_unattended ? take_screenshot(window, line.text("screenshot").toStdString()) : QApplication::exec();
}

}  // namespace
}  // namespace qpulab::gui

int main(int argc, char** argv) {
    try {
        return qpulab::gui::run(argc, argv);
    } catch (const std::exception& error) {
        const qpulab::Failure failure = qpulab::failure_of(error);
        std::fprintf(stderr, "%s\n", failure.message.c_str());
        return failure.is_internal ? qpulab::gui::internal_error : qpulab::gui::unusable_input;
    }
}
