"""Generate a dataset, in memory or shard by shard into a folder."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from gazeway.core.errors import UserError
from gazeway.core.progress import say, track
from gazeway.core.version import VERSION
from gazeway.data.dataset import Dataset
from gazeway.data.folder import Folder, Location, is_url
from gazeway.data.shards import MANIFEST, make_receipt, read_manifest, read_receipts, stored_size, write_shard
from gazeway.data.writing import check_claimed, claim, complete, finish, is_finished
from gazeway.experiments.parallel import run_jobs
from gazeway.experiments.recipes import Recipe, make_recipe
from gazeway.scenarios.loading import ScenarioLike, load_scenario

MAX_BYTES_IN_MEMORY = 8e9
WORTH_PROCESSES = 50  # shards; processes scale to more cores than threads, but take seconds to start


def generate(
    scenario: ScenarioLike,
    drivers: int | None = None,
    seed: int | None = None,
    out: Location | None = None,
    *,
    study: bool = False,
    settings: Mapping[str, Any] | None = None,
    gaze: Any = None,
    tracker: str | None = None,
    tables: Collection[str] | None = None,
    sample_rate: float | None = None,
    step_rate: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Dataset:
    """Simulate `drivers` people (by default the scenario's own number) in a scenario.

    `scenario` is a bundled name, a TOML file, or the `manifest.json` of a dataset to make again; then the manifest
    gives whatever is not given here. Otherwise the seed is 0, and all tables are kept at their full rates: `samples`
    at 60 Hz, and `objects`, `truth` and `traffic` at a `step_rate` of 10 Hz.

    With `out`, a path or URL, the dataset is written there in shards, and the same call resumes an interrupted one.
    The rows are the same for any number of `workers` (by default one a core), and on the Dask cluster at `scheduler`.
    """
    given = {"drivers": drivers, "seed": seed, "gaze": gaze}
    given |= {"tables": tables, "sample_rate": sample_rate, "step_rate": step_rate}
    changes = {**({"tracker": tracker} if tracker else {}), **(settings or {})}
    recipe = _recipe(scenario, study, changes, {key: value for key, value in given.items() if value is not None})
    threads = out is None or recipe.shards < WORTH_PROCESSES
    run = partial(run_jobs, workers=workers, scheduler=scheduler, threads=threads)
    if out is None:
        return _in_memory(recipe, run)
    seconds, _, size = _expected(recipe)
    say(f"Expect {recipe.trials:,} trials: about {seconds / 3600:,.1f} hours of driving and {_in_words(size)}.")
    return _into_folder(recipe, Folder(out), overwrite, run)


def _recipe(source: ScenarioLike, study: bool, settings: dict[str, Any], given: dict[str, Any]) -> Recipe:
    if isinstance(given.get("tables"), str):
        given["tables"] = [given["tables"]]
    if not (isinstance(source, str | Path) and Path(source).name == MANIFEST):
        scenario = load_scenario(source, study, settings)
        return make_recipe(scenario, given.pop("drivers", scenario.drivers), **given)
    manifest = read_manifest(Folder(str(source).removesuffix(MANIFEST) if is_url(source) else Path(source).parent))
    try:
        earlier = {key: manifest[key] for key in ("drivers", "seed")} | {"gaze": manifest["gaze"]["source"]}
        earlier |= {key: manifest["options"][key] for key in ("tables", "sample_rate", "step_rate")}
        digest, scenario = manifest["gaze"]["sha256"], load_scenario(manifest["settings"], study, settings)
    except (KeyError, TypeError):
        raise UserError(f"{source} is not of a generated dataset, so it cannot be made again.") from None
    if manifest.get("package_version") != VERSION:
        say(f"{source} was made by Gazeway {manifest.get('package_version')}. With {VERSION}, the rows may differ.")
    if "gaze" not in given and earlier["gaze"] and not (is_url(earlier["gaze"]) or Path(earlier["gaze"]).exists()):
        raise UserError(f"{source} was made with the gaze in {earlier['gaze']}. Say where that is now, with --gaze.")
    recipe = make_recipe(scenario, **earlier | given)
    if "gaze" not in given and not settings and recipe.description["gaze"]["sha256"] != digest:
        raise UserError(f"{source} was made with other gaze than is found now. Give the original with --gaze.")
    return recipe


def _expected(recipe: Recipe) -> tuple[float, float, float]:
    """The whole dataset's seconds, bytes in memory and bytes on disk, from a few trials."""
    count = min(max(recipe.trials_per_shard // 10, 1), recipe.trials)
    tables = recipe.simulate(0, count)
    scale = recipe.trials / count
    in_memory = sum(rows.nbytes for rows in tables.values())
    return scale * make_receipt(tables)["counts"]["seconds"], scale * in_memory, scale * stored_size(tables)


def _in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def _in_memory(recipe: Recipe, run: Any) -> Dataset:
    if recipe.shards > 10 and (size := _expected(recipe)[1]) > MAX_BYTES_IN_MEMORY:
        raise UserError(f"This dataset would take {_in_words(size)} of memory. Give `out`, to write it to a folder.")
    shards = list(track(run(recipe.shard, range(recipe.shards)), f"Simulating {recipe.trials:,} trials", recipe.shards))
    tables = {name: pa.concat_tables(shard[name] for shard in shards) for name in shards[0]}
    return Dataset(tables, complete(recipe.description, list(tables), [make_receipt(shard) for shard in shards]))


def _into_folder(recipe: Recipe, folder: Folder, overwrite: bool, run: Any) -> Dataset:
    if not overwrite and is_finished(folder, recipe.description) and all(read_receipts(folder, recipe.shards)):
        say(f"{folder} already holds this dataset.")
        return Dataset.open(folder.name)
    claim(folder, recipe.description, overwrite, resume=True)
    receipts = read_receipts(folder, recipe.shards)
    waiting = [number for number, receipt in enumerate(receipts) if receipt is None]
    if len(waiting) < recipe.shards:
        say(f"{folder} already holds {recipe.shards - len(waiting):,} of the {recipe.shards:,} shards.")
    written = run(partial(_write, recipe, folder), waiting)
    try:
        for number, receipt in zip(waiting, track(written, "Simulating", len(waiting)), strict=True):
            receipts[number] = receipt
        finish(folder, complete(recipe.description, recipe.description["options"]["tables"], receipts))
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error}. Mend that; the same command then resumes.") from error
    finally:
        written.close()
    return Dataset.open(folder.name)


def _write(recipe: Recipe, folder: Folder, number: int) -> dict[str, Any]:
    tables = recipe.shard(number)
    check_claimed(folder, recipe.description)
    return write_shard(folder, number, tables)
