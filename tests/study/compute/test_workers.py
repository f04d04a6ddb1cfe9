"""However tasks are divided and sent, each gives what it would give whole and here."""

import os
import pickle
import threading
import time
from contextlib import closing
from dataclasses import asdict, replace

import numpy as np
import pytest
from joblib.externals.loky.process_executor import _ExecutorManagerThread

from updown.models.families import BUILT_IN
from updown.models.families.family import Family, expand
from updown.models.fitting import Preparation, Task, each_alone, run_here
from updown.study.compute.cache import task_keys
from updown.study.compute.pieces import split
from updown.study.compute.workers import Fitter, LocalWorkers, SpareCores

GENERATOR = np.random.default_rng(0)
X, LABEL = GENERATOR.normal(size=(170, 3)), GENERATOR.integers(0, 2, 170).astype(float)
TRAIN, QUERY = np.arange(150), np.arange(150, 170)


def task_of(name, **changes):
    built_in = BUILT_IN[name]
    grid = expand({key: each.default for key, each in built_in.grid.items()})
    task = Task(Family(name, built_in.scorer, grid), Preparation(), X, LABEL, TRAIN, QUERY)
    return replace(task, **changes)


@pytest.mark.parametrize("with_training_error", [False, True])
def test_divided_tasks_give_the_bits_of_whole_ones(with_training_error):
    tasks = [task_of(name, with_training_error=with_training_error) for name in BUILT_IN]
    assert [len(split(task).tasks) for task in tasks] == [1, 3, 1, 2, 1, 1]
    with closing(LocalWorkers(2)) as workers:
        found = Fitter(workers, None)(tasks)
    np.testing.assert_equal([*map(asdict, found)], [*map(asdict, run_here(tasks))])


def test_stopping_is_quiet_while_the_pool_is_slow_to_take_a_job(monkeypatch):
    is_behind, errors = threading.Event(), []
    wake = _ExecutorManagerThread.wait_result_broken_or_wakeup

    def wake_late(manager):
        is_behind.set()
        time.sleep(0.3)
        return wake(manager)

    monkeypatch.setattr(_ExecutorManagerThread, "wait_result_broken_or_wakeup", wake_late)
    monkeypatch.setattr(threading, "excepthook", errors.append)
    with closing(LocalWorkers(2)) as workers:
        workers.call(int)
        assert is_behind.wait(60)
        workers.call(int)
        time.sleep(0.1)
    assert errors == []


def test_one_blocks_rows_travel_once_and_without_the_labels_to_be_called():
    same_block = [task_of("knn"), task_of("ridge"), task_of("ridge", with_training_error=True)]
    tasks = [*same_block, task_of("knn", train=TRAIN[:100])]
    arrived = pickle.loads(pickle.dumps(each_alone(tasks)))
    assert len({id(task.x) for task in arrived}) == 2
    assert [len(task.label) for task in arrived] == [150, 150, 150, 100]
    np.testing.assert_equal([*map(asdict, run_here(arrived))], [*map(asdict, run_here(tasks))])


def test_a_key_follows_the_values_that_a_fit_sees_and_nothing_else():
    later_label, earlier_label = LABEL.copy(), LABEL.copy()
    later_label[160], earlier_label[10] = 1 - LABEL[160], 1 - LABEL[10]
    same = [task_of("knn"), task_of("knn", x=X.copy()), task_of("knn", label=later_label)]
    others = [
        task_of("ridge"),
        task_of("knn", label=earlier_label),
        task_of("knn", x=X + 1),
        task_of("knn", query=QUERY[:-1]),
        task_of("knn", train=TRAIN[1:]),
        task_of("knn", with_training_error=True),
        task_of("knn", preparation=Preparation("minmax")),
    ]
    keys = task_keys(same + others)
    assert len(set(keys[:3])) == 1
    assert len(set(keys)) == 1 + len(others)


def test_spare_cores_take_the_jobs_that_this_process_has_not_begun(tmp_path):
    def wait_for_the_other():
        deadline = time.monotonic() + 120
        while not (tmp_path / "taken").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return os.getpid()

    def leave_a_mark():
        (tmp_path / "taken").touch()
        return os.getpid()

    with closing(SpareCores(1, prepare=int)) as cores:
        here, there = (result() for result in cores.share([wait_for_the_other, leave_a_mark]))
    assert here == os.getpid() != there
