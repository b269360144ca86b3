#include "gui/panels/output_panel.h"

#include <QSplitter>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/printf.h"
#include "runtime/report/text.h"

namespace qpulab::gui {

OutputPanel::OutputPanel(Models& models) : models_(models) {
    auto* splitter = new QSplitter;
    for (QPlainTextEdit* text : {report_, printed_}) {
        text->setReadOnly(true);
        text->setFont(code_font());
        text->setFrameShape(QFrame::NoFrame);
        splitter->addWidget(text);
    }
    report_->setPlaceholderText("The report comes when the launch has run to its end.");
    printed_->setPlaceholderText("The kernel has printed nothing so far.");
    add(splitter);
    refresh_on(models.project, &Project::surveyed);
    refresh_on(models.debugger, &Debugger::moved);
}

void OutputPanel::refresh() {
    const auto show = [](QPlainTextEdit& view, const std::string& text) {
        if (view.toPlainText() != qt(text)) view.setPlainText(qt(text));
    };
    const auto& survey = models_.project.findings().survey;
    const auto& present = models_.debugger.present();
    show(*report_, survey ? runtime::to_text(survey->report) : "");
    const bool may_print = present && present->build->launch;
    show(*printed_,
         may_print ? runtime::read_printed(present->machine().memory(), present->build->launch->dispatch).text : "");
}

}  // namespace qpulab::gui
