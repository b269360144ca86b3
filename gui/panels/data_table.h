#pragma once

#include <QComboBox>
#include <QPushButton>

#include "gui/model/debugger.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// A table of the chip's data, any cell of which can be watched or traced to its last write.
class DataTable : public Table {
public:
    /// A place for the cell alone, and one for all of its row.
    struct Places {
        debug::DataPlace cell;
        debug::DataPlace row;
    };

    DataTable(const QString& name, Debugger& debugger);

    std::function<std::optional<Places>(int row, int column)> places_at;

    /// For the panel's bar. They act on the current cell.
    [[nodiscard]] QPushButton* last_write_button() const { return last_write_; }
    [[nodiscard]] QPushButton* watch_button() const { return watch_; }

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    [[nodiscard]] std::optional<Places> current_places() const;

    Debugger& debugger_;
    QPushButton* last_write_;
    QPushButton* watch_;
};

/// Hex, integer or float.
[[nodiscard]] QComboBox* make_format_choice(std::function<void()> on_chosen);

/// A word in the format that has been chosen, with the others in its tip.
[[nodiscard]] Cell word_cell(std::uint32_t word, const QComboBox& format);

/// `0` to `15`.
[[nodiscard]] QStringList lane_numbers();
/// Of a column that any word fits in.
inline constexpr int word_characters = 10;

}  // namespace qpulab::gui
