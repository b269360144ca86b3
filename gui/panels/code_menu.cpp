#include "gui/panels/code_menu.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>

#include "gui/model/text.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

void add_code_actions(QMenu& menu, Debugger& debugger, const debug::CodePlace& place) {
    const bool has_breakpoint = debugger.breakpoint_at(debugger.settled(place)) != nullptr;
    menu.addAction(has_breakpoint ? "Remove Breakpoint" : "Set Breakpoint",
                   [&debugger, place] { debugger.toggle_breakpoint(place); });
    menu.addAction("Conditional Breakpoint…",
                   [parent = menu.parentWidget(), &debugger, place] { edit_condition(parent, debugger, place); });
    menu.addAction("Run to Here", [&debugger, place] { debugger.run_to(place, debug::Heading::forwards); });
    menu.addAction("Run Back to Here", [&debugger, place] { debugger.run_to(place, debug::Heading::backwards); });
}

void edit_condition(QWidget* parent, Debugger& debugger, const debug::CodePlace& place) {
    debug::Breakpoint breakpoint{debugger.settled(place)};
    if (const debug::Breakpoint* old = debugger.breakpoint_at(breakpoint.place)) breakpoint.condition = old->condition;

    QDialog dialog(parent);
    dialog.setWindowTitle("Breakpoint at " + qt(debug::describe(breakpoint.place)));
    auto* text = new QLineEdit(qt(breakpoint.condition));
    text->setFont(code_font());
    text->setPlaceholderText("qpu == 3 && item == (5, 7) && sum > 1.5");
    QLabel* fault = make_note();
    fault->setWordWrap(true);
    fault->setMinimumHeight(2 * row_height());
    fault->setStyleSheet("color: " + colours().error.name());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* column = new QVBoxLayout(&dialog);
    column->addWidget(
        new QLabel("Stop when all of these hold in some lane. Compare a number with a variable, a register\n"
                   "such as r0 or ra3, or one of qpu, lane, cycle, item, item.x, item.y and item.z."));
    column->addWidget(text);
    column->addWidget(fault);
    column->addWidget(buttons);

    const auto check = [&] {
        breakpoint.condition = text->text().trimmed().toStdString();
        fault->setText(debugger.fault_of(breakpoint));
        buttons->button(QDialogButtonBox::Ok)->setEnabled(fault->text().isEmpty());
    };
    check();
    QObject::connect(text, &QLineEdit::textChanged, &dialog, check);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    if (dialog.exec() == QDialog::Accepted) debugger.set_breakpoint(breakpoint);
}

}  // namespace qpulab::gui
