"""`pickplay doctor`."""

from dataclasses import asdict
from itertools import chain
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from robot_bringup.commands import common
from robot_bringup.doctor.findings import Finding
from robot_core.errors import InputError


def doctor(
    job: Annotated[
        Literal["grasp", "mimic"] | None,
        Argument(help="By default, grasp if there is a depth camera."),
    ] = None,
    cell: common.CellFile = None,
    weights: common.WeightsFile = None,
    segmenter: Annotated[str | None, Option(help="By default, the launch's.")] = None,
    segmenter_weights: common.SegmenterWeights = None,
    as_json: common.Json = False,
) -> None:
    """Check the files, this computer and the running drivers. Exits with 1 if there is a fault."""
    from robot_bringup.doctor import computer
    from robot_bringup.ros import sessions
    from robot_bringup.ros.graph_checks import check_graph
    from robot_core.cell import DEFAULT_CELL, DESK_CELL, load_cell

    try:
        loaded = load_cell(cell := cell or (DESK_CELL if job == "mimic" else DEFAULT_CELL))
        grasping = job == "grasp" if job else bool(loaded.cameras.given_depth)
        _ = loaded.cameras.depth if grasping else loaded.cameras.views
    except InputError as error:
        _tell(
            Finding("cell file", "fault", str(error), "Correct it; docs/formats.md has the keys."),
            as_json,
        )
        raise Exit(1) from None
    with sessions.live(lambda _: [], common.say) as session:
        session.follow_clock()
        simulated, live = session.simulated, list(check_graph(session.node, loaded, grasping))
    segmenting = segmenter or ("depth" if simulated else "fastsam")
    findings = chain(
        [Finding("cell file", "ok", str(cell))],
        computer.for_grasping(loaded, weights, segmenting, segmenter_weights, simulated)
        if grasping
        else computer.for_prompts(loaded, weights, simulated),
        () if simulated else computer.real_time(),
        live,
    )
    if "fault" in [_tell(finding, as_json) for finding in findings]:
        raise Exit(1)


def _tell(finding: Finding, as_json: bool) -> str:
    remedy = f"\n{'':9}{finding.remedy}" if finding.remedy else ""
    text = f"{finding.level:<9}{finding.check}: {finding.detail}{remedy}"
    common.emit(asdict(finding), text, as_json)
    return finding.level
