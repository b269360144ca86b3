#include "gui/welcome_page.h"

#include <QDirIterator>
#include <QHeaderView>
#include <QMessageBox>
#include <QStandardPaths>
#include <QTreeWidget>

#include "gui/model/text.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/theme.h"
#include "runtime/launch/launch_file.h"
#include "support/files.h"

namespace qpulab::gui {
namespace {

constexpr int path_role = Qt::UserRole;

QByteArray contents_of(const QString& resource) {
    QFile file(resource);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// The first sentence of the first comment in its source.
QString describe_example(const QFileInfo& launch) {
    const auto file =
        runtime::parse_launch_file(contents_of(launch.filePath()).toStdString(), launch.filePath().toStdString());
    const QString source = QString::fromUtf8(contents_of(qt(file.source.string())));
    const QString comment =
        QRegularExpression(R"((?:^(?://|#) .*\n)+)", QRegularExpression::MultilineOption).match(source).captured();
    return QString(comment)
        .remove(QRegularExpression("^(//|#)", QRegularExpression::MultilineOption))
        .simplified()
        .section(". ", 0, 0)
        .remove(QRegularExpression("\\.$"));
}

/// Examples are built in, and are opened as the user's own copies, which are theirs to edit. Throws InputError.
QString copy_example(const QFileInfo& launch) {
    const std::filesystem::path folder =
        std::filesystem::path(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString()) /
        "qpulab" / "examples" / launch.dir().dirName().toStdString();
    create_folder(folder);
    for (const QFileInfo& file : launch.dir().entryInfoList(QDir::Files)) {
        const std::filesystem::path copy = folder / file.fileName().toStdString();
        if (!QFileInfo::exists(qt(copy.string()))) write_file(copy, contents_of(file.filePath()).toStdString());
    }
    return qt((folder / launch.fileName().toStdString()).string());
}

void add_group(QTreeWidget& tree, const QString& title, const QFileInfoList& files) {
    if (files.empty()) return;
    auto* group = new QTreeWidgetItem(&tree, {title});
    QFont bold;
    bold.setBold(true);
    group->setFont(0, bold);
    group->setFlags(Qt::ItemIsEnabled);
    group->setFirstColumnSpanned(true);
    group->setExpanded(true);
    for (const QFileInfo& file : files) {
        auto* item =
            new QTreeWidgetItem(group, file.isNativePath() ? QStringList{file.fileName(), file.path()}
                                                           : QStringList{file.baseName(), describe_example(file)});
        item->setData(0, path_role, file.filePath());
    }
}

}  // namespace

WelcomePage::WelcomePage(const QStringList& recent_files, const std::function<void()>& browse,
                         const std::function<void(const QString&)>& open) {
    auto* title = new QLabel("qpulab");
    QFont large;
    large.setPointSizeF(large.pointSizeF() * 2.4);
    title->setFont(large);

    auto* tree = new QTreeWidget;
    tree->setObjectName("examples");
    tree->setColumnCount(2);
    tree->setHeaderHidden(true);
    tree->setColumnWidth(0, code_width(30));
    tree->setCursor(Qt::PointingHandCursor);
    QFileInfoList recent;
    for (const QString& path : recent_files) {
        if (QFileInfo::exists(path)) recent << QFileInfo(path);
    }
    add_group(*tree, "Recent", recent);
    add_group(*tree, "Examples in OpenCL C", QDir(":/examples/bench").entryInfoList({"*.toml"}));
    add_group(*tree, "Examples in assembly", QDir(":/examples/assembly").entryInfoList({"*_12.toml"}));
    add_group(*tree, "Faults to find", QDir(":/examples/faults").entryInfoList({"*.toml"}));
    const auto choose = [this, open](const QTreeWidgetItem* item) {
        const QFileInfo file(item->data(0, path_role).toString());
        try {
            if (item->parent() != nullptr && isVisible())
                open(file.isNativePath() ? file.filePath() : copy_example(file));
        } catch (const InputError& error) {
            QMessageBox::warning(this, "qpulab", as_markup(error.what()));
        }
    };
    connect(tree, &QTreeWidget::itemClicked, this, choose);
    connect(tree, &QTreeWidget::itemActivated, this, choose);

    auto* bar = new QHBoxLayout;
    bar->addWidget(make_button("Open…", "Ctrl+O", browse));
    bar->addWidget(make_note("a launch file, an OpenCL C or assembly source, or a capture. An example opens as a copy "
                             "that is yours to edit."),
                   1);
    auto* column = new QVBoxLayout;
    column->setSpacing(10);
    column->addWidget(title);
    column->addWidget(new QLabel(
        "Step a VideoCore IV kernel forwards and backwards, see its registers, and measure each optimisation."));
    column->addLayout(bar);
    column->addWidget(tree, 1);
    auto* centred = new QHBoxLayout(this);
    centred->setContentsMargins(24, 24, 24, 24);
    centred->addStretch(1);
    centred->addLayout(column, 5);
    centred->addStretch(1);
}

}  // namespace qpulab::gui
