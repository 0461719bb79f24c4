"""The `gazeway` command. Each module here is one command: it parses, calls one library function, and prints."""

import atexit
import gc
import sys
from importlib import import_module

import typer

from gazeway.core.errors import UserError
from gazeway.core.progress import showing_progress

# The modules of the commands, under the headings and in the order of `gazeway --help`.
COMMANDS_BY_JOB = {
    "Start here": ["demo"],
    "Test a driver monitor": ["assess", "compare", "stress", "sweep"],
    "Simulate and watch drives": ["generate", "replay", "drive", "convert", "export"],
    "Analyse or plan a study": ["import_", "measures", "fit_gaze", "power"],
    "Run, train and score an estimator": ["estimate", "train", "evaluate"],
    "Check the simulation against people": ["validate", "conflicts", "reproduce"],
}

app = typer.Typer(
    help="A highway simulator with a simulated human driver. `gazeway COMMAND --help` lists a command's options.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)

for job, modules in COMMANDS_BY_JOB.items():
    for module in modules:
        name = module.strip("_").replace("_", "-")
        app.command(name, rich_help_panel=job)(import_module(f"{__name__}.{module}").command)


def main() -> None:
    atexit.register(gc.freeze)  # the last collection would spend a third of a second on the libraries' objects
    try:
        with showing_progress():
            app(prog_name="gazeway")
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
