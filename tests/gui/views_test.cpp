#include <QPushButton>
#include <QScreen>
#include <QTextBlock>

#include "gui/panels/life_view.h"
#include "gui/panels/source_editor.h"
#include "gui/panels/timeline_view.h"
#include "gui/widgets/theme.h"
#include "runtime/profile/ranges.h"
#include "tests/gui/driver.h"

namespace qpulab::gui {

void WindowTest::finds_the_peak_in_chacha20() {
    Driver user(bench("chacha20"));
    user.press(Qt::Key_F4);
    const Project::Findings& findings = user.window.models().project.findings();
    const auto pressure = profile::pressure_of(findings.build->variant);
    const auto peak = std::ranges::max_element(
        pressure, {}, [](const isa::RegisterCounts& live) { return live.a + live.b + live.accumulators; });
    auto& view = user.find<LifeView>("lives");
    QCOMPARE(view.current_row(), peak - pressure.begin());
    QVERIFY(view.is_in_sight(view.current_row()));
    QCOMPARE(user.label("lives note"), QString("At the peak: Accumulators %1 of 4, File A %2 of 32, File B %3 of 32")
                                           .arg(peak->accumulators)
                                           .arg(peak->a)
                                           .arg(peak->b));

    const QString value = user.cell("values", 0, 0);
    user.click_cell("values", 0, 0);
    QVERIFY(user.label("lives note").startsWith(value + ' '));
    QVERIFY(user.window.models().selection.instructions().size() >= 2);

    const auto life =
        std::ranges::find_if(findings.lives->lives, [](const debug::Life& at) { return at.variables == "x"; });
    const debug::Life::Segment& segment = life->segments.front();
    view.reveal(static_cast<int>(segment.begin));
    user.click(*view.viewport(), view.point_of(segment.begin, segment.column));
    QVERIFY(user.label("lives note").startsWith(QString("%%1 (x)").replace("%1", QString::number(life->value))));
    QVERIFY(!user.find<SourceEditor>("chacha20.cl").extraSelections().empty());

    user.choose("Stage", "Before");
    user.press(Qt::Key_F4);
    QVERIFY(user.label("lives note").startsWith("At the peak: Values"));
}

void WindowTest::unticks_merge_constants() {
    const QString launch = bench("repeated_constants");
    const QString with = cycles_by_command({launch.toStdString()});
    const QString without = cycles_by_command({launch.toStdString(), "--disable", "merge-constants"});
    QVERIFY(with != without);

    Driver user(launch);
    user.press(Qt::CTRL | Qt::Key_5);
    QVERIFY(user.label("run").startsWith("Whole run: " + with + " cycles"));
    user.open_tab("Baseline");
    user.click(user.find<QPushButton>("Pin This Build"));
    const int pass = user.row_named("passes", "merge-constants");
    user.click_cell("passes", pass, 0);
    QVERIFY(user.label("run").startsWith("Whole run: " + without + " cycles"));
    QVERIFY(user.label("run").endsWith("since the last build"));
    QCOMPARE(user.cell("comparison", 0, 1), with);
    QCOMPARE(user.cell("comparison", 0, 2), without);

    user.click_cell("passes", pass, 0);
    QVERIFY(user.label("run").startsWith("Whole run: " + with + " cycles"));
    user.open_tab("IR and Remarks");
    QVERIFY(user.find<RowView>("diff").row_count() > 0);
    QVERIFY(!user.cell("remarks", 0, 1).isEmpty());
}

void WindowTest::links_source_and_assembly() {
    Driver user(bench("mandelbrot"));
    auto& editor = user.find<SourceEditor>("mandelbrot.cl");
    auto& listing = user.find<RowView>("assembly");
    user.click(*editor.viewport(), editor.cursorRect(QTextCursor(editor.document()->findBlockByNumber(20))).center());
    const auto row = static_cast<int>(*user.window.models().selection.instructions().begin());
    QCOMPARE(user.window.models().project.build()->variant.debug.lines.at(row).line, 21);
    QVERIFY(listing.is_in_sight(row));

    user.click(*listing.viewport(), {300, listing.row_box(row).center().y()});
    QCOMPARE(editor.extraSelections().at(0).cursor.blockNumber(), 20);
    user.press(Qt::CTRL | Qt::Key_F10);
    QCOMPARE(user.cell("qpus", 0, 2), address_of(row));
}

void WindowTest::goes_to_a_cycle_on_the_timeline() {
    Driver user(bench("saxpy"));
    user.press(Qt::CTRL | Qt::Key_3);
    auto& timeline = user.find<TimelineView>("timeline");
    user.click(timeline, timeline.point_of(7, 3000));
    user.click(user.find<QPushButton>("Zoom In"));
    user.click(user.find<QPushButton>("Zoom In"));
    QVERIFY(timeline.from() > 2500 && timeline.to() < 3500);
    user.click(timeline, timeline.point_of(5, 3042));
    QCOMPARE(user.label("cycle"), "Cycle 3,040");
    QVERIFY(user.cell("qpus", 5, 0).endsWith("▸"));
}

void WindowTest::draws_every_panel_with_and_without_a_build() {
    const testing::ScratchFolder folder;
    Driver user;
    for (const QString& path : {bench("histogram"), qt(folder.write("broken.toml", "source = ")),
                                QString(QPULAB_SOURCE_DIR "/kernels/assembly/dma_12.toml"),
                                QString(QPULAB_SOURCE_DIR "/tests/formats/version-1/host.qcap")}) {
        user.window.open(path);
        user.settle();
        user.press(Qt::Key_F10);
        for (int index = 0; index <= static_cast<int>(Dock::baseline); ++index) {
            const auto dock = static_cast<Dock>(index);
            user.window.workspaces().present(dock);
            user.settle();
            QWidget& panel = *user.window.workspaces()[dock].widget();
            QVERIFY2(user.can_see(panel), qPrintable(user.window.workspaces()[dock].objectName()));
            const QImage picture = panel.grab().toImage().convertToFormat(QImage::Format_Grayscale8);
            QVERIFY(*std::min_element(picture.constBits(), picture.constBits() + picture.width() * picture.height()) <
                    160);
            QCOMPARE(user.window.size(), QSize(1600, 900));
        }
        QCOMPARE(user.window.models().project.has_failed(), path.endsWith("broken.toml"));
    }
}

void WindowTest::remembers_its_docks() {
    const testing::ScratchFolder folder;
    QSettings settings(qt(folder.path("settings.ini")), QSettings::IniFormat);
    {
        Driver user(bench("saxpy"), &settings);
        QVERIFY(user.window.height() <= user.window.screen()->availableSize().height());
        user.window.workspaces()[Dock::assembly].close();
        user.press(Qt::CTRL | Qt::Key_2);
        QVERIFY(user.window.workspaces()[Dock::assembly].isVisible());
        user.window.close();
    }
    Driver user(bench("saxpy"), &settings);
    QVERIFY(user.window.workspaces()[Dock::source].isVisible());
    QVERIFY(!user.window.workspaces()[Dock::assembly].isVisible());
    QVERIFY(!user.window.workspaces()[Dock::buffers].isVisible());
    user.window.workspaces().reset();
    QVERIFY(user.window.workspaces()[Dock::assembly].isVisible());
}

void WindowTest::takes_a_screenshot() {
    const testing::ScratchFolder folder;
    const std::string picture = folder.path("window.png");
    const auto status_for = [&](const std::string& file) {
        return testing::run_process({QPULAB_GUI, file, "--screenshot", picture}).status;
    };
    QCOMPARE(status_for(folder.write("k.cl", "kernel void k(global int *out) { out[get_global_id(0)] = 1; }")), 0);
    QCOMPARE(QImage(qt(picture)).size(), QSize(1600, 900));
    QCOMPARE(status_for(QPULAB_SOURCE_DIR "/examples/faults/deadlock.toml"), 1);
    QCOMPARE(status_for(folder.path("missing.toml")), 2);
}

void WindowTest::answers_on_the_command_line_without_a_display() {
    const auto answer_to = [](const char* word) {
        const testing::ProcessResult result = testing::run_process(
            {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM", QPULAB_GUI, word});
        return qt(result.out + result.err);
    };
    QVERIFY(answer_to("--help").contains("Example:\n  qpulab-gui "));
    QVERIFY(answer_to("--version").startsWith("qpulab-gui "));
    QVERIFY(answer_to("--bord").contains("did you mean '--board'?"));
    QVERIFY(answer_to("--board=pi9").contains("pi9"));
}

}  // namespace qpulab::gui
