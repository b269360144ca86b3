#include "tests/gui/driver.h"

#include <QComboBox>
#include <QJsonDocument>
#include <QLabel>
#include <QPushButton>
#include <QTabBar>
#include <QTimer>

#include "gui/panels/source_editor.h"

namespace qpulab::gui {

Driver::Driver(const QString& path, QSettings* settings) : window({}, settings) {
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowActive(&window)) throw std::runtime_error("the window did not open");
    if (!path.isEmpty()) window.open(path);
    settle();
}

/// A dock behind another's tab is moved out of the window.
bool Driver::can_see(const QWidget& widget) const {
    return widget.isVisible() && window.rect().contains(widget.mapTo(&window, widget.rect().center()));
}

QWidget& Driver::find_widget(const QString& name) const {
    for (QWidget* widget : window.findChildren<QWidget*>(name)) {
        if (can_see(*widget)) return *widget;
    }
    throw std::runtime_error("nothing called '" + name.toStdString() + "' can be seen");
}

void Driver::settle() {
    for (int quiet = 0; quiet < 2; quiet = window.models().is_idle() ? quiet + 1 : 0) QTest::qWait(2);
}

void Driver::press(QKeyCombination key) {
    window.activateWindow();
    (void)QTest::qWaitForWindowActive(&window);
    QTest::keyClick(&window, key.key(), key.keyboardModifiers());
    settle();
}

void Driver::click(QWidget& widget, QPoint point) {
    QTest::mouseClick(&widget, Qt::LeftButton, {}, point);
    settle();
}

void Driver::click_cell(const QString& table, int row, int column) {
    auto& view = find<QTableView>(table);
    const QModelIndex index = view.model()->index(row, column);
    view.scrollTo(index);
    const QRect box = view.visualRect(index);
    click(*view.viewport(), {box.left() + 9, box.center().y()});  // on the tick box, if it has one
}

void Driver::click_gutter(const QString& file, std::uint32_t line) {
    auto& editor = find<SourceEditor>(file);
    editor.reveal(line);
    click(*editor.gutter(), editor.breakpoint_spot(line));
}

void Driver::open_tab(const QString& title) {
    for (QTabBar* bar : window.findChildren<QTabBar*>()) {
        for (int tab = 0; bar->isVisible() && tab < bar->count(); ++tab) {
            if (bar->tabText(tab).startsWith(title)) return click(*bar, bar->tabRect(tab).center());
        }
    }
    throw std::runtime_error("there is no tab '" + title.toStdString() + "'");
}

void Driver::choose(const QString& choice, const QString& item) {
    QTest::keyClicks(&find<QComboBox>(choice), item);
    settle();
}

QString Driver::label(const QString& name) const { return find<QLabel>(name).text(); }

QString Driver::cell(const QString& table, int row, int column) const {
    return find<QTableView>(table).model()->index(row, column).data().toString();
}

int Driver::row_named(const QString& table, const QString& name) const {
    const QAbstractItemModel& model = *find<QTableView>(table).model();
    for (int row = 0; row < model.rowCount(); ++row) {
        if (model.headerData(row, Qt::Vertical) == name || cell(table, row, 0).trimmed() == name) return row;
    }
    return -1;
}

int Driver::column_named(const QString& table, const QString& name) const {
    const QAbstractItemModel& model = *find<QTableView>(table).model();
    for (int column = 0; column < model.columnCount(); ++column) {
        if (model.headerData(column, Qt::Horizontal) == name) return column;
    }
    return -1;
}

int Driver::current_line() const {
    int row = 0;
    while (row < 12 && !cell("qpus", row, 0).endsWith("▸")) ++row;
    return cell("qpus", row, column_named("qpus", "Line")).toInt();
}

void on_dialog(const std::function<void(QDialog&)>& use) {
    QTimer::singleShot(2, [use] {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        dialog == nullptr ? on_dialog(use) : use(*dialog);
    });
}

void click_button(QDialog& dialog, QDialogButtonBox::StandardButton button) {
    QTest::mouseClick(dialog.findChild<QDialogButtonBox*>()->button(button), Qt::LeftButton);
}

void answer_dialog(QDialogButtonBox::StandardButton button) {
    on_dialog([button](QDialog& dialog) { click_button(dialog, button); });
}

QString cycles_by_command(std::vector<std::string> words) {
    words.insert(words.begin(), {QPULAB_PROGRAM, "run", "--json"});
    return with_commas(
        QJsonDocument::fromJson(QByteArray::fromStdString(testing::run_process(words).out))["cycles"].toInteger());
}

}  // namespace qpulab::gui
