"""The `gazeway` command. Each module here is one command: it parses, calls one library function, and prints."""

import atexit
import gc
import pkgutil
import sys
from importlib import import_module

import typer

from gazeway.core.errors import UserError
from gazeway.core.progress import showing_progress

app = typer.Typer(
    help="A highway simulator with a simulated human driver.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)

for found in pkgutil.iter_modules(__path__):
    if found.name != "common":
        app.command(found.name.strip("_").replace("_", "-"))(import_module(f"{__name__}.{found.name}").command)


def main() -> None:
    atexit.register(gc.freeze)  # the last collection would spend a third of a second on the libraries' objects
    try:
        with showing_progress():
            app(prog_name="gazeway")
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
