#include "gui/panels/units_panel.h"

#include <QSplitter>

#include "emulator/inspection.h"
#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/debug/units.h"

namespace qpulab::gui {
namespace {

using emulator::Inspection;
using CellRows = std::vector<std::vector<Cell>>;

Cell number_cell(const QString& text) { return {.text = text, .is_number = true}; }

CellRows lookup_rows(const emulator::Machine& machine) {
    CellRows rows;
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
        std::vector<Cell>& row = rows.emplace_back(1, Cell{QString::number(qpu)});
        for (const unsigned tmu : {0, 1}) {
            QStringList waits;
            for (const debug::Cycle ready : Inspection(machine).lookups(qpu, tmu)) {
                waits << (ready <= machine.now() ? "✓" : QString::number(ready - machine.now()));
            }
            row.push_back(
                {.text = waits.empty() ? "–" : waits.join(' '),
                 .tip = "The clocks until each result arrives, oldest first. ✓ has arrived, and is not yet loaded.",
                 .ink = waits.empty() ? colours().faint : QColor()});
        }
    }
    return rows;
}

CellRows transfer_rows(const emulator::Machine& machine) {
    CellRows rows;
    for (const auto& [transfer, site, rows_moved, ends] : Inspection(machine).transfers()) {
        const bool loads = transfer.direction() == emulator::Direction::read;
        const emulator::Region* region = machine.memory().region_at(transfer.address(0));
        const QString place =
            region == nullptr
                ? hex(transfer.address(0), 8)
                : qt(region->name) + " + " + QString::number(emulator::physical(transfer.address(0)) - region->start);
        rows.push_back({{.text = loads ? "load" : "store",
                         .swatch = colour_of(loads ? emulator::Stall::dma_load : emulator::Stall::dma_store)},
                        number_cell(QString::number(site.qpu)),
                        {.text = place, .tip = qt(machine.memory().describe(transfer.address(0)))},
                        number_cell(QString::number(transfer.words(0).y)),
                        {.text = QString("%1 × %2").arg(transfer.rows()).arg(transfer.row_bytes()),
                         .tip = QString("%1 of its %2 rows have moved").arg(rows_moved).arg(transfer.rows())},
                        number_cell(with_commas(ends - std::min(ends, machine.now())))});
    }
    return rows;
}

CellRows lock_rows(const emulator::Machine& machine) {
    std::array<QStringList, isa::semaphore_count + 1> waiters;
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) {
        const auto blockage = Inspection(machine).blockage(qpu);
        if (blockage && blockage->reason == emulator::Stall::mutex) waiters.front() << QString::number(qpu);
        if (blockage && blockage->reason == emulator::Stall::semaphore)
            waiters.at(blockage->semaphore + 1) << QString::number(qpu);
    }
    const auto holder = machine.mutex_holder();
    CellRows rows{{{"mutex"}, {holder ? QString("QPU %1").arg(*holder) : "free"}, {waiters.front().join(' ')}}};
    for (unsigned index = 0; index < isa::semaphore_count; ++index) {
        rows.push_back({{QString("sem %1").arg(index)},
                        {QString::number(machine.semaphore(index))},
                        {waiters.at(index + 1).join(' ')}});
    }
    return rows;
}

CellRows cache_rows(const emulator::Machine& machine) {
    CellRows rows;
    for (const auto& [name, accesses, misses] : debug::cache_uses(machine.results())) {
        const double missed = std::min(1.0, static_cast<double>(misses) / static_cast<double>(accesses));
        rows.push_back({{qt(name)},
                        number_cell(abbreviated(static_cast<double>(accesses))),
                        number_cell(abbreviated(static_cast<double>(misses))),
                        number_cell(accesses == 0 ? "–" : percent(1 - missed))});
    }
    return rows;
}

}  // namespace

UnitsPanel::UnitsPanel(Models& models) : debugger_(models.debugger) {
    auto* below = new QSplitter(Qt::Vertical);
    below->addWidget(transfers_);
    below->addWidget(caches_);
    auto* splitter = new QSplitter;
    splitter->addWidget(lookups_);
    splitter->addWidget(below);
    splitter->addWidget(locks_);
    splitter->setSizes({300, 540, 280});
    add(splitter);
    lookups_->set_widths({4, 15});
    transfers_->set_widths({7, 4, 20, 8, 12});
    locks_->set_widths({7, 7});
    caches_->set_widths({22, 12, 12});
    transfers_->set_placeholder("No transfer is under way.");
    refresh_on(debugger_, &Debugger::moved);
}

void UnitsPanel::refresh() {
    if (!debugger_.present()) {
        for (Table* table : {lookups_, transfers_, locks_, caches_}) table->show_contents({});
        return;
    }
    const emulator::Machine& machine = debugger_.present()->machine();
    lookups_->show_rows({"QPU", "TMU 0 queue", "TMU 1 queue"}, lookup_rows(machine));
    transfers_->show_rows({"DMA", "QPU", "Memory", "VPM row", "Rows × bytes", "Clocks left"}, transfer_rows(machine));
    locks_->show_rows({"Lock", "State", "QPUs waiting"}, lock_rows(machine));
    caches_->show_rows({"Cache, so far", "Accesses", "Misses", "Hit rate"}, cache_rows(machine));
}

}  // namespace qpulab::gui
