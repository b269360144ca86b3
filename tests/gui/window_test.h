#pragma once

#include <QObject>

namespace qpulab::gui {

class WindowTest : public QObject {
    Q_OBJECT

private slots:
    // stepping_test.cpp
    void breaks_in_mandelbrot_and_reads_a_variable();
    void steps_back_over_a_store();
    void finds_the_cause_of_a_deadlock();
    void stops_at_a_store_out_of_bounds();
    void pauses_an_endless_run_and_takes_a_new_breakpoint();
    void steps_through_a_capture();

    // views_test.cpp
    void finds_the_peak_in_chacha20();
    void unticks_merge_constants();
    void links_source_and_assembly();
    void goes_to_a_cycle_on_the_timeline();
    void draws_every_panel_with_and_without_a_build();
    void remembers_its_docks();
    void takes_a_screenshot();
    void answers_on_the_command_line_without_a_display();

    // editing_test.cpp
    void shows_an_error_at_its_line_and_then_the_change_in_cycles();
    void asks_before_losing_edits();
    void follows_edits_by_another_program();
    void saves_a_file_as_it_was_written();
    void makes_a_launch_file_for_a_bare_kernel();
    void starts_the_form_with_the_given_macros_and_a_guess_that_runs();
    void opens_a_copy_of_an_example();
};

}  // namespace qpulab::gui
