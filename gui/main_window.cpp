#include "gui/main_window.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>

#include "gui/build_controls.h"
#include "gui/launch_dialog.h"
#include "gui/model/text.h"
#include "gui/panels/assembly_panel.h"
#include "gui/panels/baseline_panel.h"
#include "gui/panels/buffers_panel.h"
#include "gui/panels/diff_panel.h"
#include "gui/panels/lives_panel.h"
#include "gui/panels/output_panel.h"
#include "gui/panels/passes_panel.h"
#include "gui/panels/problems_panel.h"
#include "gui/panels/qpus_panel.h"
#include "gui/panels/registers_panel.h"
#include "gui/panels/source_panel.h"
#include "gui/panels/stops_panel.h"
#include "gui/panels/timeline_panel.h"
#include "gui/panels/units_panel.h"
#include "gui/panels/variables_panel.h"
#include "gui/panels/vpm_panel.h"
#include "gui/panels/waits_panel.h"
#include "gui/panels/worth_panel.h"
#include "gui/run_controls.h"
#include "gui/status_line.h"
#include "gui/welcome_page.h"
#include "gui/widgets/icons.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

constexpr int most_recent_files = 6;

}  // namespace

MainWindow::MainWindow(debug::Request defaults, QSettings* settings)
    : defaults_(std::move(defaults)), settings_(settings), workspaces_(*this, settings) {
    setWindowTitle("qpulab");
    setWindowIcon(icon_of(Glyph::chip));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    setStatusBar(new StatusLine(models_));
    add_panels();

    QToolBar& bar = *addToolBar("Tools");
    bar.setObjectName("Tools");
    bar.setMovable(false);
    bar.setIconSize(QSize(1, 1) * (row_height() + 3));
    add_file_menu(bar);
    add_build_controls(bar, models_.project);
    bar.addSeparator();
    add_run_controls(*menuBar()->addMenu("&Debug"), bar, models_);
    add_view_menu(bar);
    follow_problems();
    show_welcome();
    resize(1600, 900);
    if (settings_ == nullptr || restoreGeometry(settings_->value("geometry").toByteArray())) return;
    const QSize room = screen()->availableSize() - QSize(16, 48);  // for the frame
    if (size().boundedTo(room) != size()) setWindowState(Qt::WindowMaximized);
    resize(size().boundedTo(room));
}

/// The panels refer to the models, and so must go first.
MainWindow::~MainWindow() {
    for (QObject* model : std::initializer_list<QObject*>{&models_.project, &models_.debugger, &models_.selection})
        model->disconnect();
    for (QDockWidget* dock : findChildren<QDockWidget*>()) dock->disconnect();
    qDeleteAll(findChildren<QDockWidget*>());
}

void MainWindow::add_panels() {
    source_ = new SourcePanel(models_);
    lives_ = new LivesPanel(models_);
    problems_ = new ProblemsPanel(models_, [this](const SourcePosition& position) {
        workspaces_.present(Dock::source);
        source_->go_to(position);
    });
    auto* diff = new DiffPanel(models_);
    workspaces_.add(Dock::source, "Source", source_);
    workspaces_.add(Dock::assembly, "Assembly", new AssemblyPanel(models_));
    workspaces_.add(Dock::qpus, "QPUs", new QpusPanel(models_));
    workspaces_.add(Dock::stops, "Breakpoints", new StopsPanel(models_));
    workspaces_.add(Dock::variables, "Variables", new VariablesPanel(models_));
    workspaces_.add(Dock::registers, "Registers", new RegistersPanel(models_));
    workspaces_.add(Dock::problems, "Problems", problems_);
    workspaces_.add(Dock::waits, "Waits", new WaitsPanel(models_));
    workspaces_.add(Dock::output, "Output", new OutputPanel(models_));
    workspaces_.add(Dock::buffers, "Buffers", new BuffersPanel(models_));
    workspaces_.add(Dock::vpm, "VPM", new VpmPanel(models_));
    workspaces_.add(Dock::units, "Units", new UnitsPanel(models_));
    workspaces_.add(Dock::timeline, "Timeline", new TimelinePanel(models_));
    workspaces_.add(Dock::lives, "Pressure and Live Ranges", lives_);
    workspaces_.add(Dock::values, "Live Values", lives_->values());
    workspaces_.add(Dock::passes, "Passes",
                    new PassesPanel(models_, [diff](std::size_t pass) { diff->show_pass(pass); }));
    workspaces_.add(Dock::diff, "IR and Remarks", diff);
    workspaces_.add(Dock::worth, "Worth of Each Pass", new WorthPanel(models_));
    workspaces_.add(Dock::baseline, "Baseline", new BaselinePanel(models_));
}

