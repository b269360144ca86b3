#include "gui/widgets/table.h"

#include <QHeaderView>
#include <QScrollBar>

#include "gui/model/text.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

Cell& Cell::changed_if(bool has_changed) {
    if (!has_changed) return *this;
    paper = colours().changed;
    is_bold = true;
    return *this;
}

Cell& Cell::dimmed_if(bool is_dim) {
    if (!is_dim) return *this;
    ink = colours().faint;
    if (!paper.isValid()) paper = colours().margin;
    return *this;
}

class Table::Model : public QAbstractTableModel {
public:
    explicit Model(Table& table) : QAbstractTableModel(&table), table_(table) {}

    /// Returns whether the shape is new.
    bool replace(Contents contents) {
        const bool is_reshaped = contents.rows != contents_.rows || contents.columns.size() != contents_.columns.size();
        if (is_reshaped) beginResetModel();
        contents_ = std::move(contents);
        latest_ = {};
        if (is_reshaped) {
            endResetModel();
        } else if (contents_.rows != 0) {
            emit dataChanged(index(0, 0), index(contents_.rows - 1, columnCount({}) - 1));
        }
        return is_reshaped;
    }

    [[nodiscard]] int rowCount(const QModelIndex& /*parent*/) const override { return contents_.rows; }
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override { return contents_.columns.size(); }

    [[nodiscard]] QVariant data(const QModelIndex& at, int role) const override {
        const Cell& cell = cell_at(at);
        const auto if_valid = [](const QColor& colour) { return colour.isValid() ? QVariant(colour) : QVariant(); };
        switch (role) {
            case Qt::DisplayRole:
                return cell.text;
            case Qt::ToolTipRole:
                return as_markup(cell.tip.isEmpty() ? cell.text : cell.tip);
            case Qt::ForegroundRole:
                return if_valid(cell.ink);
            case Qt::BackgroundRole:
                return if_valid(cell.paper);
            case Qt::DecorationRole:
                return if_valid(cell.swatch);
            case Qt::TextAlignmentRole:
                return (Qt::AlignVCenter | (cell.is_number ? Qt::AlignRight : Qt::AlignLeft)).toInt();
            case Qt::CheckStateRole:
                return cell.is_ticked ? QVariant(*cell.is_ticked ? Qt::Checked : Qt::Unchecked) : QVariant();
            case Qt::FontRole: {
                QFont font = cell.is_number ? code_font() : QFont();
                font.setBold(cell.is_bold);
                return font;
            }
            default:
                return {};
        }
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        // A heading stands over its cells.
        if (role == Qt::TextAlignmentRole && orientation == Qt::Horizontal) {
            const bool is_over_numbers = contents_.rows != 0 && contents_.cell(0, section).is_number;
            return (Qt::AlignVCenter | (is_over_numbers ? Qt::AlignRight : Qt::AlignLeft)).toInt();
        }
        if (role != Qt::DisplayRole) return {};
        if (orientation == Qt::Horizontal) return contents_.columns.value(section);
        return contents_.row_name ? contents_.row_name(section) : QString();
    }

    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& at) const override {
        return QAbstractTableModel::flags(at).setFlag(Qt::ItemIsUserCheckable, at.isValid() && cell_at(at).is_ticked);
    }

    bool setData(const QModelIndex& at, const QVariant& value, int role) override {
        if (role == Qt::CheckStateRole) table_.on_ticked(at.row(), value.toInt() == Qt::Checked);
        return role == Qt::CheckStateRole;
    }

private:
    /// A view asks for one cell many times running, once for each role.
    const Cell& cell_at(const QModelIndex& at) const {
        if (latest_.first != at) latest_ = {at, contents_.cell(at.row(), at.column())};
        return latest_.second;
    }

    Table& table_;
    Contents contents_;
    mutable std::pair<QModelIndex, Cell> latest_;
};

Table::Table(const QString& name) : model_(new Model(*this)) {
    setObjectName(name);
    setModel(model_);
    setFrameShape(QFrame::NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setCornerButtonEnabled(false);
    setIconSize({10, 10});
    setSelectionMode(SingleSelection);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setMinimumSectionSize(code_width(2));
    verticalHeader()->setHighlightSections(false);
    verticalHeader()->setMinimumSectionSize(row_height());
    verticalHeader()->setDefaultSectionSize(row_height() + 1);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& at) {
        if (on_chosen) on_chosen(at.row());
    });
}

void Table::show_contents(Contents contents) {
    const QModelIndex current = currentIndex();
    const int scrolled = verticalScrollBar()->value();
    const bool has_new_columns = contents.columns.size() != model_->columnCount({});
    verticalHeader()->setVisible(static_cast<bool>(contents.row_name));
    if (model_->replace(std::move(contents))) {
        if (has_new_columns && !widths_.empty()) set_widths(widths_);
        setCurrentIndex(model_->index(current.row(), current.column()));
        verticalScrollBar()->setValue(scrolled);
    }
    updateGeometries();
    horizontalHeader()->viewport()->update();
    verticalHeader()->viewport()->update();
    viewport()->update();
}

void Table::show_rows(QStringList columns, std::vector<std::vector<Cell>> rows) {
    const auto count = static_cast<int>(rows.size());
    show_contents(
        {std::move(columns), count, [rows = std::move(rows)](int row, int column) { return rows[row].at(column); }});
}

void Table::show_nothing(const QString& why) {
    placeholder_ = why;
    show_contents({});
}

void Table::set_widths(const std::vector<int>& widths) {
    widths_ = widths;
    horizontalHeader()->setStretchLastSection(true);
    for (int column = 0; column < model_->columnCount({}); ++column) {
        setColumnWidth(column, code_width(column < std::ssize(widths) ? widths[column] : 4) + 8);
    }
}

void Table::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_->rowCount({}) != 0) return;
    QPainter painter(viewport());
    draw_placeholder(painter, viewport()->rect(), placeholder_);
}

void Table::keyPressEvent(QKeyEvent* event) {
    const QModelIndex before = currentIndex();
    QTableView::keyPressEvent(event);
    if (on_chosen && currentIndex() != before) on_chosen(currentIndex().row());
}

}  // namespace qpulab::gui
