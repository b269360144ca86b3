#pragma once

#include "gui/model/project.h"
#include "gui/widgets/row_view.h"

namespace qpulab::gui {

/// A build's instructions, each with its clocks and its line.
class ListingView : public RowView {
public:
    /// A bar fills its column at `longest` clocks: by default, the most that any instruction took.
    void show_code(const Project::Measured& code, std::optional<debug::Cycle> longest = {});

protected:
    [[nodiscard]] int gutter_width() const;
    /// Before the row's text.
    virtual void paint_marks(QPainter& /*painter*/, int /*row*/, const QRect& /*box*/) {}

    void paint_heading(QPainter& painter, const QRect& box) override;
    void paint_row(QPainter& painter, int row, const QRect& box) override;
    [[nodiscard]] QString tip_at(int row, int x) const override;

private:
    enum Column : std::uint8_t { address, cost, line, text, column_count };

    [[nodiscard]] QString line_text(const debug::Row& row) const;
    [[nodiscard]] QRect part_of(const QRect& box, Column column) const;

    Project::Measured code_;
    debug::Cycle longest_ = 0;
    std::array<int, column_count + 1> edges_{};
};

/// With its label in front, unless that only repeats its address.
[[nodiscard]] QString text_of(const debug::Row& row, std::uint32_t instruction);

}  // namespace qpulab::gui
