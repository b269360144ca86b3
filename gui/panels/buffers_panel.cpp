#include "gui/panels/buffers_panel.h"

#include <QHeaderView>
#include <cmath>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::gui {
namespace {

constexpr std::size_t most_table_rows = 1 << 20;
constexpr std::size_t most_table_columns = 4096;
constexpr std::size_t most_pixels = 1 << 22;
constexpr int as_declared = 0;
constexpr int as_hex = 1;

}  // namespace

BuffersPanel::BuffersPanel(Models& models) : debugger_(models.debugger), table_(new DataTable("buffer", debugger_)) {
    const auto start_afresh = [this] {
        scalars_ = {};
        invalidate();
    };
    buffer_ = make_choice("Buffer", {}, start_afresh);
    type_ =
        make_choice("Type", {"As declared", "Hex words", "float", "int", "uint", "short", "ushort", "uchar", "uchar4"},
                    start_afresh);
    form_ = make_choice("Form", {"Table", "Picture"}, start_afresh);
    width_->setRange(1, 1 << 16);
    width_->setSuffix(" wide");
    width_->setToolTip("Elements in a row");
    width_->setKeyboardTracking(false);
    pages_->addWidget(table_);
    pages_->addWidget(picture_);
    add_bar({buffer_, type_, form_, width_, note_, table_->last_write_button(), table_->watch_button()});
    add(pages_, 1);
    table_->verticalHeader()->setFont(code_font());
    table_->places_at = [this](int row, int column) -> std::optional<DataTable::Places> {
        const std::size_t index = row * scalars_in_a_row() + column;
        if (scalars_.components.empty() || index >= scalars_.count()) return std::nullopt;
        return {{scalars_.place_of(index), debug::MemoryPlace{scalars_.buffer.name, 0, scalars_.buffer.size}}};
    };
    picture_->describe = [this](std::size_t element) { return describe(element * scalars_.components.size()); };
    picture_->on_clicked = [this](std::size_t element) { choose_scalar(element * scalars_.components.size()); };
    refresh_on(debugger_, &Debugger::moved);
    refresh_on(*width_, &QSpinBox::valueChanged);
}

std::size_t BuffersPanel::scalars_in_a_row() const {
    return std::min(width_->value() * scalars_.components.size(), most_table_columns);
}

QString BuffersPanel::describe(std::size_t index) const {
    return qt(debug::describe(scalars_.place_of(index), *present_->build) + " = " +
              runtime::format_scalar(scalars_.value_of(index, present_->machine()), scalars_.type_of(index)));
}

void BuffersPanel::choose_scalar(std::size_t index) {
    table_->setCurrentIndex(table_->model()->index(static_cast<int>(index / scalars_in_a_row()),
                                                   static_cast<int>(index % scalars_in_a_row())));
    note_->setText("Chosen: " + describe(index));
}

void BuffersPanel::list_buffers() {
    QStringList names;
    for (const debug::Buffer& buffer : present_->build->buffers) names << qt(buffer.name);
    const QString chosen = buffer_->currentText();
    buffer_->clear();
    buffer_->addItems(names);
    buffer_->setCurrentIndex(static_cast<int>(std::max<qsizetype>(0, names.indexOf(chosen))));
}

/// That of the range, where the buffer has a whole number of such rows.
void BuffersPanel::guess_width() {
    const std::size_t elements = scalars_.elements();
    const auto& launch = present_->build->launch;
    std::size_t width = form_->currentIndex() == 0 ? emulator::lane_count / std::bit_floor(scalars_.components.size())
                                                   : std::bit_ceil(static_cast<std::size_t>(std::sqrt(elements)));
    if (launch && launch->dispatch.plan && launch->dispatch.plan->range.dimensions > 1) {
        const std::uint32_t across = launch->dispatch.plan->range.global[0];
        if (elements % across == 0) width = across;
    }
    const QSignalBlocker quiet(width_);
    width_->setValue(static_cast<int>(width));
}

void BuffersPanel::refresh() {
    const auto before = std::exchange(present_, debugger_.present());
    if (!present_ || present_->build->buffers.empty()) {
        pages_->setCurrentWidget(table_);
        return table_->show_nothing("There are no buffers.");
    }
    if (!before || before->build != present_->build) list_buffers();
    debug::Buffer buffer = present_->build->buffers.at(buffer_->currentIndex());
    if (type_->currentIndex() != as_declared) {
        buffer.element =
            runtime::builtin_type(type_->currentIndex() == as_hex ? "uint" : type_->currentText().toStdString())
                .value();
    }
    const bool is_new = buffer.name != scalars_.buffer.name || buffer.size != scalars_.buffer.size;
    scalars_ = {buffer, runtime::components_of(buffer.element)};
    if (is_new) guess_width();
    note_->setText(
        QString("%1 × %2, %3")
            .arg(with_commas(scalars_.elements()), qt(buffer.element.name), qt(runtime::format_bytes(buffer.size))));
    pages_->setCurrentIndex(form_->currentIndex());
    show_table();
    if (pages_->currentWidget() == picture_) show_picture();
}

void BuffersPanel::show_table() {
    const std::size_t columns = scalars_in_a_row();
    const std::size_t per_element = scalars_.components.size();
    const std::size_t rows = (scalars_.count() + columns - 1) / columns;
    if (rows > most_table_rows) note_->setText(note_->text() + "; widen the rows to see it all");
    QStringList names;
    for (std::size_t column = 0; column < columns; ++column) {
        names << QString("+%1%2").arg(column / per_element).arg(qt(scalars_.components[column % per_element].path));
    }
    const auto cell = [this, columns, previous = debugger_.previous()](int row, int column) -> Cell {
        const std::size_t index = row * columns + column;
        if (index >= scalars_.count()) return {};
        const runtime::Number value = scalars_.value_of(index, present_->machine());
        const QString text = type_->currentIndex() == as_hex ? hex(static_cast<std::uint32_t>(value), 8)
                                                             : fitted(value, scalars_.type_of(index));
        return Cell{.text = text, .tip = describe(index), .is_number = true}.changed_if(
            scalars_.bytes_of(index, present_->machine()) != scalars_.bytes_of(index, previous->machine()));
    };
    table_->show_contents(
        {names, static_cast<int>(std::min(rows, most_table_rows)), cell,
         [columns, per_element](int row) { return QString("[%1]").arg(row * columns / per_element); }});
}

/// A vector of three or four is a colour. Of any other element, the first scalar is drawn.
void BuffersPanel::show_picture() {
    const std::size_t per_element = scalars_.components.size();
    const std::size_t elements = scalars_.elements();
    if (elements > most_pixels)
        note_->setText(note_->text() + "; the first " + with_commas(most_pixels) + " are drawn");
    const bool is_colour =
        scalars_.buffer.element.kind == isa::DataType::Kind::vector && (per_element == 3 || per_element == 4);
    picture_->show_values(
        width_->value(), std::min(elements, most_pixels), is_colour ? 3 : 1, [&](std::size_t element, int channel) {
            return static_cast<double>(scalars_.value_of(element * per_element + channel, present_->machine()));
        });
}

}  // namespace qpulab::gui
