"""A whole replay: the jobs that a bag allows, their nodes, and the verdict."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robot_bringup import graph
from robot_bringup.bags.reader import Bag
from robot_bringup.replay.results import Comparison, Job, Result, read_results
from robot_bringup.replay.topics import Ask, Sample, TopicFinder
from robot_bringup.ros.replay.grasp import GraspReplay
from robot_bringup.ros.replay.hands import HandReplay
from robot_bringup.ros.replay.policy import PolicyReplay
from robot_bringup.ros.replay.showing import shown
from robot_bringup.ros.replay.source import Source
from robot_bringup.ros.replay.tracks import sample_topics
from robot_bringup.ros.sessions import simulation
from robot_core.cell import DEFAULT_CELL, DESK_CELL, load_cell
from robot_core.errors import Code, InputError
from robot_core.ros import names

_YIELDS = {"grasp": "grasps", "hands": "tracked", "policy": "actions"}  # Frames that gave one.


@dataclass(frozen=True)
class Options:
    jobs: Sequence[Job]
    cell: Path | None
    topics: Mapping[str, str]
    prompt: str | None
    settings: dict[str, dict[str, graph.Parameter]]  # For each node.
    weights: Path | None
    against: Path | None  # A report.
    tolerance_m: float
    allowed_share: float
    start: float
    end: float
    seed: int
    view: bool


def replay(
    path: Path,
    options: Options,
    on_result: Callable[[Result], None],
    say: Callable[[str], None],
    ask: Ask,
) -> Iterator[dict[str, Any]]:
    """A summary after each job's results."""
    with closing(Bag(path)) as bag:
        if bag.is_cut:
            say(f"{path} was cut off, as by a crash; it is read as far as it goes.")
        samples, problems = sample_topics(bag)
        for problem in problems:
            say(problem)
        jobs = list(dict.fromkeys(options.jobs or _possible_jobs(bag, samples, options, ask)))
        if options.weights and {"grasp", "policy"} <= set(jobs):
            raise InputError("--weights fits one job; choose it with --job")
        players = {job: _player(job, bag, samples, options, say, ask) for job in jobs}
        for job, player in players.items():
            references = (
                read_results(options.against, job) if options.against else player.recorded()
            )
            comparison, started = Comparison(references, options.tolerance_m), None
            nodes = graph.for_replay(job, _cell_file(job, options), options.weights)
            nodes += [graph.view(_cell_file(job, options))] * options.view
            with simulation(graph.adjusted(nodes, **options.settings), say) as session:
                results = player.run(session)
                for result in shown(results, player.source, session) if options.view else results:
                    on_result(comparison.judge(result))
                    started = started or (time.monotonic(), result.time)
                    pace = (result.time - started[1]) / max(time.monotonic() - started[0], 1e-9)
            if started is None:
                raise InputError(f"{path} has no frame for {job} in the time that was asked for")
            if options.against and not comparison.compared:
                raise InputError(f"{options.against} has no {job} result for any frame of {path}")
            yield {
                "summary": job,
                "frames": comparison.statuses.total(),
                _YIELDS[job]: comparison.statuses[Code.OK.name],
                "statuses": dict(comparison.statuses),
                "compared": comparison.compared,
                "worse": comparison.worse,
                "most_off_mm": comparison.most_off_mm,
                "regression": comparison.worse > options.allowed_share * comparison.compared,
                "times_real_time": round(pace, 2),
            }


def _cell_file(job: Job, options: Options) -> Path:
    return options.cell or (DEFAULT_CELL if job == "grasp" else DESK_CELL)


def _possible_jobs(bag: Bag, samples: dict[str, Sample], options: Options, ask: Ask) -> list[Job]:
    topics = TopicFinder(samples, load_cell(_cell_file("policy", options)), options.topics, ask)
    if options.prompt or next(bag.messages(names.POLICY_STEP), None):
        return ["policy"]
    jobs: list[Job] = ["grasp"] if topics.has("depth") else []
    jobs += ["hands"] if topics.has("left") and topics.has("right") else []
    if not jobs:
        found = ", ".join(samples) or "no images"
        raise InputError(
            f"{bag.path} has neither depth nor a left and a right view, but {found}; "
            "name them with --topic ROLE=NAME"
        )
    return jobs


def _player(
    job: Job,
    bag: Bag,
    samples: dict[str, Sample],
    options: Options,
    say: Callable[[str], None],
    ask: Ask,
) -> GraspReplay | HandReplay | PolicyReplay:
    cell = load_cell(_cell_file(job, options))
    source = Source(
        bag, cell, TopicFinder(samples, cell, options.topics, ask), say, options.start, options.end
    )
    if job == "grasp":
        return GraspReplay(source, options.seed)
    return HandReplay(source) if job == "hands" else PolicyReplay(source, options.prompt)
