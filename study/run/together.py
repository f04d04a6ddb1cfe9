"""Running one or several studies, which enter the ledger together.

Every run is staged before any has its line, and the lines are written in one step. So no result
is seen before all are counted, and a study that fails leaves no trace in the others' correction.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from updown.data.errors import InputError
from updown.models.results import Flag
from updown.study.compute.workers import SpareCores, cores_for
from updown.study.ledger.chain import Draft
from updown.study.ledger.recorder import Recorder, enter_together
from updown.study.progress import Progress
from updown.study.run.full_run import identical_run, stage_run
from updown.study.run.setup import (
    Folder,
    Request,
    Setup,
    held_folder,
    plan_in,
    prune_cache,
    read_request,
    workers_for,
)
from updown.study.store.runs_folder import publish, staging
from updown.study.store.saved_run import REPORT_FILE, SavedRun

# Starting a process takes as long as a paper does.
PAPERS_PER_PROCESS = 2


@dataclass(frozen=True)
class Outcome:
    """`is_new` is false if an identical run was there already."""

    run: SavedRun
    is_new: bool


@dataclass(frozen=True)
class Reporter:
    """What a run needs from the layer above: the PDF of a staged run, and a flag's sentence.

    `prepare` does the imports that another process needs before it can `render`.
    """

    render: Callable[[SavedRun], bytes]
    word: Callable[[Flag], str]
    prepare: Callable[[], None] = lambda: None


@dataclass
class Outcomes:
    """What became of each study, by the label that its caller gave it."""

    done: dict[str, Outcome] = field(default_factory=dict)
    failed: dict[str, Exception] = field(default_factory=dict)

    @contextmanager
    def trying(self, label: str) -> Iterator[None]:
        """Put any failure down to this study, and go on."""
        try:
            yield
        except Exception as error:
            self.failed[label] = error


@dataclass(frozen=True)
class _Runner:
    """Takes planned studies to published runs. Each has its own `progress`."""

    folder: Folder
    reporter: Reporter
    printers: SpareCores
    progress: Mapping[str, Progress]
    outcomes: Outcomes

    def run(self, setups: Mapping[str, Setup]) -> None:
        """After a failure the others start again, with their fits in the cache."""
        while left := {k: each for k, each in setups.items() if k not in self.outcomes.failed}:
            with staging(self.folder.path) as hidden:
                draft = Draft(self.folder.path, self.folder.ledger)
                staged = self._stage(left, hidden, draft)
                if staged is not None:
                    draft.write()
                    self._publish(staged)
                    return

    def _recorders(
        self, setups: Mapping[str, Setup], tries: Collection[str] = ()
    ) -> dict[str, Recorder]:
        found: dict[str, Recorder] = {}
        for label, setup in setups.items():
            before = [each.look for each in found.values()]
            with self.outcomes.trying(label):
                found[label] = Recorder(
                    setup.plan, setup.ledger, setup.runs, lost=setup.lost, before=before
                )
        enter_together(found.values(), self.folder.ledger, tries)
        return found

    def _new_looks(self, setups: Mapping[str, Setup]) -> dict[str, Recorder]:
        """The recorders of the studies that have no identical run yet."""
        recorders, done = self._recorders(setups), self.outcomes.done
        done.clear()
        for label, recorder in recorders.items():
            if run := identical_run(setups[label], recorder, self.progress[label]):
                done[label] = Outcome(run, is_new=False)
        if not done:
            return recorders
        tries = {each for recorder in recorders.values() for each in recorder.look.also_counted}
        return self._recorders({k: setups[k] for k in recorders if k not in done}, tries)

    def _stage(
        self, setups: Mapping[str, Setup], hidden: Path, draft: Draft
    ) -> dict[str, SavedRun] | None:
        """The new runs, all but their PDFs. None as soon as one fails."""
        recorders, staged = self._new_looks(setups), {}
        if not recorders:
            return {}
        with closing(workers_for(next(iter(setups.values())).request)) as workers:
            for number, (label, recorder) in enumerate(recorders.items()):
                with self.outcomes.trying(label):
                    staged[label] = stage_run(
                        setups[label],
                        recorder,
                        hidden / str(number),
                        draft,
                        workers,
                        self.reporter.word,
                        self.progress[label],
                    )
                if label not in staged:
                    return None
        return staged

    def _publish(self, staged: Mapping[str, SavedRun]) -> None:
        """Nothing is published unless its PDF is made."""
        out = self.folder.path
        papers = self.printers.share(
            [partial(self.reporter.render, run) for run in staged.values()]
        )
        for (label, run), paper in zip(staged.items(), papers, strict=True):
            with self.outcomes.trying(label):
                self.progress[label].stage("Writing the report")
                (run.folder / REPORT_FILE).write_bytes(paper())
                publish(run.folder, out / run.record.id)
                saved = SavedRun(out / run.record.id, run.record)
                self.outcomes.done[label] = Outcome(saved, is_new=True)


def _with_own_histories(setups: Mapping[str, Setup], outcomes: Outcomes) -> dict[str, Setup]:
    """The studies that share no history with another, in an order that is their own."""
    names = Counter(each.plan.name for each in setups.values())
    for label, setup in setups.items():
        if names[name := setup.plan.name] > 1:
            outcomes.failed[label] = InputError(
                f"{names[name]} of these studies are called {name}. Give each its own `name`."
            )
    # The earliest date goes first, so that a late file does not stop short of another's dates.
    ordered = sorted(setups, key=lambda label: (setups[label].plan.as_of, setups[label].plan.name))
    return {label: setups[label] for label in ordered if label not in outcomes.failed}


def run_studies(
    requests: Mapping[str, Request], reporter: Reporter, progress: Progress
) -> Outcomes:
    """Save a run of each study. The requests share their folder, `jobs` and `scheduler`."""
    outcomes, readings, setups = Outcomes(), {}, {}
    is_one = len(requests) == 1
    heard: Mapping[str, Progress] = {k: progress if is_one else progress.of(k) for k in requests}
    for label, request in requests.items():
        with outcomes.trying(label):
            readings[label] = read_request(request)
    if not readings:
        return outcomes
    names = {each.study.name or each.default_name for each in requests.values()}
    first = next(iter(requests.values()))
    spare = min(cores_for(first.jobs), (len(readings) + 1) // PAPERS_PER_PROCESS) - 1
    with (
        held_folder(first.out, progress) as folder,
        closing(SpareCores(spare, reporter.prepare)) as printers,
    ):
        for label, reading in readings.items():
            with outcomes.trying(label):
                setups[label] = plan_in(folder, reading, heard[label], needs_test=True, among=names)
        try:
            _Runner(folder, reporter, printers, heard, outcomes).run(
                _with_own_histories(setups, outcomes)
            )
        finally:
            prune_cache([(each, label in outcomes.done) for label, each in setups.items()])
    return outcomes


def run_study(request: Request, reporter: Reporter, progress: Progress) -> Outcome:
    """Evaluate one study and save it as a run, or raise what stopped it."""
    outcomes = run_studies({"": request}, reporter, progress)
    if outcomes.failed:
        raise outcomes.failed[""]
    return outcomes.done[""]
