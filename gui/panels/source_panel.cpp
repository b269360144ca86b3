#include "gui/panels/source_panel.h"

#include <QFileInfo>
#include <QMessageBox>
#include <QShortcut>
#include <ranges>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "support/file_names.h"

namespace qpulab::gui {
namespace {

int ask(QWidget* parent, const QString& text, QMessageBox::StandardButtons buttons) {
    QMessageBox box(QMessageBox::Warning, "qpulab", text, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

}  // namespace

SourcePanel::SourcePanel(Models& models) : models_(models) {
    tabs_->setDocumentMode(true);
    nothing_->setAlignment(Qt::AlignCenter);
    nothing_->setEnabled(false);
    finder_->setPlaceholderText("Find: Enter for the next, Esc to close");
    finder_->hide();
    stale_->setObjectName("stale");
    stale_->setMargin(3);
    stale_->setAutoFillBackground(true);
    add(tabs_, 1);
    add(stale_);
    add(nothing_, 1);
    add(finder_);
    add(legend_);
    connect(finder_, &QLineEdit::textEdited, this, [this] { find_next(true); });
    connect(finder_, &QLineEdit::returnPressed, this, [this] { find_next(false); });
    new QShortcut(Qt::Key_Escape, finder_, [this] { finder_->hide(); }, Qt::WidgetShortcut);

    connect(&models.project, &Project::opened, this, [this] {
        qDeleteAll(editors());
        open_files_of_request();
    });
    connect(&models.project, &Project::built, this, &SourcePanel::follow_build);
    connect(&models.project, &Project::status_changed, this, &SourcePanel::open_files_of_request);
    refresh_on(models.project, &Project::surveyed, &Project::status_changed);
    refresh_on(models.debugger, &Debugger::stops_changed);
    connect(&models.debugger, &Debugger::moved, this, [this] {
        const auto& present = models_.debugger.present();
        const auto at = present && present->playback.now() != 0 ? present->frame(models_.debugger.focus()).instruction()
                                                                : std::nullopt;
        if (const auto line = at ? present->build->code.line_of(*at) : std::nullopt) reveal(*line);
        invalidate();
    });
    connect(&models.selection, &Selection::changed, this, [this](const QObject* origin) {
        const std::set<debug::FileLine>& lines = models_.selection.lines();
        if (!lines.empty() && origin != tabs_->currentWidget()) reveal(*lines.begin());
        invalidate();
    });
}

std::vector<SourceEditor*> SourcePanel::editors() const {
    std::vector<SourceEditor*> all(tabs_->count());
    for (int tab = 0; tab < tabs_->count(); ++tab) all[tab] = static_cast<SourceEditor*>(tabs_->widget(tab));
    return all;
}

SourceEditor* SourcePanel::editor_for(const std::string& path) {
    const std::string name = debug::canonical_name(path);
    for (SourceEditor* editor : editors()) {
        if (editor->file().path() == name) return editor;
    }
    if (!QFileInfo(qt(name)).isFile()) return nullptr;
    SourceEditor* editor = nullptr;
    try {
        editor = new SourceEditor(models_, name);
    } catch (const InputError&) {
        return nullptr;
    }
    const QString title = file_name(name).replace('&', "&&") + (editor->isReadOnly() ? " (not UTF-8: read-only)" : "");
    tabs_->setTabToolTip(tabs_->addTab(editor, title), as_markup(qt(name)));
    connect(editor, &QPlainTextEdit::modificationChanged, this, [this, editor, title](bool is_modified) {
        tabs_->setTabText(tabs_->indexOf(editor), is_modified ? title + " •" : title);
        invalidate();
    });
    editor->decorate();
    return editor;
}

void SourcePanel::open_files_of_request() {
    const debug::Request& request = *models_.project.request();
    if (request.is_capture()) return;
    try {
        if (const std::filesystem::path source = request.launch_file().source;
            has_extension(source, {".cl", ".opencl", ".ll", ".mir", ".qasm"}))
            editor_for(source);
    } catch (const InputError&) {
        invalidate();  // the build says why
    }
    if (!request.launch_text) editor_for(request.path);
}

void SourcePanel::take_up_changes() {
    for (SourceEditor* editor : editors()) {
        if (!editor->document()->isModified()) save(*editor);
    }
    invalidate();
}

/// Breakpoints move with their lines.
void SourcePanel::follow_build() {
    if (!models_.project.build()) return;
    take_up_changes();
    constexpr std::size_t most_opened_unasked = 6;
    for (const std::string& file : models_.project.build()->code.files() | std::views::take(most_opened_unasked))
        editor_for(file);
    std::vector<debug::Breakpoint> breakpoints = models_.debugger.breakpoints();
    for (SourceEditor* editor : editors()) {
        if (editor->document()->isModified()) continue;
        const auto numbers = editor->renumber();
        for (debug::Breakpoint& breakpoint : breakpoints) {
            auto* line = std::get_if<debug::FileLine>(&breakpoint.place);
            if (line != nullptr && line->file == editor->file().path() && numbers.contains(line->line))
                line->line = numbers.at(line->line);
        }
    }
    models_.debugger.set_stops(std::move(breakpoints), models_.debugger.watchpoints());
}

void SourcePanel::refresh() {
    tabs_->setVisible(tabs_->count() != 0);
    nothing_->setVisible(tabs_->count() == 0);
    for (SourceEditor* editor : editors()) editor->decorate();
    stale_->setVisible(models_.project.build() && !models_.project.is_building() &&
                       !std::ranges::all_of(editors(), &SourceEditor::is_as_built));
    stale_->setStyleSheet("background: " + colours().changed.name());
    const auto& survey = models_.project.findings().survey;
    legend_->set_entries(survey && tabs_->count() != 0 ? Legend::causes("Clocks:", survey->total)
                                                       : std::vector<Legend::Entry>{});
}

void SourcePanel::reveal(const debug::FileLine& line) {
    if (SourceEditor* editor = editor_for(line.file)) {
        tabs_->setCurrentWidget(editor);
        editor->reveal(line.line);
    }
}

void SourcePanel::go_to(const SourcePosition& position) {
    if (SourceEditor* editor = position.line == 0 ? nullptr : editor_for(position.file)) {
        tabs_->setCurrentWidget(editor);
        editor->go_to(position);
    }
}

bool SourcePanel::open_header(const QString& path) {
    const bool is_header = has_extension(path.toStdString(), {".h", ".clh", ".inc", ".qinc"});
    SourceEditor* editor = is_header && models_.project.request() ? editor_for(path.toStdString()) : nullptr;
    if (editor != nullptr) tabs_->setCurrentWidget(editor);
    return editor != nullptr;
}

void SourcePanel::start_finding() {
    finder_->show();
    finder_->setFocus();
    finder_->selectAll();
}

void SourcePanel::find_next(bool is_typing) {
    auto* editor = static_cast<SourceEditor*>(tabs_->currentWidget());
    if (editor == nullptr) return;
    const QTextCursor here = editor->textCursor();
    for (const int from : {is_typing ? here.selectionStart() : here.selectionEnd(), 0}) {
        const QTextCursor found = editor->document()->find(finder_->text(), from);
        if (!found.isNull()) return editor->setTextCursor(found);
    }
}

bool SourcePanel::save(SourceEditor& editor) {
    bool is_edited = editor.document()->isModified();
    const bool was_changed = editor.file().was_changed();
    if (is_edited && was_changed) {
        const int answer =
            ask(this,
                file_name(editor.file().path()) +
                    " has been changed by another program too. Save your edits over that, or discard them?",
                QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
        if (answer == QMessageBox::Cancel) return false;
        is_edited = answer == QMessageBox::Save;
    }
    try {
        if (is_edited) editor.save();
        if (!is_edited && was_changed) editor.load();
        return true;
    } catch (const InputError& error) {
        ask(this, error.what(), QMessageBox::Ok);
        return false;
    }
}

bool SourcePanel::save_all() {
    return std::ranges::all_of(editors(), [&](SourceEditor* editor) { return save(*editor); });
}

bool SourcePanel::may_close() {
    QStringList edited;
    for (const SourceEditor* editor : editors()) {
        if (editor->document()->isModified()) edited << file_name(editor->file().path());
    }
    if (edited.empty()) return true;
    const int answer = ask(this, "Save the changes to " + edited.join(" and ") + "?",
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save_all());
}

}  // namespace qpulab::gui
