#pragma once

#include <memory>
#include <set>

#include "gui/widgets/legend.h"
#include "gui/widgets/row_view.h"
#include "runtime/debug/lives.h"

namespace qpulab::gui {

/// Code with the pressure on its left, and on its right a bar for each value's life.
class LifeView : public RowView {
public:
    LifeView();

    void show_chart(std::shared_ptr<const debug::LifeChart> chart, bool is_allocated);
    void set_marks(const debug::Life* chosen, std::set<std::uint32_t> linked_rows,
                   std::optional<std::uint32_t> present_row);

    /// In the viewport.
    [[nodiscard]] QPoint point_of(std::uint32_t row, std::uint32_t column) const;
    [[nodiscard]] static std::vector<Legend::Entry> key(bool is_allocated);

    /// With the life that is there, if any is.
    std::function<void(int row, const debug::Life*)> on_chosen;

protected:
    void paint_heading(QPainter& painter, const QRect& box) override;
    void paint_row(QPainter& painter, int row, const QRect& box) override;
    void paint_across(QPainter& painter, int first, int last) override;
    void choose(int row, int x) override;
    [[nodiscard]] QString tip_at(int row, int x) const override;

    void resizeEvent(QResizeEvent* event) override;

private:
    void lay_out();
    [[nodiscard]] const debug::Life* life_at(int row, int x) const;
    [[nodiscard]] QRect pressure_box(std::size_t series, const QRect& row) const;
    [[nodiscard]] QColor colour_of_column(std::uint32_t column) const;

    std::shared_ptr<const debug::LifeChart> chart_;
    bool is_allocated_ = true;
    const debug::Life* chosen_ = nullptr;
    std::set<std::uint32_t> linked_rows_;
    std::optional<std::uint32_t> present_row_;
    std::uint32_t peak_ = 0;
    std::vector<std::uint32_t> scales_;  ///< What fills the bar of each pressure.
    int text_left_ = 0;
    int text_characters_ = 0;
    int text_width_ = 0;
    std::vector<int> column_lefts_;
};

[[nodiscard]] QString describe(const debug::Life& life, const debug::LifeChart& chart);

}  // namespace qpulab::gui
