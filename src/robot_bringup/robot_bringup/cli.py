"""The `pickplay` command."""

import sys

from typer import Typer

from robot_bringup.commands import (
    bench,
    calibrate,
    data,
    demo,
    doctor,
    grasp,
    hands,
    record,
    recover,
    replay,
    train,
)
from robot_core.errors import PickplayError
from robot_core.process import tune_process

app = Typer(
    help="Grasp unseen objects with a Franka arm, or copy a task from one video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(grasp.grasp)
app.command()(replay.replay)
app.command()(hands.hands)
app.command()(record.record)
app.command()(record.teleop)
app.command()(doctor.doctor)
app.command()(recover.recover)
app.add_typer(calibrate.app, name="calibrate")
app.add_typer(data.app, name="data")
app.add_typer(bench.app, name="bench")
app.add_typer(train.app, name="train")


def main() -> None:
    tune_process()
    try:
        app()
    except (PickplayError, OSError) as error:
        sys.exit(f"error: {error}")