void MainWindow::add_file_menu(QToolBar& bar) {
    QMenu& menu = *menuBar()->addMenu("&File");
    menu.addAction("&Open…", QKeySequence::Open, [this] { browse(); });
    menu.addAction("&Examples and Recent Files", Qt::CTRL | Qt::Key_E, [this] {
        if (centralWidget() == nullptr) return show_welcome();
        if (models_.project.request()) workspaces_.switch_to(Workspaces::Task::step);
    });
    menu.addSeparator();
    QAction* build = menu.addAction(icon_of(Glyph::build), "Save and &Build", [this] {
        if (!models_.project.request() || !source_->save_all()) return;
        const debug::Request& request = *models_.project.request();
        // It stands in for a program that did not compile, and so has no launch file yet.
        if (request.launch_text) return ask_for_launch(request.launch_file().source, true);
        models_.project.rebuild(request);
    });
    build->setShortcuts({QKeySequence::Save, Qt::CTRL | Qt::Key_B, Qt::Key_F7});
    build->setToolTip("Save and Build (Ctrl+S)");
    bar.addAction(build);
    menu.addAction("&Find in Source", QKeySequence::Find, [this] {
        workspaces_.present(Dock::source);
        source_->start_finding();
    });
    menu.addSeparator();
    menu.addAction("&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
}

void MainWindow::add_view_menu(QToolBar& bar) {
    QMenu& menu = *menuBar()->addMenu("&View");
    auto* space = new QWidget;
    space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(space);
    auto* tasks = new QActionGroup(this);
    for (int index = 0; index < std::ssize(Workspaces::names); ++index) {
        QAction* action =
            menu.addAction(Workspaces::names.at(index), Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + index),
                           [this, index] { workspaces_.switch_to(static_cast<Workspaces::Task>(index)); });
        action->setToolTip(action->text() + " (" + action->shortcut().toString() + ')');
        action->setCheckable(true);
        bar.addAction(tasks->addAction(action));
        bar.widgetForAction(action)->setMinimumWidth(code_width(10));
    }
    menu.addAction("Go to &Peak Pressure", Qt::Key_F4, [this] {
        workspaces_.present(Dock::lives);
        lives_->set_shown(true);
        lives_->go_to_peak();
    });
    menu.addAction("Go to Next &Hottest Instruction", Qt::Key_F3, [this] {
        workspaces_.present(Dock::assembly);
        models_.selection.select_next_hottest();
    });
    menu.addSeparator();
    QMenu* panels = menu.addMenu("Pa&nels");
    panels->addActions(workspaces_.toggles());
    menu.addAction("&Reset This Layout", [this] { workspaces_.reset(); });
    QAction* dark = menu.addAction("&Dark", Qt::CTRL | Qt::SHIFT | Qt::Key_D, [this] {
        const bool is_dark = current_theme() != Theme::dark;
        apply_theme(is_dark ? Theme::dark : Theme::light);
        if (settings_ != nullptr) settings_->setValue("dark", is_dark);
    });
    dark->setCheckable(true);
    dark->setChecked(current_theme() == Theme::dark);

    workspaces_.on_switched = [this, tasks, panels] {
        const auto task = workspaces_.task();
        if (task && centralWidget() != nullptr) takeCentralWidget()->deleteLater();
        tasks->setEnabled(models_.project.request().has_value());
        panels->setEnabled(task.has_value());
        for (QAction* action : tasks->actions())
            action->setChecked(task && action == tasks->actions().at(static_cast<int>(*task)));
    };
    workspaces_.on_switched();
}

