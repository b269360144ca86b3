#include "gui/panels/source_editor.h"

#include <QScrollBar>
#include <QTextBlock>

#include "gui/model/text.h"
#include "gui/panels/code_menu.h"
#include "gui/widgets/canvas.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/debug/diff.h"

namespace qpulab::gui {
namespace {

constexpr int indent_width = 4;

struct BuiltLine : QTextBlockUserData {
    explicit BuiltLine(std::uint32_t line) : number(line) {}

    std::uint32_t number;
};

int marks_width() { return 2 * row_height() - 8; }

}  // namespace

class SourceEditor::Gutter : public Canvas {
public:
    explicit Gutter(SourceEditor& editor) : editor_(editor) {
        setParent(&editor);
        setFont(code_font());
    }

    [[nodiscard]] int numbers_end() const {
        return marks_width() + code_width(static_cast<int>(QString::number(std::max(editor_.blockCount(), 10)).size()));
    }

private:
    [[nodiscard]] const profile::Cost* cost_of(const std::optional<debug::FileLine>& line) const {
        const auto& survey = editor_.models_.project.findings().survey;
        if (!survey || !line || !survey->lines.contains(*line)) return nullptr;
        return &survey->lines.at(*line);
    }

    void paint(QPainter& painter) override {
        painter.fillRect(rect(), colours().margin);
        const auto& survey = editor_.models_.project.findings().survey;
        const debug::Cycle longest = survey ? survey->longest_line() : 0;
        for (QTextBlock block = editor_.firstVisibleBlock(); block.isValid(); block = block.next()) {
            const QRect text = editor_.box_of(block).toRect();
            if (text.top() > height()) break;
            const QRect row(0, text.top(), numbers_end(), fontMetrics().lineSpacing() + 1);
            draw_text(painter, row, colours().faint, QString::number(block.blockNumber() + 1), Qt::AlignRight);
            const auto line = editor_.line_of(block);
            if (!line) continue;
            const QRectF square(0, row.top(), row.height(), row.height());
            if (const auto* breakpoint = editor_.models_.debugger.breakpoint_at(*line))
                draw_breakpoint(painter, square, *breakpoint);
            if (editor_.arrows_.contains(line->line)) {
                draw_arrow(painter, square.translated(row.height() - 3, 0), editor_.arrows_.at(line->line));
            }
            if (const profile::Cost* cost = cost_of(line)) {
                draw_cost(painter, QRect(row.width(), row.top(), cost_width(), row.height()), *cost, longest);
            }
        }
    }

    [[nodiscard]] QString tip_at(QPoint point) const override {
        const profile::Cost* cost = cost_of(editor_.line_at(point.y()));
        return cost == nullptr ? "" : explain(*cost, editor_.models_.project.findings().survey->total);
    }

    void mousePressEvent(QMouseEvent* event) override {
        const auto line = editor_.line_at(event->pos().y());
        if (!line || event->button() != Qt::LeftButton) return;
        if (event->pos().x() < numbers_end()) editor_.models_.debugger.toggle_breakpoint(*line);
        editor_.models_.selection.select(*line, &editor_);
    }

    void contextMenuEvent(QContextMenuEvent* event) override { editor_.contextMenuEvent(event); }

    SourceEditor& editor_;
};

SourceEditor::SourceEditor(Models& models, const std::string& path)
    : models_(models), file_(path), gutter_(new Gutter(*this)), highlighter_(new Highlighter(document(), qt(path))) {
    setObjectName(file_name(path));
    setFont(code_font());
    setFrameShape(QFrame::NoFrame);
    setLineWrapMode(NoWrap);
    setTabStopDistance(code_width(indent_width));
    setAcceptDrops(false);
    load();
    renumber();
    collect_complaints();
    connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
    connect(this, &QPlainTextEdit::blockCountChanged, this, &SourceEditor::fit_gutter);
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, [this] {
        const auto line = line_of(textCursor().block());
        if (line && hasFocus()) models_.selection.select(*line, this);
    });
    connect(&models.project, &Project::status_changed, this, [this] {
        collect_complaints();
        decorate();
    });
}

