#pragma once

#include <QDialog>
#include <QDialogButtonBox>
#include <QTableView>
#include <QTest>

#include "gui/main_window.h"
#include "gui/model/text.h"
#include "tests/gui/window_test.h"
#include "tests/oracle/process.h"

namespace qpulab::gui {

inline QString bench(const QString& name) { return QPULAB_SOURCE_DIR "/kernels/bench/" + name + ".toml"; }

/// Uses the real window as a person would, and waits for it after each thing done.
class Driver {
public:
    explicit Driver(const QString& path = {}, QSettings* settings = nullptr);

    /// Throws unless there is one of that name, and it can be seen.
    template <typename Widget>
    [[nodiscard]] Widget& find(const QString& name) const {
        return dynamic_cast<Widget&>(find_widget(name));
    }

    [[nodiscard]] bool can_see(const QWidget& widget) const;

    void settle();
    void press(QKeyCombination key);
    void click(QWidget& widget, QPoint point = {});
    void click_cell(const QString& table, int row, int column);
    void click_gutter(const QString& file, std::uint32_t line);
    /// Brings a dock forward by its tab.
    void open_tab(const QString& title);
    void choose(const QString& choice, const QString& item);

    [[nodiscard]] QString label(const QString& name) const;
    [[nodiscard]] QString cell(const QString& table, int row, int column) const;
    /// By the text of its heading or of its first cell; -1 if there is none.
    [[nodiscard]] int row_named(const QString& table, const QString& name) const;
    [[nodiscard]] int column_named(const QString& table, const QString& name) const;
    /// Where the QPU in focus stands, as the table of QPUs has it.
    [[nodiscard]] int current_line() const;

    MainWindow window;

private:
    [[nodiscard]] QWidget& find_widget(const QString& name) const;
};

/// Calls `use` with the next dialog that opens.
void on_dialog(const std::function<void(QDialog&)>& use);
void answer_dialog(QDialogButtonBox::StandardButton button);
void click_button(QDialog& dialog, QDialogButtonBox::StandardButton button);

/// As `qpulab run --json` reports them, with commas.
[[nodiscard]] QString cycles_by_command(std::vector<std::string> words);

}  // namespace qpulab::gui
