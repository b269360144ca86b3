#include "gui/build_controls.h"

#include <QCheckBox>
#include <QSpinBox>

#include "gui/model/text.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

void add_build_controls(QToolBar& bar, Project& project) {
    const auto change = [&project](const auto& edit) {
        debug::Request request = *project.request();
        edit(request);
        project.rebuild(request);
    };
    QStringList boards;
    for (const emulator::Board& board : emulator::built_in_boards()) boards << qt(board.name);
    QComboBox* level = make_choice("Optimisation level", {"-O0", "-O1", "-O2", "-O3"}, [] {});
    QComboBox* board = make_choice("Board", boards, [] {});
    auto* checks = new QCheckBox("Checks");
    checks->setObjectName("Checks");
    checks->setToolTip("Also look for uninitialised values, races and divergent barriers");
    auto* launch = new QSpinBox;
    launch->setObjectName("Launch");
    launch->setPrefix("Launch ");
    launch->setKeyboardTracking(false);

    QObject::connect(level, &QComboBox::activated, &bar,
                     [change](int index) { change([&](debug::Request& request) { request.set_level(index); }); });
    QObject::connect(board, &QComboBox::activated, &bar, [change](int index) {
        change([&](debug::Request& request) { request.simulation.board = emulator::built_in_boards().at(index).name; });
    });
    QObject::connect(checks, &QCheckBox::clicked, &bar, [change](bool is_on) {
        change([&](debug::Request& request) { request.simulation.check = is_on; });
    });
    QObject::connect(launch, &QSpinBox::valueChanged, &bar, [change](int number) {
        change([&](debug::Request& request) { request.captured_launch = number; });
    });

    const std::array actions{bar.addWidget(level), bar.addWidget(board), bar.addWidget(checks), bar.addWidget(launch)};
    const auto follow = [=, &project] {
        const auto& build = project.build();
        const bool is_capture = build && build->request.is_capture();
        actions[0]->setVisible(build && !build->passes.empty());
        actions[1]->setVisible(build && !is_capture);
        actions[2]->setVisible(build && !is_capture);
        actions[3]->setVisible(is_capture);
        if (!build) return;
        level->setCurrentIndex(build->level);
        board->setCurrentIndex(static_cast<int>(boards.indexOf(qt(build->start.machine().board().name))));
        checks->setChecked(build->request.simulation.check);
        const QSignalBlocker quiet(launch);
        launch->setRange(1, static_cast<int>(build->captured_launches));
        launch->setSuffix(QString(" of %1").arg(build->captured_launches));
        launch->setValue(static_cast<int>(build->request.captured_launch));
    };
    follow();
    QObject::connect(&project, &Project::built, &bar, follow);
}

}  // namespace qpulab::gui