void SourceEditor::load() {
    const int scrolled = verticalScrollBar()->value();
    const QString text = file_.load();
    std::vector<std::optional<debug::FileLine>> old_lines;
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
        old_lines.push_back(line_of(block));
    const auto kept = debug::match_texts(toPlainText().toStdString(), text.toStdString());
    setPlainText(text);
    for (const auto& [old_line, new_line] : kept) {
        const auto& built = old_lines.at(old_line);
        if (built) document()->findBlockByNumber(static_cast<int>(new_line)).setUserData(new BuiltLine(built->line));
    }
    setReadOnly(!file_.is_utf8());
    document()->setModified(false);
    verticalScrollBar()->setValue(scrolled);
    is_saved_text_built_ = false;
}

void SourceEditor::save() {
    // Plain text would turn no-break spaces into spaces.
    file_.save(document()->toRawText().replace(QChar::ParagraphSeparator, '\n'));
    is_saved_text_built_ = false;
    document()->setModified(false);
}

std::map<std::uint32_t, std::uint32_t> SourceEditor::renumber() {
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        const std::uint32_t number = block.blockNumber() + 1;
        if (const auto old = line_of(block)) numbers[old->line] = number;
        block.setUserData(new BuiltLine(number));
    }
    is_saved_text_built_ = true;
    return numbers;
}

std::optional<debug::FileLine> SourceEditor::line_of(const QTextBlock& block) const {
    const auto* built = static_cast<const BuiltLine*>(block.userData());
    return built == nullptr ? std::nullopt : std::optional(debug::FileLine{file_.path(), built->number});
}

QTextBlock SourceEditor::block_of(std::uint32_t built_line) const {
    const auto is_it = [&](const QTextBlock& block) {
        return block.userData() != nullptr && static_cast<const BuiltLine*>(block.userData())->number == built_line;
    };
    QTextBlock block = document()->findBlockByNumber(static_cast<int>(built_line) - 1);
    if (is_it(block)) return block;
    for (block = document()->begin(); block.isValid() && !is_it(block);) block = block.next();
    return block;
}

QRectF SourceEditor::box_of(const QTextBlock& block) const {
    return blockBoundingGeometry(block).translated(contentOffset());
}

std::optional<debug::FileLine> SourceEditor::line_at(int y) const {
    const QTextBlock block = cursorForPosition({0, y}).block();
    return y <= box_of(block).bottom() ? line_of(block) : std::nullopt;
}

QPoint SourceEditor::breakpoint_spot(std::uint32_t built_line) const {
    return {row_height() / 2, static_cast<int>(box_of(block_of(built_line)).top()) + row_height() / 3};
}

QTextCursor SourceEditor::cursor_at(const SourcePosition& position) const {
    const QTextBlock block =
        document()->findBlockByNumber(std::clamp(static_cast<int>(position.line), 1, blockCount()) - 1);
    const QByteArray before = block.text().toUtf8().left(std::max(position.column, 1U) - 1);
    QTextCursor cursor(block);
    cursor.setPosition(block.position() +
                       std::min(static_cast<int>(QString::fromUtf8(before).size()), block.length() - 1));
    return cursor;
}

void SourceEditor::go_to(const SourcePosition& position) {
    setTextCursor(cursor_at(position));
    setFocus();
}

void SourceEditor::reveal(std::uint32_t built_line) {
    const QTextBlock block = block_of(built_line);
    const int in_sight = viewport()->height() / fontMetrics().lineSpacing();
    const int from_top = block.blockNumber() - verticalScrollBar()->value();
    if (block.isValid() && (from_top < 0 || from_top >= in_sight - 1))
        verticalScrollBar()->setValue(block.blockNumber() - in_sight / 3);
}

void SourceEditor::collect_complaints() {
    complaints_.clear();
    if (models_.project.is_building()) return;
    for (const auto& [position, severity, text] : models_.project.messages()) {
        if (severity == "note" || position.line == 0 || debug::canonical_name(position.file) != file_.path()) continue;
        QTextCursor cursor = cursor_at(position);
        cursor.movePosition(position.column == 0 ? QTextCursor::EndOfBlock : QTextCursor::EndOfWord,
                            QTextCursor::KeepAnchor);
        if (!cursor.hasSelection() && !cursor.atBlockStart())
            cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor);
        complaints_.push_back({cursor, qt(text), severity == "error"});
    }
}

