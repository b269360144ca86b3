#include "gui/widgets/highlighter.h"

#include <QFileInfo>

#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

constexpr int in_block_comment = 1;

QRegularExpression tokens_for(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    QString comment = R"(//.*|/\*.*?(?:\*/|(?<open>$)))";
    QString keyword =
        R"(^\s*#\s*\w+|\b(?:(?:__)?(?:kernel|global|local|constant|private)|(?:u?(?:char|short|int|long)|float|half))"
        R"((?:2|3|4|8|16)?|void|bool|size_t|unsigned|signed|const|volatile|restrict|static|inline|struct|union|enum|)"
        R"(typedef|sizeof|if|else|for|while|do|switch|case|default|break|continue|return|goto)\b)";
    if (suffix == "qasm" || suffix == "qinc") {
        comment = "#.*";
        keyword = R"((?:^|(?<=;))\s*[.:]?[A-Za-z_][\w.]*)";
    } else if (suffix == "toml") {
        comment = "#.*";
        keyword = R"(^\s*\[.*\]|[\w.]+(?=\s*=))";
    } else if (suffix == "ll") {
        comment = ";.*";
    }
    return QRegularExpression(
        QString(R"((?<comment>%1)|(?<literal>"(?:\\.|[^"\\])*+"|\b\d[\w.]*)|%2)").arg(comment, keyword));
}

}  // namespace

Highlighter::Highlighter(QTextDocument* document, const QString& path)
    : QSyntaxHighlighter(document), tokens_(tokens_for(path)) {}

void Highlighter::highlightBlock(const QString& text) {
    qsizetype start = 0;
    setCurrentBlockState(0);
    if (previousBlockState() == in_block_comment) {
        const qsizetype end = text.indexOf("*/");
        if (end < 0) setCurrentBlockState(in_block_comment);
        start = end < 0 ? text.size() : end + 2;
        setFormat(0, start, colours().comment);
    }
    for (const QRegularExpressionMatch& token : tokens_.globalMatch(text, start)) {
        const QColor& colour = token.hasCaptured("comment")   ? colours().comment
                               : token.hasCaptured("literal") ? colours().number
                                                              : colours().keyword;
        setFormat(token.capturedStart(), token.capturedLength(), colour);
        if (token.hasCaptured("open")) setCurrentBlockState(in_block_comment);
    }
}

}  // namespace qpulab::gui
