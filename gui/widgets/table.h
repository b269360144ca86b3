#pragma once

#include <QTableView>
#include <functional>
#include <optional>

namespace qpulab::gui {

struct Cell {
    QString text;
    QString tip;
    QColor ink;
    QColor paper;
    QColor swatch;
    bool is_bold = false;
    bool is_number = false;  ///< In the code's font, to the right.
    std::optional<bool> is_ticked;

    /// With a mark that does not depend on colour.
    Cell& changed_if(bool has_changed);
    Cell& dimmed_if(bool is_dim);
};

/// A table whose cells are worked out as they come into sight.
class Table : public QTableView {
public:
    struct Contents {
        QStringList columns;
        int rows = 0;
        std::function<Cell(int row, int column)> cell;
        std::function<QString(int row)> row_name;
    };

    explicit Table(const QString& name);

    /// Keeps the place that the user has scrolled to and chosen, as far as the shape allows.
    void show_contents(Contents contents);
    void show_rows(QStringList columns, std::vector<std::vector<Cell>> rows);
    /// No rows, and the reason.
    void show_nothing(const QString& why);
    void set_placeholder(const QString& why) { placeholder_ = why; }
    /// In characters. The last column takes what is left.
    void set_widths(const std::vector<int>& widths);

    std::function<void(int row, bool is_ticked)> on_ticked;
    /// The user has made a cell of this row the current one, or clicked on it again.
    std::function<void(int row)> on_chosen;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;

    Model* model_;
    QString placeholder_;
    std::vector<int> widths_;
};

}  // namespace qpulab::gui