void MainWindow::follow_problems() {
    const auto count = [this] {
        const std::size_t problems = problems_->count();
        workspaces_[Dock::problems].setWindowTitle(problems == 0 ? "Problems" : QString("Problems (%1)").arg(problems));
    };
    connect(&models_.project, &Project::surveyed, this, count);
    connect(&models_.project, &Project::status_changed, this, [this, count] {
        count();
        if (models_.project.has_failed() && !models_.project.is_building()) workspaces_.present(Dock::problems);
    });
    connect(&models_.debugger, &Debugger::moved, this, [this, seen = std::weak_ptr<const Present>()]() mutable {
        const auto& present = models_.debugger.present();
        if (!present || std::exchange(seen, present).lock() == present || !present->stop.diagnostic) return;
        workspaces_.present(present->machine().status() == emulator::Status::deadlock ? Dock::waits : Dock::problems);
    });
    connect(&models_.project, &Project::built, this, [this] {
        const auto& build = models_.project.build();
        const bool hides_registers =
            !workspaces_[Dock::variables].visibleRegion().isEmpty() && !workspaces_[Dock::registers].isHidden();
        if (build && build->variant.debug.variables.empty() && hides_registers) workspaces_.present(Dock::registers);
    });
}

QStringList MainWindow::recent_files() const {
    return settings_ == nullptr ? QStringList() : settings_->value("recent").toStringList();
}

void MainWindow::show_welcome() {
    workspaces_.switch_to(std::nullopt);
    setCentralWidget(
        new WelcomePage(recent_files(), [this] { browse(); }, [this](const QString& path) { open(path); }));
}

void MainWindow::browse() {
    QString patterns = "*.toml *" + qt(runtime::capture_extension);
    for (const std::string_view extension : runtime::program_extensions) patterns += " *" + qt(extension);
    const QString path =
        QFileDialog::getOpenFileName(this, "Open", QFileInfo(recent_files().value(0, ".")).path(),
                                     "Launches, programs and captures (" + patterns + ");;All files (*)");
    if (!path.isEmpty()) open(path);
}

void MainWindow::open(const QString& path) {
    if (source_->open_header(path)) return workspaces_.present(Dock::source);
    if (!source_->may_close()) return;
    if (const auto launch = debug::launch_for(path.toStdString())) return open_launch(*launch);
    ask_for_launch(path.toStdString(), false);
}

void MainWindow::open_launch(const std::filesystem::path& path, std::optional<std::string> text) {
    debug::Request request = defaults_;
    request.path = path;
    request.launch_text = std::move(text);
    open(request);
}

void MainWindow::open(const debug::Request& request) {
    models_.project.open(request);
    setWindowTitle(file_name(request.path) + " – qpulab");
    if (!workspaces_.task()) workspaces_.switch_to(Workspaces::Task::step);
    if (settings_ == nullptr || request.launch_text) return;
    QStringList recent = recent_files();
    recent.prepend(qt(debug::canonical_name(request.path)));
    recent.removeDuplicates();
    settings_->setValue("recent", recent.mid(0, most_recent_files));
}

/// A program that does not compile can be opened all the same, so that its errors can be seen and mended.
void MainWindow::ask_for_launch(const std::filesystem::path& source, bool is_being_mended) {
    const auto ask = [this, source, is_being_mended](const debug::Drafter& drafter) {
        const bool compiles = !drafter.kernels().empty();
        if (compiles || (!is_being_mended && QFileInfo::exists(qt(source.string())))) {
            LaunchDialog dialog(this, drafter);
            if (dialog.exec() == QDialog::Accepted) return open_launch(dialog.launch_path());
        }
        if (compiles) return;
        if (is_being_mended) return models_.project.rebuild(*models_.project.request());
        open_launch(source, runtime::to_launch_file({.source = source.filename()}));
    };
    const std::string options =
        runtime::launch_file_options(defaults_.compilation, (std::filesystem::current_path() / source).parent_path());
    reader_.post(
        [this, source, options, ask](const std::stop_token&) {
            debug::Drafter drafter(source, options);
            if (!drafter.kernels().empty()) drafter.guess(0);  // here, so that the window need not wait for it
            QMetaObject::invokeMethod(this, [ask, drafter] { ask(drafter); }, Qt::QueuedConnection);
        },
        "read");
}

void MainWindow::changeEvent(QEvent* event) {
    if (event->type() == QEvent::ActivationChange && isActiveWindow()) source_->take_up_changes();
    QMainWindow::changeEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!source_->may_close()) return event->ignore();
    workspaces_.remember();
    if (settings_ != nullptr) settings_->setValue("geometry", saveGeometry());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->urls().size() == 1 && event->mimeData()->urls().front().isLocalFile());
}

void MainWindow::dropEvent(QDropEvent* event) { open(event->mimeData()->urls().front().toLocalFile()); }

}  // namespace qpulab::gui
