#include "gui/panels/diff_panel.h"

#include <QScrollBar>
#include <QSplitter>

#include "gui/model/text.h"
#include "gui/widgets/legend.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/row_view.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

using DiffKind = debug::DiffLine::Kind;

class DiffPanel::View : public RowView {
public:
    /// Unless `shows_all`, what is far from any change is folded away.
    void show_diff(const std::vector<debug::DiffLine>& diff, bool shows_all) {
        constexpr std::ptrdiff_t context = 3;
        std::vector<debug::DiffLine> lines;
        std::size_t widest = 0;
        for (auto line = diff.begin(); line != diff.end(); ++line) {
            const auto is_change = [](const debug::DiffLine& near) { return near.kind != DiffKind::same; };
            if (shows_all || std::any_of(line - std::min(context, line - diff.begin()),
                                         line + std::min(context + 1, diff.end() - line), is_change)) {
                lines.push_back(*line);
            } else if (lines.empty() || lines.back().text != fold) {
                lines.push_back({DiffKind::same, fold});
            }
            widest = std::max(widest, lines.back().text.size());
        }
        if (lines.size() == 1 && !shows_all) lines.clear();
        if (lines == lines_) return;
        lines_ = std::move(lines);
        set_shape(static_cast<int>(lines_.size()), code_width(static_cast<int>(widest) + 4), 0);
        set_current_row(-1);
        verticalScrollBar()->setValue(0);
    }

private:
    static constexpr const char* fold = "⋯";

    void paint_row(QPainter& painter, int row, const QRect& box) override {
        const auto& [kind, text] = lines_[row];
        if (kind != DiffKind::same)
            painter.fillRect(box, kind == DiffKind::added ? colours().added : colours().removed);
        if (text == fold) painter.fillRect(box, colours().margin);
        draw_text(painter, box.adjusted(4, 0, 0, 0), colours().ink,
                  (kind == DiffKind::same    ? "  "
                   : kind == DiffKind::added ? "+ "
                                             : "− ") +
                      qt(text));
    }

    std::vector<debug::DiffLine> lines_;
};

DiffPanel::DiffPanel(Models& models) : models_(models), view_(new View) {
    view_->setObjectName("diff");
    auto* legend = new Legend;
    legend->set_entries({Legend::swatch("− before the pass", [] { return colours().removed; }),
                         Legend::swatch("+ after it", [] { return colours().added; })});
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(view_);
    splitter->addWidget(remarks_);
    splitter->setSizes({700, 280});
    add_bar({note_, shows_all_});
    add(legend);
    add(splitter, 1);
    remarks_->set_widths({26});
    remarks_->on_chosen = [this](int row) {
        const SourcePosition& position = effect()->remarks.at(row).position;
        if (position.line != 0)
            models_.selection.select(debug::FileLine{debug::canonical_name(position.file), position.line});
    };
    refresh_on(models.project, &Project::built, &Project::found_more);
    refresh_on(*shows_all_, &QCheckBox::toggled);
}

void DiffPanel::show_pass(std::size_t pass) {
    pass_ = pass;
    invalidate();
}

const debug::PassEffect* DiffPanel::effect() const {
    const auto& pipeline = models_.project.findings().pipeline;
    return pipeline && pass_ < pipeline->effects.size() ? &pipeline->effects[pass_] : nullptr;
}

void DiffPanel::refresh() {
    models_.project.want_pipeline();
    const auto& build = models_.project.build();
    const bool has_passes = build && pass_ < build->passes.size();
    note_->setText(has_passes ? qt(build->passes[pass_].name) + ": " + qt(build->passes[pass_].summary) : "");
    if (effect() == nullptr) {
        view_->show_diff({}, true);
        view_->set_placeholder(!has_passes ? "Only a source that is compiled has passes."
                               : models_.project.findings().pipeline
                                   ? "The source has changed since it was built. Build it again."
                                   : "Compiling…");
        return remarks_->show_nothing("");
    }
    view_->show_diff(effect()->diff, shows_all_->isChecked() || effect()->starts_ir);
    view_->set_placeholder(
        !build->passes[pass_].is_on ? "This pass is off."
        : effect()->diff.empty()
            ? "This is a choice within select, and has no IR of its own. Its remarks say what it did."
            : "This pass changed nothing in the IR.");
    std::vector<std::vector<Cell>> rows;
    for (const auto& [position, message] : effect()->remarks) {
        rows.push_back({{position.line == 0 ? "" : qt(debug::describe(debug::FileLine{position.file, position.line}))},
                        {qt(message)}});
    }
    remarks_->set_placeholder("This pass made no remark.");
    remarks_->show_rows({"Place", "Remark"}, std::move(rows));
}

}  // namespace qpulab::gui
