#include "gui/model/text.h"

#include <QFileInfo>

#include "isa/instruction.h"
#include "runtime/debug/messages.h"
#include "runtime/report/quantities.h"
#include "runtime/report/text.h"

namespace qpulab::gui {

QString with_commas(std::uint64_t number) { return qt(runtime::with_commas(number)); }

QString abbreviated(double number) {
    if (number < 10'000) return with_commas(static_cast<std::uint64_t>(number));
    const char* prefix = " kMGT";
    for (; number >= 999.5 && prefix[1] != 0; ++prefix) number /= 1000;
    return QString("%1 %2").arg(number, 0, 'f', number < 9.995 ? 2 : number < 99.95 ? 1 : 0).arg(*prefix);
}

QString change_from(std::uint64_t before, std::uint64_t after) {
    if (before == after) return "no change";
    const std::uint64_t size = std::max(before, after) - std::min(before, after);
    const QString sign = after > before ? "+" : "−";
    if (before == 0) return sign + with_commas(size);
    return QString("%1%2 (%1%3)")
        .arg(sign, with_commas(size), percent(static_cast<double>(size) / static_cast<double>(before)));
}

QString percent(double fraction) { return QString::number(100 * fraction, 'f', 1) + '%'; }

QString hex(std::uint64_t number, int digits) { return QString("%1").arg(number, digits, 16, QChar('0')); }

QString address_of(std::uint32_t instruction) { return hex(instruction * isa::instruction_bytes, 4); }

QString file_name(const std::string& path) { return QFileInfo(qt(path)).fileName(); }

QString fitted(runtime::Number value, isa::ScalarType type, int width) {
    QString text = qt(runtime::format_scalar(value, type));
    for (int digits = width; runtime::is_float(type) && text.size() > width && digits > 1;) {
        text = QString::number(static_cast<double>(value), 'g', --digits);
    }
    return text;
}

QString explain(const profile::Cost& cost, const profile::Cost& total) {
    QString text = QString("%1 clocks, %2 of those of all QPUs\nissuing: %3, for %4")
                       .arg(with_commas(cost.clocks()), qt(runtime::format_share(cost.clocks(), total.clocks())),
                            with_commas(cost.issuing()), qt(runtime::count_of(cost.executed, "instruction")));
    for (std::size_t stall = 0; stall < emulator::stall_count; ++stall) {
        if (cost.stalls.at(stall) == 0) continue;
        text +=
            QString("\n%1: %2")
                .arg(qt(runtime::describe(static_cast<emulator::Stall>(stall))), with_commas(cost.stalls.at(stall)));
    }
    return text;
}

QString as_markup(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre'>" + text.toHtmlEscaped() + "</p>";
}

QString reason_of(const std::exception& error) { return qt(debug::messages_of(error).at(0).text); }

}  // namespace qpulab::gui
