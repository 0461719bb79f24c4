"""Generate a dataset, in memory or shard by shard into a folder."""

from collections.abc import Callable, Collection, Generator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from loky import cpu_count

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Folder, Location, is_url
from gazeway.core.memory import check_memory, in_words, memory_limit
from gazeway.core.output import Claim, Output
from gazeway.core.parallel import run_jobs
from gazeway.core.progress import say, track
from gazeway.core.version import VERSION
from gazeway.data.dataset import Dataset
from gazeway.data.shards import (
    MANIFEST,
    UNFINISHED,
    make_receipt,
    read_manifest,
    read_receipts,
    stored_size,
    write_shard,
)
from gazeway.data.writing import complete, dataset_output, fingerprint, finish, mark_unfinished
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.workflows.arguments import GazeLike, with_tracker
from gazeway.workflows.generate.recipes import Recipe, make_recipe, simulator_hash

WORTH_PROCESSES = 50  # shards; processes scale to more cores than threads, but take seconds to start
SAMPLED_SHARE = 0.1  # of a shard, from which the whole dataset's size is estimated

RunJobs = Callable[..., Generator[Any, None, None]]  # `run_jobs`, with its workers chosen


def generate(
    scenario: ScenarioLike,
    drivers: int | None = None,
    seed: int | None = None,
    out: Location | None = None,
    *,
    study: bool = False,
    settings: Mapping[str, Any] | None = None,
    gaze: GazeLike = None,
    tracker: str | None = None,
    monitor: MonitorLike = None,
    tables: Collection[str] | None = None,
    sample_rate: float | None = None,
    step_rate: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Dataset:
    """Simulate drivers in a scenario, and return the dataset.

    Parameters
    ----------
    scenario
        A bundled name, a TOML file, or a scenario's content. A dataset's `manifest.json` makes that dataset again, and
        gives whatever is not given here.
    drivers
        How many people; by default the scenario's own number.
    seed
        Decides the drivers and the traffic; by default 0.
    out
        A path or URL to write to, shard by shard. The same call resumes an interrupted one. Without it, the dataset
        stays in memory.
    study
        Run the published study's full design.
    settings
        Changes to the scenario, such as `{"road.lanes": 3}`.
    gaze
        A gaze model, or recordings to replay, or the path of either. By default the bundled models.
    tracker
        The eye tracker: "ideal", "lab", "vehicle", "remote" or "mixed".
    monitor
        One to put in the car, named as in `compare`. `truth` then holds its `action` and `reward` at each step.
    workers, scheduler
        The cores to use, by default all, or the address of a Dask scheduler. They never change the result.
    overwrite
        Whether an earlier result in `out` may be replaced.
    tables
        The tables to keep beside `trials`; by default all.
    sample_rate
        Hz of `samples`; by default 60.
    step_rate
        Hz of `objects`, `truth` and `traffic`; by default 10.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> gazeway.generate("takeover", drivers=3, tables=["samples"])
    Dataset(3 drivers, 3 trials; trials, samples)
    """
    given = {"drivers": drivers, "seed": seed, "gaze": gaze, "monitor": monitor}
    given |= {"tables": tables, "sample_rate": sample_rate, "step_rate": step_rate}
    changes = with_tracker(settings, tracker)
    recipe = _recipe(scenario, study, changes, {key: value for key, value in given.items() if value is not None})
    if workers is not None:
        check_count("workers", workers)
    workers = min(workers or cpu_count(), max(int(memory_limit() / max(recipe.shard_size, 1)), 1))
    threads = out is None or recipe.shards < WORTH_PROCESSES
    run = partial(run_jobs, workers=workers, scheduler=scheduler, threads=threads)
    if out is None:
        return _in_memory(recipe, run)
    own_files = [str(scenario)] if _is_manifest(scenario) else scenario_files(scenario, settings)
    inputs = [*own_files, *recipe.plan.gaze.files, *(recipe.monitor.files if recipe.monitor else ())]
    output = dataset_output(out, overwrite, inputs, resuming=recipe.description)
    seconds, _, size = _expected(recipe)
    driving = f"{seconds / 3600:,.1f} hours" if seconds >= 3600 else f"{seconds / 60:.2g} minutes"
    say(f"Expect {recipe.trials:,} trials: about {driving} of driving and {in_words(size)}.")
    _into_folder(recipe, output, overwrite, run)
    return Dataset.open(out)


def _is_manifest(source: ScenarioLike) -> bool:
    return isinstance(source, str | Path) and Path(source).name == MANIFEST


def _recipe(source: ScenarioLike, study: bool, settings: dict[str, Any], given: dict[str, Any]) -> Recipe:
    if isinstance(given.get("tables"), str):
        given["tables"] = [given["tables"]]
    if not _is_manifest(source):
        scenario = load_scenario(source, study, settings)
        return make_recipe(scenario, given.pop("drivers", scenario.drivers), **given)
    manifest = read_manifest(
        Folder(str(source).removesuffix(MANIFEST) if is_url(str(source)) else Path(str(source)).parent)
    )
    try:
        earlier = {key: manifest[key] for key in ("drivers", "seed")} | {"gaze": manifest["gaze"]["source"]}
        earlier |= {key: manifest["options"][key] for key in ("tables", "sample_rate", "step_rate")}
        digest = manifest["gaze"]["sha256"]
        is_selection = manifest["counts"]["trials"] != manifest["drivers"] * manifest["settings"]["trials"]
        scenario = load_scenario(manifest["settings"], study, settings)
    except (KeyError, TypeError):
        raise UserError(f"{source} is not of a generated dataset, so it cannot be made again.") from None
    if is_selection and "drivers" not in given:
        raise UserError(
            f"{source} is of a selection of trials, and does not say which. Give --drivers {earlier['drivers']} to "
            "make the whole dataset again."
        )
    same_simulator = manifest.get("package_version") == VERSION and manifest.get("simulator") == simulator_hash()
    if not same_simulator and "seed" not in given:
        raise UserError(
            f"{source} was made by another version of Gazeway ({manifest.get('package_version')}), whose trials this "
            "one cannot make again. Install that version, or give --seed to draw new trials with its settings."
        )
    if "gaze" not in given and earlier["gaze"] and not (is_url(earlier["gaze"]) or Path(earlier["gaze"]).exists()):
        raise UserError(f"{source} was made with the gaze in {earlier['gaze']}. Say where that is now, with --gaze.")
    if "monitor_sha256" in manifest and "monitor" not in given:  # a name may import code, so a file does not choose it
        raise UserError(f"{source} was made with the monitor {manifest.get('monitor')}. Name it again, with --monitor.")
    recipe = make_recipe(scenario, **earlier | given)
    # New settings may change the bundled gaze, so that is compared under the earlier ones.
    as_stored = load_scenario(manifest["settings"], settings={"mechanisms": scenario.mechanisms})
    found = recipe if earlier["gaze"] else make_recipe(as_stored, 1, tables=())
    if "gaze" not in given and found.description["gaze"]["sha256"] != digest and (same_simulator or earlier["gaze"]):
        raise UserError(f"{source} was made with other gaze than is found now. Give the original with --gaze.")
    return recipe


def _expected(recipe: Recipe) -> tuple[float, float, float]:
    """The whole dataset's seconds, bytes in memory and bytes on disk, from a few trials."""
    count = min(max(int(recipe.trials_per_shard * SAMPLED_SHARE), 1), recipe.trials)
    tables = recipe.simulate(0, count)
    scale = recipe.trials / count
    in_memory = sum(rows.nbytes for rows in tables.values())
    return scale * make_receipt(tables)["counts"]["seconds"], scale * in_memory, scale * stored_size(tables)


def _in_memory(recipe: Recipe, run: RunJobs) -> Dataset:
    if recipe.shards * recipe.shard_size > memory_limit():
        check_memory("This dataset", _expected(recipe)[1], "Give `out`, to write it to a folder.")
    shards = list(track(run(recipe.shard, range(recipe.shards)), f"Simulating {recipe.trials:,} trials", recipe.shards))
    tables = {name: pa.concat_tables(shard[name] for shard in shards) for name in shards[0]}
    return Dataset(tables, complete(recipe.description, list(tables), [make_receipt(shard) for shard in shards]))


def _into_folder(recipe: Recipe, output: Output, overwrite: bool, run: RunJobs) -> None:
    """Shards go straight into the folder, where a rerun finds them, unless they would damage a finished dataset."""
    folder = output.folder
    with output.claimed() as claim:
        is_finished = folder.info(MANIFEST).is_file
        if overwrite and is_finished:
            _write_shards(recipe, claim, claim.draft, [None] * recipe.shards, run)
            output.commit(claim)
            return
        if overwrite:
            output.delete(name for name in output.present() if name != UNFINISHED)
        receipts = read_receipts(folder, recipe.shards, fingerprint(recipe.description))
        if is_finished and all(receipts):
            say(f"{folder} already holds this dataset.")
            return
        if whole := sum(map(bool, receipts)):
            say(f"{folder} already holds {whole:,} of the {recipe.shards:,} shards.")
        mark_unfinished(folder, recipe.description)
        _write_shards(recipe, claim, folder, receipts, run)


def _write_shards(recipe: Recipe, claim: Claim, folder: Folder, receipts: list[Any], run: RunJobs) -> None:
    waiting = [number for number, receipt in enumerate(receipts) if receipt is None]
    written = run(partial(_write, recipe, claim, folder), waiting)
    try:
        for number, receipt in zip(waiting, track(written, "Simulating", len(waiting)), strict=True):
            receipts[number] = receipt
        claim.check()
        finish(folder, complete(recipe.description, recipe.description["options"]["tables"], receipts), claim.folder)
    except OSError as error:
        raise UserError(
            f"Cannot write to {claim.folder}: {error}. Mend that; the same command then resumes."
        ) from error
    finally:
        written.close()


def _write(recipe: Recipe, claim: Claim, folder: Folder, number: int) -> dict[str, Any]:
    tables = recipe.shard(number)
    claim.check()
    return write_shard(folder, number, tables, fingerprint(recipe.description))
