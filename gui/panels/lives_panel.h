#pragma once

#include "gui/model/models.h"
#include "gui/panels/life_view.h"
#include "gui/panels/pressure_chart.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// Register pressure and live ranges, before or after allocation.
class LivesPanel : public Panel {
public:
    explicit LivesPanel(Models& models);

    /// The values that are live at the current row, or else all; for a dock of its own.
    [[nodiscard]] QWidget* values() const { return values_; }
    void go_to_peak();

private:
    void refresh() override;
    [[nodiscard]] bool is_allocated() const { return stage_->currentIndex() == 0; }
    [[nodiscard]] std::set<std::uint32_t> linked_rows() const;
    void choose_row(int row);
    void choose_life(const debug::Life& life);
    void list_values();

    Models& models_;
    QComboBox* stage_;
    QLabel* note_ = make_note();
    PressureChart* overview_ = new PressureChart;
    LifeView* view_ = new LifeView;
    Legend* legend_ = new Legend;
    Table* values_ = new Table("values");
    std::shared_ptr<const debug::LifeChart> chart_;
    const debug::Life* chosen_ = nullptr;
    std::vector<const debug::Life*> listed_;
};

}  // namespace qpulab::gui
