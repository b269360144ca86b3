#include "gui/run_controls.h"

#include <QInputDialog>

#include "gui/panels/code_menu.h"
#include "gui/widgets/icons.h"

namespace qpulab::gui {
namespace {

using debug::Heading;

struct MoveCommand {
    QString forwards;
    QString backwards;
    QKeyCombination key;
    Glyph glyph;
    std::function<void(Heading)> go;
};

QAction* add_command(QMenu& menu, const QString& text, const QKeySequence& key, const std::function<void()>& act) {
    QAction* action = menu.addAction(text, key, act);
    action->setObjectName(text);
    action->setToolTip(QString("%1 (%2)").arg(text, key.toString(QKeySequence::NativeText)));
    return action;
}

void ask_for_cycle(QWidget* parent, Debugger& debugger) {
    QInputDialog dialog(parent);
    dialog.setWindowTitle("Go to Cycle");
    dialog.setLabelText("Cycle, counted from the start of the launch:");
    dialog.setTextValue(QString::number(debugger.present()->playback.now()));
    for (bool is_number = false; !is_number && dialog.exec() == QDialog::Accepted;) {
        const debug::Cycle cycle = dialog.textValue().remove(',').toULongLong(&is_number);
        if (is_number) debugger.seek(cycle);
        dialog.setLabelText("That is not a whole number. Cycle:");
    }
}

}  // namespace

void add_run_controls(QMenu& menu, QToolBar& bar, Models& models) {
    Debugger& debugger = models.debugger;
    const auto at_cursor = [&models](const std::function<void(const debug::CodePlace&)>& act) {
        if (const auto cursor = models.selection.cursor()) act(*cursor);
    };
    const std::array<MoveCommand, 5> moves{{
        {"Run", "Run Backwards", Qt::Key_F5, Glyph::run, [&](Heading heading) { debugger.run(heading); }},
        {"Step Line", "Step Line Back", Qt::Key_F10, Glyph::step_line,
         [&](Heading heading) { debugger.step_line(heading); }},
        {"Step Instruction", "Step Instruction Back", Qt::Key_F11, Glyph::step_instruction,
         [&](Heading heading) { debugger.step_instruction(heading); }},
        {"Step Cycle", "Step Cycle Back", Qt::Key_F8, Glyph::step_cycle,
         [&](Heading heading) { debugger.step_cycle(heading); }},
        {"Run to Cursor", "Run Back to Cursor", Qt::CTRL | Qt::Key_F10, Glyph::run_to,
         [&debugger, at_cursor](Heading heading) {
             at_cursor([&](const debug::CodePlace& place) { debugger.run_to(place, heading); });
         }},
    }};

    QAction* restart = add_command(menu, "Restart", Qt::CTRL | Qt::SHIFT | Qt::Key_F5, [&] { debugger.seek(0); });
    QAction* pause = add_command(menu, "Pause", Qt::Key_F6, [&] { debugger.pause(); });
    restart->setIcon(icon_of(Glyph::restart));
    pause->setIcon(icon_of(Glyph::pause));
    bar.addActions({restart, pause});
    QList<QAction*> to_cursor;
    for (const MoveCommand& move : moves) {
        menu.addSeparator();
        bar.addSeparator();
        // Keys that are held down, or pressed during a long run, must not pile up.
        const auto go = [&debugger, go = move.go](Heading heading) {
            if (debugger.moves_waiting() < 3 && !debugger.is_running()) go(heading);
        };
        QAction* on = add_command(menu, move.forwards, move.key, [go] { go(Heading::forwards); });
        QAction* back =
            add_command(menu, move.backwards, (move.key.keyboardModifiers() | Qt::ShiftModifier) | move.key.key(),
                        [go] { go(Heading::backwards); });
        on->setIcon(icon_of(move.glyph));
        back->setIcon(icon_of(move.glyph, true));
        bar.addActions({back, on});
        to_cursor = {on, back};
    }
    add_command(menu, "Go to Cycle…", Qt::CTRL | Qt::Key_G, [&] { ask_for_cycle(bar.window(), debugger); });
    menu.addSeparator();
    to_cursor << add_command(menu, "Toggle Breakpoint", Qt::Key_F9, [&debugger, at_cursor] {
        at_cursor([&](const debug::CodePlace& place) { debugger.toggle_breakpoint(place); });
    });
    to_cursor << add_command(menu, "Conditional Breakpoint…", Qt::SHIFT | Qt::Key_F9, [&debugger, &bar, at_cursor] {
        at_cursor([&](const debug::CodePlace& place) { edit_condition(bar.window(), debugger, place); });
    });

    const auto enable = [&menu, &models, pause, to_cursor] {
        for (QAction* action : menu.actions()) {
            const bool can_act = action == pause ? models.debugger.is_moving()
                                                 : !to_cursor.contains(action) || models.selection.cursor();
            action->setEnabled(models.debugger.present() && can_act);
        }
    };
    enable();
    QObject::connect(&debugger, &Debugger::status_changed, &menu, enable);
    QObject::connect(&models.selection, &Selection::changed, &menu, enable);
}

}  // namespace qpulab::gui
