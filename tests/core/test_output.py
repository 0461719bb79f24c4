"""Every command writes through one door: inputs are safe, and an earlier result is whole until the new one is."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyarrow import fs

import gazeway
from gazeway import UserError
from gazeway.core import folder as folders
from gazeway.core.output import Output
from gazeway.data import writing
from gazeway.workflows.generate import generation, recipes

SHORT = {"settings": {"duration": 4}, "workers": 1}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    data = gazeway.generate("lead-braking", 8, out=folder / "study", settings={"lead_in": 5}, sample_rate=10, workers=1)
    (folder / "raw").mkdir()
    samples = data.samples[["driver", "trial", "time", "area", "gaze_yaw", "gaze_pitch", "steering"]]
    samples.assign(distracted=samples["driver"] % 2).to_csv(folder / "raw/samples.csv", index=False)
    (folder / "own.toml").write_text("duration = 2")
    gazeway.train("distraction", folder / "raw", folder / "model.json")
    return folder


@pytest.fixture
def study(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    Path("link").symlink_to("raw")
    os.link("raw/samples.csv", "hard.csv")
    return tmp_path / "work"


@pytest.mark.parametrize(
    "command",
    [
        "import raw/samples.csv --save-mapping raw/samples.csv",
        "import raw --save-mapping link/samples.csv",
        "import raw --out raw/dataset",
        "import study --out study",
        "train distraction raw/samples.csv --out raw/samples.csv",
        "train distraction raw/samples.csv --out study/../link/samples.csv",
        "train distraction raw/samples.csv --out hard.csv",
        "train model.json raw --out model.json",
        "train distraction study --out study/manifest.json",
        "export raw --out raw",
        "export raw/samples.csv --out link",
        "evaluate distraction study --out study/scores",
        "fit-gaze study --out study/manifest.json",
        "generate highway --gaze study --out study",
        "generate study/manifest.json --out study",
        "compare highway --gaze raw --out raw",
        "stress highway --monitor model.json --out .",
        "stress own.toml --out .",
        "stress highway --gaze study --out study/stress",
        "replay study --video study/clip.png",
    ],
)
def test_no_result_lands_on_an_input(study, cli, command):
    before = contents(study)
    run = cli(*command.split(), "--overwrite")
    assert run.returncode == 2 and "the input" in run.stderr
    assert contents(study) == before


def test_data_in_memory_remembers_its_files(study):
    data = gazeway.load("raw").select([0, 1, 2, 3])
    with pytest.raises(UserError, match="the input"):
        gazeway.train("distraction", data, "raw/samples.csv", overwrite=True)


def test_names_of_bundled_things_are_not_inputs_and_a_mapping_may_lie_beside_its_recordings(study, cli):
    for _ in range(2):
        assert cli("generate", "highway", "--drivers", 1, "--set", "duration=1", "--out", "highway").returncode == 0
    run = cli("import", "raw", "--save-mapping", "raw/gazeway-mapping.toml")
    assert "Wrote raw/gazeway-mapping.toml" in run.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize(
    "command",
    [
        "fit-gaze raw --out out/gaze.json --behaviours 1",
        "import raw --out out",
        "evaluate attend raw --out out",
        "export raw --out out",
        "generate highway --drivers 2 --out out",
    ],
)
def test_a_full_disk_leaves_the_earlier_result_whole(study, cli, command):
    assert cli(*command.split()).returncode == 0
    before = contents("out")
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)); from gazeway.cli import main; main()"
    )
    arguments = [sys.executable, "-B", "-c", limited, *command.split(), "--overwrite", "--seed", "1"]
    run = subprocess.run(arguments, capture_output=True, text=True)
    assert run.returncode == 2 and "too large" in run.stderr
    assert contents("out") == before


def test_a_failed_first_attempt_does_not_block_the_next(tmp_path):
    with pytest.raises(KeyboardInterrupt), Output.report(tmp_path, overwrite=False).drafting() as draft:
        draft.write_text("report.html", "half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    Output.report(tmp_path, overwrite=False).write({"report.html": "whole"})


@pytest.mark.parametrize("overwrite", [False, True])
def test_two_writers_that_began_together_never_both_succeed(tmp_path, monkeypatch, overwrite):
    both_checked, expected = threading.Barrier(2), generation._expected

    def wait_for_the_other(recipe):
        both_checked.wait(60)
        return expected(recipe)

    monkeypatch.setattr(generation, "_expected", wait_for_the_other)
    with ThreadPoolExecutor(2) as pool:
        runs = [
            pool.submit(gazeway.generate, "highway", 3, seed, tmp_path, overwrite=overwrite, **SHORT) for seed in (1, 2)
        ]
    (error,) = (run.exception() for run in runs if run.exception())
    assert "Another run" in str(error)
    stored = gazeway.load(tmp_path)
    assert stored.samples.equals(gazeway.generate("highway", 3, stored.manifest["seed"], **SHORT).samples)


@pytest.mark.parametrize("table", ["samples", "trials"])
def test_a_rerun_mends_damaged_bytes_and_keeps_an_edited_card(tmp_path, table):
    gazeway.generate("highway", 3, out=tmp_path, **SHORT)
    before, shard, card = contents(tmp_path), tmp_path / table / "part-000000.parquet", tmp_path / "README.md"
    damaged = bytearray(shard.read_bytes())
    damaged[len(damaged) // 2 if table == "samples" else 30] ^= 0xFF
    shard.write_bytes(damaged)
    card.write_text("My notes.\n" + card.read_text())
    gazeway.generate("highway", 3, out=tmp_path, **SHORT)
    assert shard.read_bytes() == before[shard.relative_to(tmp_path)]
    gazeway.generate("highway", 2, out=tmp_path, overwrite=True, **SHORT)
    assert card.read_text().startswith("My notes.") and "2 trials" in (tmp_path / "DATA_CARD.md").read_text()


def test_stress_leaves_no_case_of_an_earlier_run(tmp_path):
    gazeway.generate("highway", 1, out=tmp_path / "case-5", **SHORT)
    (tmp_path / "case-notes.txt").write_text("Mine.")
    gazeway.stress("highway", "none", tmp_path, trials=2, rounds=1, overwrite=True, **SHORT)
    assert {path.name for path in tmp_path.iterdir()} == {
        "report.html",
        "case-notes.txt",
        "stress-conditions.csv",
        "stress-search.csv",
    }


@pytest.mark.parametrize("changed", ["VERSION", "simulator_hash"])
def test_two_versions_never_pass_for_one(tmp_path, monkeypatch, changed):
    old, new = tmp_path / "old", tmp_path / "new"
    with monkeypatch.context() as patch:
        patch.setattr(recipes, changed, "0.0.1" if changed == "VERSION" else lambda: "other")
        gazeway.generate("highway", 3, out=old, **SHORT)
    with pytest.raises(UserError, match="another dataset"):
        gazeway.generate("highway", 3, out=old, **SHORT)
    with pytest.raises(UserError, match="another version"):
        gazeway.generate(old / "manifest.json")
    assert len(gazeway.generate(old / "manifest.json", seed=1).keys) == 3

    gazeway.generate("highway", 3, out=new, **SHORT)
    before = contents(new)
    shutil.copy(old / "trials/part-000000.parquet", new / "trials")
    gazeway.generate("highway", 3, out=new, **SHORT)
    assert contents(new) == before and json.loads(before[Path("manifest.json")])["package_version"] == writing.VERSION


def test_an_edited_gaze_file_is_noticed_whatever_else_changes(tmp_path):
    gaze = tmp_path / "gaze.csv"
    gaze.write_text("driver,start,end,area\na,0,1,front\na,1,2.5,task\n")
    gazeway.generate("highway", 1, out=tmp_path / "first", gaze=gaze, **SHORT)
    gaze.write_text(gaze.read_text().replace("2.5", "2.0"))
    with pytest.raises(UserError, match="other gaze"):
        gazeway.generate(tmp_path / "first/manifest.json", tracker="ideal")


def test_a_store_that_cannot_rename(tmp_path, monkeypatch):
    fsspec = pytest.importorskip("fsspec")

    class NoRenames(fs.FSSpecHandler):
        def move(self, source, target):
            raise NotImplementedError

    store = fs.PyFileSystem(NoRenames(fsspec.filesystem("memory")))
    monkeypatch.setattr(folders, "_file_system", lambda url: (store, f"/{tmp_path.name}"))
    for drivers in (3, 2):
        data = gazeway.generate("highway", drivers, out="store://bucket", overwrite=True, **SHORT)
        assert data.samples.equals(gazeway.generate("highway", drivers, **SHORT).samples)
    assert {entry.base_name for entry in data.folder.entries()} == {*data.tables, "manifest.json", "README.md"}


def test_a_gaze_model_replaces_no_other_kind_of_file(study):
    model = gazeway.fit_gaze("raw", behaviours=1).model
    model.save(model.save("gaze.json"))
    with pytest.raises(UserError, match="exists"):
        model.save("model.json")


def test_a_part_of_a_dataset_cannot_replace_the_whole(study):
    part = next(gazeway.load("study").parts(["truth"]))
    with pytest.raises(UserError, match="is the input"):
        part.save("study", overwrite=True)
    assert "samples" in gazeway.load("study").tables


def test_an_open_dataset_never_reads_the_rows_of_its_replacement(tmp_path):
    first = gazeway.generate("highway", 2, 0, tmp_path, **SHORT)
    selection = first.select([1])
    same = gazeway.generate("highway", 2, 0, tmp_path, overwrite=True, **SHORT)
    assert first.read("samples").equals(same.samples)
    gazeway.generate("highway", 2, 1, tmp_path, overwrite=True, **SHORT)
    for data in (first, selection):
        with pytest.raises(UserError, match="Load it again"):
            data.read("samples")


def test_an_interrupt_among_the_last_renames_loses_neither_result(tmp_path, monkeypatch):
    gazeway.generate("highway", 2, 0, tmp_path, **SHORT)
    rename = folders.Folder.rename
    moved = []

    def interrupted(folder, name, new_name):
        if new_name.startswith("samples/") and ".gazeway-writing" in name and not moved:
            moved.append(name)
            raise KeyboardInterrupt
        rename(folder, name, new_name)

    monkeypatch.setattr(folders.Folder, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gazeway.generate("highway", 2, 1, tmp_path, overwrite=True, **SHORT)
    assert gazeway.load(tmp_path).samples.equals(gazeway.generate("highway", 2, 1, **SHORT).samples)


@pytest.mark.parametrize(
    "write",
    [
        lambda url: gazeway.train("distraction", "raw", f"{url}/model.json"),
        lambda url: gazeway.replay("study", video=f"{url}/moment.png"),
        lambda url: gazeway.drive("takeover", url),
        lambda url: gazeway.demo(url, trials=1, workers=1),
    ],
)
def test_a_url_never_becomes_a_local_folder_named_for_its_scheme(study, write):
    with pytest.raises(UserError, match="URL"):
        write((study / "elsewhere").as_uri())
    assert not Path("file:").exists()


def test_the_manifest_of_a_selection_does_not_pass_for_a_way_to_make_it_again(tmp_path):
    data = gazeway.generate("highway", 3, **SHORT)
    data.select([2]).save(tmp_path / "some")
    with pytest.raises(UserError, match="selection"):
        gazeway.generate(tmp_path / "some/manifest.json")
    data.save(tmp_path / "all")
    assert gazeway.generate(tmp_path / "all/manifest.json").samples.equals(data.samples)
