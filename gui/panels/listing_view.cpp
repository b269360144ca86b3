#include "gui/panels/listing_view.h"

#include "gui/model/text.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/debug/stops.h"

namespace qpulab::gui {

QString text_of(const debug::Row& row, std::uint32_t instruction) {
    const bool has_name = !row.label.empty() && qt(row.label) != "L" + address_of(instruction);
    return qt(has_name ? row.label + ": " + row.text : row.text);
}

void ListingView::show_code(const Project::Measured& code, std::optional<debug::Cycle> longest) {
    code_ = code;
    if (!code.build) return set_shape(0, 0, 0);
    longest_ = longest.value_or(code.survey ? code.survey->longest_instruction() : 0);
    const std::vector<debug::Row>& rows = code.build->code.rows();
    std::size_t widest = 0;
    for (const debug::Row& row : rows) widest = std::max(widest, row.text.size() + row.label.size());
    edges_[address] = 2 * row_height() - 6;
    edges_[cost] = edges_[address] + code_width(static_cast<int>(address_of(rows.size()).size())) + 2;
    edges_[line] = edges_[cost] + cost_width();
    int line_characters = 3;
    for (const debug::Row& row : rows)
        line_characters = std::max(line_characters, static_cast<int>(line_text(row).size()));
    edges_[text] = edges_[line] + code_width(line_characters + 2);
    edges_[column_count] = edges_[text] + code_width(static_cast<int>(widest) + 2);
    set_shape(static_cast<int>(rows.size()), edges_.back(), row_height());
}

/// With the name of its file, unless that is the first.
QString ListingView::line_text(const debug::Row& row) const {
    const auto place = row.line.file == 0 ? std::nullopt : code_.build->code.resolve(row.line);
    return place ? qt(debug::describe(*place)).right(14) : QString::number(row.line.line);
}

int ListingView::gutter_width() const { return edges_[cost]; }

QRect ListingView::part_of(const QRect& box, Column column) const {
    return {edges_.at(column), box.top(), edges_.at(column + 1) - edges_.at(column), box.height()};
}

void ListingView::paint_heading(QPainter& painter, const QRect& box) {
    draw_text(painter, QRect(0, 0, edges_[cost], box.height()), colours().faint, "Address", Qt::AlignRight);
    draw_text(painter, part_of(box, cost), colours().faint, "Clocks, stall", Qt::AlignHCenter);
    draw_text(painter, part_of(box, line), colours().faint, "Line");
    draw_text(painter, part_of(box, text), colours().faint, "Instruction");
}

void ListingView::paint_row(QPainter& painter, int row, const QRect& box) {
    const debug::Row& shown = code_.build->code.rows()[row];
    paint_marks(painter, row, box);
    if (!shown.label.empty()) painter.fillRect(QRect(edges_[address], box.top(), box.width(), 1), colours().rule);
    draw_text(painter, part_of(box, address), shown.label.empty() ? colours().faint : colours().accent,
              address_of(row));
    if (code_.survey) draw_cost(painter, part_of(box, cost), code_.survey->instructions[row], longest_);
    if (shown.line.line != 0) {
        draw_text(painter, part_of(box, line).adjusted(0, 0, -8, 0), colours().faint, line_text(shown), Qt::AlignRight);
    }
    draw_text(painter, part_of(box, text), shown.text == "nop" ? colours().faint : colours().ink, text_of(shown, row));
}

QString ListingView::tip_at(int row, int /*x*/) const {
    const QString instruction = text_of(code_.build->code.rows()[row], row);
    return code_.survey ? instruction + '\n' + explain(code_.survey->instructions[row], code_.survey->total)
                        : instruction;
}

}  // namespace qpulab::gui
