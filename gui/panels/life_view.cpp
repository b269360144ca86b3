#include "gui/panels/life_view.h"

#include <QScrollBar>

#include "gui/model/text.h"
#include "gui/panels/listing_view.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::gui {
namespace {

using debug::Life;
using MarkKind = Life::Mark::Kind;

constexpr int life_column_width = 9;
constexpr int gap_between_files = 7;

int pressure_width() { return code_width(3) + 40; }

/// What only the masks keep is hollow, and dashed.
void draw_life_bar(QPainter& painter, const QRectF& bar, const QColor& colour, bool only_for_masks) {
    if (!only_for_masks) return painter.fillRect(bar, colour);
    painter.setPen(QPen(colour, 1.2, Qt::DotLine));
    painter.drawLines({QLineF(bar.topLeft(), bar.bottomLeft()), QLineF(bar.topRight(), bar.bottomRight())});
}

void draw_life_mark(QPainter& painter, QPointF at, MarkKind kind) {
    painter.setPen(QPen(colours().ink, 1));
    painter.setBrush(kind == MarkKind::use          ? colours().paper
                     : kind == MarkKind::definition ? colours().ink
                                                    : colours().error);
    const double way = kind == MarkKind::spill ? 1 : -1;
    if (kind == MarkKind::use) return painter.drawEllipse(at, 2.6, 2.6);
    if (kind == MarkKind::definition) return painter.drawRect(QRectF(at - QPointF(3, 1), QSizeF(6, 3)));
    painter.drawPolygon(QPolygonF({{-4.5, -4 * way}, {4.5, -4 * way}, {0, 4 * way}}).translated(at));
}

}  // namespace

QString describe(const Life& life, const debug::LifeChart& chart) {
    QString text = qt(life.name()) + (life.variables.empty() ? "" : " (" + qt(life.variables) + ')');
    if (const std::string places = chart.places_of(life); !places.empty()) text += " in " + qt(places);
    text += ": live for " + qt(runtime::count_of(life.length(), "instruction"));
    if (life.length_for_masks() != 0) text += QString(", %1 of them only for lane masks").arg(life.length_for_masks());
    return text;
}

LifeView::LifeView() { setObjectName("lives"); }

std::vector<Legend::Entry> LifeView::key(bool is_allocated) {
    const auto bar = [](const QString& text, bool only_for_masks) {
        return Legend::Entry{text, [only_for_masks](QPainter& painter, const QRectF& box) {
                                 draw_life_bar(painter, box.adjusted(3, -1, -3, 1), series_colour(1), only_for_masks);
                             }};
    };
    const auto mark = [](const QString& text, MarkKind kind) {
        return Legend::Entry{text, [kind](QPainter& painter, const QRectF& box) {
                                 painter.setRenderHint(QPainter::Antialiasing);
                                 draw_life_mark(painter, box.center(), kind);
                             }};
    };
    std::vector entries{bar("live", false), bar("live only for lanes that are masked off", true),
                        mark("definition", MarkKind::definition), mark("use", MarkKind::use)};
    if (!is_allocated) return entries;
    entries.insert(entries.end(), {mark("spill", MarkKind::spill), mark("reload", MarkKind::reload)});
    std::size_t series = 0;
    for (const char* name : {"accumulator", "file A", "file B", "spill slot"}) {
        entries.push_back(Legend::swatch(name, [index = series++] { return series_colour(index); }));
    }
    return entries;
}

void LifeView::show_chart(std::shared_ptr<const debug::LifeChart> chart, bool is_allocated) {
    chart_ = std::move(chart);
    is_allocated_ = is_allocated;
    chosen_ = nullptr;
    if (!chart_) return set_shape(0, 0, 0);
    peak_ = chart_->total_at(chart_->peak());
    scales_.clear();
    for (const auto& [name, limit, live] : chart_->pressures)
        scales_.push_back(std::max(limit, std::ranges::max(live)));
    lay_out();
}

void LifeView::resizeEvent(QResizeEvent* event) {
    RowView::resizeEvent(event);
    if (chart_) lay_out();
}

