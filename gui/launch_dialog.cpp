#include "gui/launch_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QScrollArea>
#include <QSpinBox>

#include "gui/model/text.h"
#include "gui/widgets/highlighter.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/theme.h"
#include "runtime/launch/arguments.h"
#include "support/files.h"

namespace qpulab::gui {

LaunchDialog::LaunchDialog(QWidget* parent, debug::Drafter drafter)
    : QDialog(parent), drafter_(std::move(drafter)), fault_(make_note()) {
    setWindowTitle("New Launch of " + file_name(drafter_.source()));
    kernel_ = make_choice("Kernel", {}, [this] { fill_form(); });
    options_->setObjectName("Build options");
    options_->setPlaceholderText("As in -DN=4");
    connect(options_, &QLineEdit::editingFinished, this, &LaunchDialog::apply_options);
    name_->setText(qt(drafter_.source().stem().string()) + ".toml");
    preview_->setReadOnly(true);
    preview_->setFont(code_font());
    preview_->setLineWrapMode(QPlainTextEdit::NoWrap);
    new Highlighter(preview_->document(), name_->text());
    fault_->setWordWrap(true);
    fault_->setStyleSheet("color: " + colours().error.name());

    auto* scroller = new QScrollArea;
    scroller->setWidget(new QWidget);
    scroller->widget()->setLayout(form_);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    form_->addRow("Build options", options_);
    form_->addRow("Kernel", kernel_);
    form_->addRow("Save beside it as", name_);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Save)->setText("Save and Open");
    connect(buttons, &QDialogButtonBox::accepted, this, &LaunchDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* column = new QVBoxLayout(this);
    column->addWidget(scroller, 3);
    column->addWidget(new QLabel("The launch file, which you can edit later:"));
    column->addWidget(preview_, 2);
    column->addWidget(fault_);
    column->addWidget(buttons);
    resize(code_width(104), 42 * row_height());
    list_kernels();
}

void LaunchDialog::list_kernels() {
    options_->setText(qt(drafter_.options()));
    kernel_->clear();
    for (const isa::Kernel& kernel : drafter_.kernels()) kernel_->addItem(qt(kernel.name));
    fill_form();
}

bool LaunchDialog::apply_options() {
    const std::string options = options_->text().trimmed().toStdString();
    if (options == drafter_.options()) return false;
    const debug::Drafter before = std::exchange(drafter_, {drafter_.source(), options});
    // What has been filled in is kept, if it still fits.
    const auto signature = [](const isa::Kernel& kernel) { return std::tie(kernel.name, kernel.parameters); };
    if (drafter_.kernels().empty() ||
        !std::ranges::equal(drafter_.kernels(), before.kernels(), {}, signature, signature)) {
        list_kernels();
        return true;
    }
    draft_.options = options;
    update_preview();
    return false;
}

std::filesystem::path LaunchDialog::launch_path() const {
    return drafter_.source().parent_path() / name_->text().toStdString();
}

void LaunchDialog::fill_form() {
    constexpr int lasting_rows = 3;
    while (form_->rowCount() > lasting_rows) form_->removeRow(lasting_rows);
    if (drafter_.kernels().empty()) {
        preview_->clear();
        return fault_->setText("It does not build: " + qt(drafter_.fault()) +
                               ". Give the options that it needs, or cancel to edit it.");
    }
    draft_ = drafter_.guess(kernel_->currentIndex());
    if (draft_.global.empty()) {
        add_field("Programs", draft_.qpus, "1 to 12");
        add_field("Uniforms", draft_.uniforms, "Numbers, and in quotes $index, $count or a buffer's name");
    } else {
        add_field("Global size", draft_.global, "Up to three sizes, as in 48, 40");
        add_field("Local size", draft_.local, "Chosen for you, unless given");
    }
    for (runtime::Draft::Argument& argument : draft_.arguments) {
        const QString label = qt(argument.type + (argument.type.ends_with('*') ? "" : " ") + argument.name).trimmed();
        if (argument.buffer) {
            add_buffer(argument, label);
        } else {
            add_field(label, argument.value);
        }
    }
    update_preview();
}

/// The label comes from the user's program, and must not be taken for markup.
void LaunchDialog::add_row(const QString& label, QLayout* fields) {
    auto* name = new QLabel(label);
    name->setTextFormat(Qt::PlainText);
    form_->addRow(name, fields);
}

void LaunchDialog::add_field(const QString& label, std::string& text, const QString& hint) {
    auto* field = new QLineEdit(qt(text));
    field->setObjectName(label);
    field->setPlaceholderText(hint);
    field->setToolTip(hint);
    connect(field, &QLineEdit::textChanged, this, [this, &text](const QString& typed) {
        text = typed.trimmed().toStdString();
        update_preview();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(field);
    add_row(label, row);
}

void LaunchDialog::add_buffer(runtime::Draft::Argument& argument, const QString& label) {
    runtime::Draft::Buffer& buffer = *argument.buffer;
    auto* count = new QSpinBox;
    count->setRange(1, static_cast<int>(runtime::max_buffer_bytes));
    count->setValue(static_cast<int>(buffer.count));
    count->setSuffix(" elements");
    connect(count, &QSpinBox::valueChanged, this, [this, &buffer](int value) {
        buffer.count = value;
        update_preview();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(count, 1);
    add_row(label, row);
    if (buffer.is_local) return;

    auto* contents = new QComboBox;
    contents->addItems({"random", "zero", "iota", "from a file…"});
    contents->setCurrentText(qt(buffer.fill));
    connect(contents, &QComboBox::activated, this, [this, &buffer, contents, count](int index) {
        const QDir folder(qt(std::filesystem::absolute(drafter_.source()).parent_path().string()));
        const QString file = index + 1 == contents->count()
                                 ? QFileDialog::getOpenFileName(this, "NumPy Array or Raw Bytes", folder.path())
                                 : "";
        if (index + 1 != contents->count()) buffer.fill = contents->currentText().toStdString();
        if (file.isEmpty()) contents->setCurrentText(qt(buffer.fill));
        buffer.file = file.isEmpty() ? "" : folder.relativeFilePath(file).toStdString();
        count->setEnabled(file.isEmpty());
        update_preview();
    });
    row->addWidget(contents, 1);
}

void LaunchDialog::update_preview() {
    preview_->setPlainText(qt(runtime::to_launch_file(draft_)));
    fault_->clear();
}

void LaunchDialog::accept() {
    if (apply_options() || drafter_.kernels().empty()) return;
    try {
        drafter_.check(kernel_->currentIndex(), draft_, launch_path());
        std::error_code ignored;
        if (std::filesystem::exists(launch_path(), ignored) &&
            QMessageBox::question(this, "qpulab", "There is a file of that name already. Replace it?",
                                  QMessageBox::Yes | QMessageBox::No, QMessageBox::No) != QMessageBox::Yes) {
            return;
        }
        write_file(launch_path(), runtime::to_launch_file(draft_));
        QDialog::accept();
    } catch (const InputError& error) {
        fault_->setText(reason_of(error));
    }
}

}  // namespace qpulab::gui
