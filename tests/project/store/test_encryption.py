"""Encrypted projects, from the file up to the commands and the Python API."""

import getpass
import sys
import unicodedata

import pytest

import linkreview
from linkreview.cli import execute
from linkreview.core.errors import InputError
from linkreview.project.linkage import Linkage
from linkreview.project.store import passphrases, schema
from linkreview.project.store.project_file import Project
from tests.project.made import say, statuses

PASSPHRASE = 'née l\'été "2031"'


@pytest.fixture
def locked(linkage, tmp_path):
    (tmp_path / "safe").mkdir()
    linkage.save_as(tmp_path / "safe" / "job.linkreview", PASSPHRASE)
    return linkage


def shows_records(folder, example):
    contents = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert len(contents) > 100_000
    return any(text.encode() in contents for text in [*example.a["address"].values[1:40], "Zebedee", "linkage/"])


def test_nothing_in_the_folder_shows_a_record_even_in_the_middle_of_a_write(locked, example, tmp_path):
    say(locked, 0, 0, "accept", note="Zebedee")
    with locked._project._database.writing() as connection:
        connection.execute("UPDATE chunks SET data = data || 'x'")
        assert (tmp_path / "safe" / "job.linkreview-journal").stat().st_size > 50_000
        assert not shows_records(tmp_path / "safe", example)
        connection.execute("ROLLBACK")
    staged = []
    copy = locked._project.copy_to(
        tmp_path / "safe" / "copy", lambda _: staged.append(shows_records(tmp_path / "safe", example)), PASSPHRASE
    )
    copy.close()
    assert staged == [False]
    locked.save_as(tmp_path / "safe" / "plain", "")
    assert shows_records(tmp_path / "safe", example)


def test_it_reopens_whole_and_a_copy_stays_encrypted(locked, tmp_path):
    say(locked, 0, 0, "accept")
    before = statuses(locked)
    locked.save_as(tmp_path / "copy.linkreview")
    locked.close()
    contents = locked.path.read_bytes()
    for wrong, message in (("", "is encrypted"), (PASSPHRASE.upper(), "not the passphrase")):
        with pytest.raises(passphrases.WrongPassphrase, match=message):
            Linkage.open(locked.path, passphrase=wrong)
    assert locked.path.read_bytes() == contents
    with Linkage.open(locked.path, passphrase=unicodedata.normalize("NFD", PASSPHRASE)) as again:
        assert again.encrypted and statuses(again) == before


def test_it_is_not_overwritten_unseen_and_its_encryption_is_not_changed_in_place(locked, finished):
    with pytest.raises(InputError, match="saving a copy"):
        locked.save_as(locked.path, "")
    locked.close()
    with Linkage.open(finished, read_only=True) as other, pytest.raises(InputError, match="may hold decisions"):
        other.save_as(locked.path)


@pytest.mark.parametrize("spoil", [lambda data: data[:-1], lambda data: data[:9000] + b"?" * 99_000 + data[108_000:]])
def test_damage_is_not_taken_for_a_wrong_passphrase(locked, spoil):
    locked.close()
    locked.path.write_bytes(spoil(locked.path.read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        Linkage.open(locked.path, passphrase=PASSPHRASE)


def test_one_of_an_older_format_is_migrated_in_memory_for_reading(locked, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, lambda file: file.execute("DELETE FROM documents")))
    with Project.open(locked.path, True, PASSPHRASE) as project:
        assert project.document_names() == [] and locked.document_names()


def test_the_commands_take_the_passphrase_from_the_environment(example_files, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    link = ["link", str(example_files / "a.csv"), str(example_files / "b.csv"), "-o", "first.csv", "--encrypt"]
    export = ["export", "job.linkreview", "--include-unreviewed", "-o"]

    def run(passphrase, *arguments):
        monkeypatch.setenv(passphrases.VARIABLE, passphrase)
        return execute(arguments), capfd.readouterr().err

    assert run(PASSPHRASE, *link)[0] == run("", *link, "--project", "job.linkreview")[0] == 2
    assert not list(tmp_path.iterdir())
    code, said = run(PASSPHRASE, *link, "--project", "job.linkreview")
    assert code == 0 and "cannot be recovered" in said and PASSPHRASE not in said
    for wrong, message in (("", passphrases.VARIABLE), ("guess", "not the passphrase")):
        code, said = run(wrong, *export, "links.csv")
        assert code == 2 and message in said and said.count("\n") == 1
    assert run(PASSPHRASE, *export, "links.csv")[0] == 0
    assert (tmp_path / "links.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()
    (tmp_path / "disguised.csv").write_bytes((tmp_path / "job.linkreview").read_bytes())
    assert "is a project" in run(PASSPHRASE, *export, "disguised.csv")[1]


def test_the_api_asks_in_a_terminal(finished, tmp_path, monkeypatch):
    typed, path = ["one", "another", PASSPHRASE, PASSPHRASE, PASSPHRASE], tmp_path / "job.linkreview"
    monkeypatch.delenv(passphrases.VARIABLE, raising=False)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(getpass, "getpass", lambda prompt: typed.pop(0))
    with linkreview.open_project(finished, read_only=True) as result:
        with pytest.raises(InputError, match="differ"):
            result.save(path, encrypt=True)
        result.save(path, encrypt=True)
        links = result.links()
    for given in (None, PASSPHRASE):
        with linkreview.open_project(path, passphrase=given) as result:
            assert result.links().equals(links) and not typed
