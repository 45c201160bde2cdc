import threading
import time

import pytest

from linkreview.core.errors import InputError
from linkreview.gui.job_runner import Jobs
from linkreview.gui.status import StatusBar
from linkreview.gui.widgets.notice import Notice


@pytest.fixture
def jobs(isolated):
    runner = Jobs()
    yield runner
    runner.close()


def endless(progress):
    while True:
        progress.report("Counting", 0.25)
        time.sleep(0.002)


def failing(error):
    def work(progress):
        raise error

    return work


def test_work_is_on_another_thread_and_its_result_comes_back_on_this_one(jobs, qtbot):
    heard = []
    jobs.run("Job", lambda _: threading.get_ident(), lambda worker: heard.extend([worker, threading.get_ident()]))
    qtbot.waitUntil(lambda: jobs.idle)
    assert heard[0] != heard[1] == threading.get_ident()


def test_a_job_starts_only_once_the_result_before_it_has_been_taken(jobs, qtbot):
    events = []
    for name in "ab":
        jobs.run(name, lambda _, name=name: events.append(f"work {name}"), lambda _: events.append("done"))
    qtbot.waitUntil(lambda: jobs.idle)
    assert events == ["work a", "done", "work b", "done"]


def test_a_quiet_job_does_not_wait_and_a_newer_one_with_its_key_replaces_it(jobs, qtbot):
    results = []
    slow = jobs.run("Slow", endless)
    jobs.run("Count", lambda _: "old", results.append, key="count", quiet=True)
    jobs.run("Count", lambda _: "new", results.append, key="count", quiet=True)
    qtbot.waitUntil(lambda: not jobs.find("count"))
    assert results == ["new"] and jobs.shown == [slow]


def test_while_a_job_is_alone_no_other_starts_or_delivers(jobs, qtbot):
    events, may_return, may_finish = [], threading.Event(), threading.Event()
    earlier = jobs.run("Learning", lambda _: may_return.wait(), lambda _: events.append("learnt"))
    jobs.run("Counting", lambda _: None, lambda _: events.append("counted"), quiet=True)
    alone = jobs.run("Merging", lambda _: may_finish.wait(), lambda _: events.append("merged"), alone=True)
    later = jobs.run("Listing", lambda _: None, lambda _: events.append("listed"), quiet=True)
    qtbot.waitUntil(lambda: alone.started)
    may_return.set()
    earlier.worker.join()
    qtbot.wait(10)
    meanwhile = list(events), later.started, jobs.held
    may_finish.set()
    qtbot.waitUntil(lambda: jobs.idle)
    assert meanwhile == (["counted"], False, True)
    assert events == ["counted", "merged", "learnt", "listed"]


def test_the_status_bar_shows_progress_and_its_button_cancels_the_job_and_those_behind_it(jobs, qtbot):
    bar, events = StatusBar(jobs), []
    qtbot.addWidget(bar)
    bar.show()
    jobs.run("Comparing", endless, events.append, ended=lambda: events.append("ended"))
    jobs.run("Next", lambda _: events.append("ran"))
    qtbot.waitUntil(lambda: bar.activity.text() == "Comparing: Counting (1 more to follow)")
    assert bar.bar.value() == 250
    bar.cancel_button.click()
    qtbot.waitUntil(lambda: jobs.idle)
    assert events == ["ended"] and not bar.bar.isVisible()


def test_a_fault_in_the_input_is_shown_beside_its_cause_until_the_next_try(jobs, qtbot):
    notice = Notice()
    qtbot.addWidget(notice)
    jobs.run("Reading", failing(InputError("a.csv, line 3: <b>too long</b>")), notice=notice)
    qtbot.waitUntil(lambda: jobs.idle)
    assert notice.text == "a.csv, line 3: <b>too long</b>" and notice.isVisible()
    jobs.run("Reading", lambda _: None, notice=notice)
    assert not notice.isVisible()


def test_a_fault_of_the_program_is_put_in_words_and_logged_without_values(jobs, qtbot, isolated, caplog):
    error = KeyError("Ann Smith")
    with qtbot.waitSignal(jobs.unreported) as told:
        jobs.run("Reading", failing(error))
    assert "Something went wrong" in told.args[0]
    assert "KeyError" in caplog.text and "Smith" not in caplog.text
    isolated.remove(error)


def test_closing_stops_jobs_unheard_but_lets_an_urgent_one_finish(jobs):
    events = []
    jobs.run("Comparing", endless, events.append, ended=lambda: events.append("ended"))
    jobs.run("Saving", lambda _: time.sleep(0.05) or "saved", events.append, urgent=True)
    jobs.close()
    jobs.run("Too late", lambda _: events.append("late"))
    assert events == ["saved"] and jobs.idle
