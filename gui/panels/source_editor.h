#pragma once

#include <QPlainTextEdit>
#include <map>

#include "gui/model/models.h"
#include "gui/model/source_file.h"
#include "gui/widgets/highlighter.h"

namespace qpulab::gui {

/// One file, with its breakpoints, clocks and errors.
///
/// Those belong to the lines as they were numbered when the file was last built. Each line carries that number, so
/// they stay with it while the text around it is edited.
class SourceEditor : public QPlainTextEdit {
public:
    /// Throws InputError.
    SourceEditor(Models& models, const std::string& path);

    [[nodiscard]] const SourceFile& file() const { return file_; }
    /// These two throw InputError.
    void load();
    void save();

    [[nodiscard]] bool is_as_built() const { return is_saved_text_built_ && !document()->isModified(); }

    /// Takes the lines' numbers from the text as it is now, and returns the new number for each old one.
    std::map<std::uint32_t, std::uint32_t> renumber();

    /// Marks again all that the models say of it.
    void decorate();
    void reveal(std::uint32_t built_line);
    /// Puts the cursor at a place in the file as it is saved.
    void go_to(const SourcePosition& position);

    /// In the coordinates of gutter(): where a click sets a breakpoint on a line.
    [[nodiscard]] QPoint breakpoint_spot(std::uint32_t built_line) const;
    [[nodiscard]] QWidget* gutter() const { return gutter_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    class Gutter;

    struct Complaint {
        QTextCursor cursor;
        QString text;
        bool is_error = false;
    };

    [[nodiscard]] QTextBlock block_of(std::uint32_t built_line) const;
    [[nodiscard]] std::optional<debug::FileLine> line_of(const QTextBlock& block) const;
    [[nodiscard]] std::optional<debug::FileLine> line_at(int y) const;
    [[nodiscard]] QRectF box_of(const QTextBlock& block) const;
    [[nodiscard]] QTextCursor cursor_at(const SourcePosition& position) const;
    void collect_complaints();
    void fit_gutter();

    Models& models_;
    SourceFile file_;
    QWidget* gutter_;
    Highlighter* highlighter_;
    bool is_saved_text_built_ = false;
    std::vector<Complaint> complaints_;
    /// The lines at which QPUs stand, and whether the one in focus is among them.
    std::map<std::uint32_t, bool> arrows_;
};

}  // namespace qpulab::gui
