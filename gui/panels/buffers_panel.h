#pragma once

#include <QSpinBox>
#include <QStackedWidget>

#include "gui/model/models.h"
#include "gui/panels/data_table.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/picture.h"
#include "runtime/debug/buffer_scalars.h"

namespace qpulab::gui {

/// One buffer as it is now, as a table or a picture.
class BuffersPanel : public Panel {
public:
    explicit BuffersPanel(Models& models);

private:
    void refresh() override;
    void list_buffers();
    void guess_width();
    void show_table();
    void show_picture();
    void choose_scalar(std::size_t index);
    [[nodiscard]] QString describe(std::size_t index) const;
    [[nodiscard]] std::size_t scalars_in_a_row() const;

    Debugger& debugger_;
    DataTable* table_;
    Picture* picture_ = new Picture;
    QStackedWidget* pages_ = new QStackedWidget;
    QComboBox* buffer_;
    QComboBox* type_;
    QComboBox* form_;
    QSpinBox* width_ = new QSpinBox;
    QLabel* note_ = make_note();
    std::shared_ptr<const Present> present_;
    debug::BufferScalars scalars_;
};

}  // namespace qpulab::gui