void SourceEditor::decorate() {
    arrows_.clear();
    const auto& present = models_.debugger.present();
    for (unsigned qpu = 0; present && qpu < emulator::qpu_count; ++qpu) {
        const emulator::QpuView view = present->machine().qpu(qpu);
        const auto line = view.running ? present->build->line_at(view.pc) : std::nullopt;
        if (line && line->file == file_.path()) arrows_[line->line] |= qpu == models_.debugger.focus();
    }

    QList<QTextEdit::ExtraSelection> marks;
    const auto tint = [&](std::uint32_t line, const QColor& colour) {
        QTextCharFormat format;
        format.setBackground(colour);
        format.setProperty(QTextFormat::FullWidthSelection, true);
        if (const QTextBlock block = block_of(line); block.isValid()) marks.append({QTextCursor(block), format});
    };
    for (const auto& [file, line] : models_.selection.lines()) {
        if (file == file_.path()) tint(line, colours().linked);
    }
    for (const auto& [line, has_focus] : arrows_) {
        if (has_focus) tint(line, colours().present);
    }
    for (const Complaint& complaint : complaints_) {
        QTextCharFormat format;
        format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        format.setUnderlineColor(complaint.is_error ? colours().error : colours().warning);
        marks.append({complaint.cursor, format});
    }
    setExtraSelections(marks);
    fit_gutter();
    viewport()->update();
}

void SourceEditor::fit_gutter() {
    const auto& build = models_.project.build();
    const bool has_code = build && build->code.line_with_code({file_.path(), 1});
    const int width = static_cast<Gutter*>(gutter_)->numbers_end() + (has_code ? cost_width() : 6);
    if (viewportMargins().left() != width) setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(0, 0, width, viewport()->height());
    gutter_->update();
}

void SourceEditor::paintEvent(QPaintEvent* event) {
    QPlainTextEdit::paintEvent(event);
    QPainter painter(viewport());
    painter.setFont(QFont());
    QTextBlock previous;
    for (const Complaint& complaint : complaints_) {
        if (std::exchange(previous, complaint.cursor.block()) == complaint.cursor.block()) continue;
        QTextCursor end(complaint.cursor.block());
        end.movePosition(QTextCursor::EndOfBlock);
        QRect box = cursorRect(end).translated(code_width(2), 0);
        box.setRight(viewport()->width());
        draw_text(painter, box, complaint.is_error ? colours().error : colours().warning,
                  painter.fontMetrics().elidedText("← " + complaint.text, Qt::ElideRight, box.width()));
    }
}

void SourceEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fit_gutter();
}

void SourceEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) highlighter_->rehighlight();
}

void SourceEditor::keyPressEvent(QKeyEvent* event) {
    const bool is_return = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isReadOnly() || (!is_return && (event->key() != Qt::Key_Tab || textCursor().hasSelection()))) {
        return QPlainTextEdit::keyPressEvent(event);
    }
    const QTextBlock block = textCursor().block();
    const QString before = block.text().left(textCursor().positionInBlock());
    if (!is_return) return insertPlainText(QString(indent_width - before.size() % indent_width, ' '));

    // A line that is pushed down whole takes its number with it.
    const auto pushed_down =
        before.trimmed().isEmpty() && !block.text().trimmed().isEmpty() ? line_of(block) : std::nullopt;
    insertPlainText('\n' + before.left(before.indexOf(QRegularExpression("\\S|$"))));
    if (pushed_down) {
        textCursor().block().previous().setUserData(nullptr);
        textCursor().block().setUserData(new BuiltLine(pushed_down->line));
    }
    ensureCursorVisible();
}

void SourceEditor::contextMenuEvent(QContextMenuEvent* event) {
    const std::unique_ptr<QMenu> editing(createStandardContextMenu());
    QMenu menu(this);
    if (const auto line = line_at(event->pos().y())) add_code_actions(menu, models_.debugger, *line);
    menu.addSeparator();
    menu.addActions(editing->actions());
    menu.exec(event->globalPos());
}

}  // namespace qpulab::gui
