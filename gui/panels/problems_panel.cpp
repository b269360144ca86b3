#include "gui/panels/problems_panel.h"

#include <QHeaderView>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

Cell severity_cell(std::string_view severity) {
    const bool is_error = severity == "error";
    return {.text = qt(severity),
            .ink = is_error             ? colours().error
                   : severity == "note" ? colours().faint
                                        : colours().warning,
            .is_bold = is_error};
}

Cell position_cell(const SourcePosition& position) {
    return {.text = file_name(position.file) + (position.line == 0 ? "" : ':' + QString::number(position.line)),
            .tip = qt(position.file)};
}

std::vector<Cell> cells_of_diagnostic(const runtime::Diagnostic& found) {
    QString text = qt(found.message);
    if (found.occurrences > 1) text += QString(" (%1 times)").arg(with_commas(found.occurrences));
    QString tip = text;
    for (const auto& [place, what] : found.notes)
        tip += QString("\nQPU %1, at %2, %3").arg(QString::number(place.qpu), hex(place.pc, 4), qt(what));
    QString moment;
    if (found.place) moment = QString("cycle %1, QPU %2").arg(with_commas(found.cycle)).arg(found.place->qpu);
    if (found.lane) moment += QString(", lane %1").arg(*found.lane);
    return {severity_cell(name(found.severity)),
            {qt(found.kind)},
            position_cell(found.source),
            {moment},
            {text.simplified(), tip}};
}

}  // namespace

ProblemsPanel::ProblemsPanel(Models& models, std::function<void(const SourcePosition&)> go_to_source)
    : models_(models) {
    add(table_);
    table_->set_widths({8, 15, 20, 28});
    table_->setWordWrap(true);
    table_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    connect(table_->horizontalHeader(), &QHeaderView::sectionResized, table_, &QTableView::resizeRowsToContents);
    table_->on_chosen = [this, go_to_source = std::move(go_to_source)](int row) {
        const std::vector<debug::Message>& messages = models_.project.messages();
        if (row < std::ssize(messages)) return go_to_source(messages[row].position);
        const runtime::Diagnostic found = diagnostics().at(row - messages.size());
        if (!found.place) go_to_source(found.source);
        models_.debugger.go_to(found);
    };
    refresh_on(models.project, &Project::status_changed, &Project::surveyed);
    refresh_on(models.debugger, &Debugger::moved);
}

/// Until the whole launch has run, only the one that stopped it is known.
std::vector<runtime::Diagnostic> ProblemsPanel::diagnostics() const {
    if (models_.project.has_failed()) return {};
    if (const auto& survey = models_.project.findings().survey) return survey->report.diagnostics;
    const auto& present = models_.debugger.present();
    if (present && present->stop.diagnostic) return {*present->stop.diagnostic};
    return {};
}

std::size_t ProblemsPanel::count() const { return models_.project.messages().size() + diagnostics().size(); }

void ProblemsPanel::refresh() {
    std::vector<std::vector<Cell>> rows;
    for (const auto& [position, severity, text] : models_.project.messages()) {
        rows.push_back({severity_cell(severity), {"build"}, position_cell(position), {}, {qt(text)}});
    }
    for (const runtime::Diagnostic& found : diagnostics()) rows.push_back(cells_of_diagnostic(found));
    table_->set_placeholder(models_.project.findings().survey ? "The launch builds and runs with no problem."
                                                              : "No problem so far.");
    table_->show_rows({"Severity", "Kind", "Place", "First seen", "Message"}, std::move(rows));
}

}  // namespace qpulab::gui