void LifeView::lay_out() {
    text_left_ = code_width(13) + static_cast<int>(scales_.size()) * pressure_width() + 8;
    // The text gives way to the bars, as far as it can and still be read.
    const int spare =
        viewport()->width() - text_left_ - static_cast<int>(chart_->columns.size()) * life_column_width - 40;
    text_characters_ = std::clamp(spare * 100 / code_width(100), 28, 56);
    text_width_ = code_width(text_characters_);
    column_lefts_.clear();
    int x = text_left_ + text_width_ + 6;
    for (std::size_t column = 0; column < chart_->columns.size(); ++column) {
        if (column != 0 && chart_->columns[column].pressure != chart_->columns[column - 1].pressure)
            x += gap_between_files;
        column_lefts_.push_back(std::exchange(x, x + life_column_width));
    }
    set_shape(static_cast<int>(chart_->rows.size()), x + 8, 2 * row_height() + 8);
}

void LifeView::set_marks(const Life* chosen, std::set<std::uint32_t> linked_rows,
                         std::optional<std::uint32_t> present_row) {
    const bool is_new = std::exchange(chosen_, chosen) != chosen;
    linked_rows_ = std::move(linked_rows);
    present_row_ = present_row;
    if (is_new && chosen != nullptr) {
        const int x = point_of(0, chosen->segments.front().column).x();
        if (x < 0 || x > viewport()->width())
            horizontalScrollBar()->setValue(horizontalScrollBar()->value() + x - viewport()->width() + 40);
    }
    viewport()->update();
}

QPoint LifeView::point_of(std::uint32_t row, std::uint32_t column) const {
    return {column_lefts_.at(column) + life_column_width / 2 - horizontalScrollBar()->value(),
            row_box(static_cast<int>(row)).center().y()};
}

QRect LifeView::pressure_box(std::size_t series, const QRect& row) const {
    return {code_width(13) + static_cast<int>(series) * pressure_width(), row.top(), pressure_width(), row.height()};
}

QColor LifeView::colour_of_column(std::uint32_t column) const {
    return series_colour(is_allocated_ ? chart_->columns[column].pressure : 1);
}

void LifeView::paint_heading(QPainter& painter, const QRect& box) {
    const QRect lower(0, box.bottom() - row_height(), box.width(), row_height());
    draw_text(painter, lower.adjusted(code_width(2), 0, 0, 0), colours().faint, is_allocated_ ? "At" : "Block");
    draw_text(painter, QRect(0, lower.top(), code_width(12), lower.height()), colours().faint, "Line", Qt::AlignRight);
    draw_text(painter, lower.adjusted(text_left_, 0, 0, 0), colours().faint, "Instruction");
    for (std::size_t series = 0; series < scales_.size(); ++series) {
        const auto& pressure = chart_->pressures[series];
        const QString name = pressure.name.size() > 8 ? qt(pressure.name).left(5) + '.' : qt(pressure.name);
        draw_text(painter, pressure_box(series, box), colours().faint,
                  QString("%1\nof %2").arg(name).arg(pressure.limit), Qt::AlignHCenter);
    }
    if (!is_allocated_)
        return draw_text(painter, lower.adjusted(text_left_ + text_width_ + 6, 0, 0, 0), colours().faint,
                         "Values, as yet without registers");
    QFont small = code_font();
    small.setPixelSize(life_column_width);
    painter.setFont(small);
    painter.rotate(-90);
    for (std::size_t column = 0; column < column_lefts_.size(); ++column) {
        draw_text(painter, QRect(2 - box.height(), column_lefts_[column] - 2, box.height(), life_column_width + 4),
                  colours().ink, qt(chart_->columns[column].name));
    }
}

