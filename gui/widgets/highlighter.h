#pragma once

#include <QRegularExpression>
#include <QSyntaxHighlighter>

namespace qpulab::gui {

/// Colours the keywords, numbers, strings and comments of OpenCL C, assembly or a launch file.
class Highlighter : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, const QString& path);

protected:
    void highlightBlock(const QString& text) override;

private:
    QRegularExpression tokens_;
};

}  // namespace qpulab::gui