void LifeView::paint_row(QPainter& painter, int row, const QRect& box) {
    const auto index = static_cast<std::uint32_t>(row);
    const debug::Row& shown = chart_->rows[index];
    if (index == present_row_ || linked_rows_.contains(index))
        painter.fillRect(box, index == present_row_ ? colours().present : colours().linked);
    if (!shown.label.empty()) painter.fillRect(QRect(0, box.top(), box.width(), 1), colours().rule);
    if (chart_->total_at(index) == peak_) draw_text(painter, box.adjusted(2, 0, 0, 0), colours().error, "★");
    draw_text(painter, box.adjusted(code_width(2), 0, 0, 0), shown.label.empty() ? colours().faint : colours().accent,
              is_allocated_ ? address_of(index) : qt(shown.label));
    if (shown.line.line != 0) {
        draw_text(painter, QRect(0, box.top(), code_width(12), box.height()), colours().faint,
                  QString::number(shown.line.line), Qt::AlignRight);
    }
    for (std::size_t series = 0; series < scales_.size(); ++series) {
        const auto& [name, limit, live] = chart_->pressures[series];
        const QRect cell = pressure_box(series, box);
        draw_text(painter, QRect(cell.topLeft(), QSize(code_width(3), cell.height())),
                  live[index] > limit ? colours().error : colours().ink, QString::number(live[index]), Qt::AlignRight);
        const QRectF full = QRectF(cell).adjusted(code_width(3) + 3, 0, -3, 0);
        const double unit = full.width() / scales_[series];
        painter.fillRect(QRectF(full.left(), full.top() + 2, unit * live[index], full.height() - 4),
                         series_colour(is_allocated_ ? series : 1));
        painter.fillRect(QRectF(full.left() + unit * limit, full.top(), 1, full.height()), colours().faint);
    }
    const QString text = is_allocated_ ? text_of(shown, index) : qt(shown.text);
    draw_text(painter, box.adjusted(text_left_, 0, 0, 0), shown.text == "nop" ? colours().faint : colours().ink,
              text.size() > text_characters_ ? text.left(text_characters_ - 1) + "…" : text);
}

/// A value is live as a row is about to run, so its bar comes down to the middle of the row from that of the one above.
void LifeView::paint_across(QPainter& painter, int first, int last) {
    const auto middle_of = [&](std::int64_t row) {
        return QRectF(row_box(static_cast<int>(std::clamp<std::int64_t>(row, first - 1, last + 1)))).center().y();
    };
    const auto opacity_of = [&](const Life& life) { return chosen_ == nullptr || &life == chosen_ ? 1 : 0.4; };
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Life& life : chart_->lives) {
        for (const auto& [begin, end, column, only_for_masks] : life.segments) {
            if (std::int64_t{end} <= first || std::int64_t{begin} > last + 1) continue;
            const QRectF bar(QPointF(column_lefts_[column] + 2, middle_of(std::int64_t{begin} - 1)),
                             QPointF(column_lefts_[column] + life_column_width - 2, middle_of(std::int64_t{end} - 1)));
            painter.setOpacity(opacity_of(life));
            draw_life_bar(painter, &life == chosen_ ? bar.adjusted(-2, 0, 2, 0) : bar, colour_of_column(column),
                          only_for_masks);
        }
    }
    for (const Life& life : chart_->lives) {
        for (const auto& [row, column, kind] : life.marks) {
            if (std::int64_t{row} < first || std::int64_t{row} > last) continue;
            painter.setOpacity(opacity_of(life));
            const double shift = kind == MarkKind::use ? -3 : kind == MarkKind::definition ? 3 : 0;
            draw_life_mark(painter, {column_lefts_[column] + life_column_width / 2.0, middle_of(row) + shift}, kind);
        }
    }
    painter.restore();
}

const Life* LifeView::life_at(int row, int x) const {
    const auto after = std::ranges::upper_bound(column_lefts_, x);
    if (after == column_lefts_.begin() || x >= *(after - 1) + life_column_width) return nullptr;
    const std::uint32_t column = after - 1 - column_lefts_.begin();
    // Failing one that is live here, the one that is defined here.
    for (const std::uint32_t at : {row, row + 1}) {
        for (const Life& life : chart_->lives) {
            const auto covers = [&](const Life::Segment& part) {
                return part.column == column && at >= part.begin && at < part.end;
            };
            if (std::ranges::any_of(life.segments, covers)) return &life;
        }
    }
    return nullptr;
}

void LifeView::choose(int row, int x) { on_chosen(row, life_at(row, x)); }

QString LifeView::tip_at(int row, int x) const {
    if (const Life* life = life_at(row, x)) return describe(*life, *chart_);
    QString text = qt(chart_->rows[row].text);
    for (const auto& [name, limit, live] : chart_->pressures)
        text += QString("\n%1: %2 of %3 live").arg(qt(name)).arg(live[row]).arg(limit);
    return text;
}

}  // namespace qpulab::gui
