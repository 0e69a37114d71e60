import gzip
import io
import tarfile
from datetime import UTC

import pytest

from autograder.intake import entries
from autograder.intake.collect import collect
from autograder.intake.download_formats import ClassContext
from tests.desk import write_tree


def tar(files, method="gz", link=None):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=f"w:{method}") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text))
        if link:
            info = tarfile.TarInfo(link)
            info.type, info.linkname = tarfile.SYMTYPE, "elsewhere"
            archive.addfile(info)
    return data.getvalue()


def read(path):
    found = collect([path], ClassContext("hw", UTC, {}, set(), {}), skip=path / "out", note=print)
    return {s.student: ([file.data for file in s.files], " ".join(s.problems)) for s, _ in found}


@pytest.mark.parametrize(
    ("ending", "method"),
    [("tar.gz", "gz"), ("TGZ", "gz"), ("tar", ""), ("tar.xz", "xz"), ("tar.bz2", "bz2")],
)
def test_a_students_tar_file_is_read_like_a_zip(tmp_path, ending, method):
    files = {"./hw/hw.ipynb": b"a", "./hw/._hw.ipynb": b"b", "./hw/classkit/x.py": b"c"}
    write_tree(tmp_path, {f"ann.{ending}": tar(files, method), "bo.ipynb": "d"})
    assert read(tmp_path) == {"ann": ([b"a"], ""), "bo": ([b"d"], "")}
    assert read(tmp_path / f"ann.{ending}") == {"ann": ([b"a"], "")}


def test_canvas_renames_a_second_upload(tmp_path):
    write_tree(tmp_path, {"exampleann_4101_90001_hw.tar-1.gz": tar({"hw.ipynb": b"a"})})
    assert read(tmp_path) == {"4101": ([b"a"], "")}


def test_a_tar_file_may_hold_the_class(tmp_path):
    write_tree(tmp_path, {"all.tar.gz": tar({"all/ann.ipynb": b"a", "all/bo.ipynb": b"b"})})
    assert read(tmp_path / "all.tar.gz") == {"ann": ([b"a"], ""), "bo": ([b"b"], "")}


def test_what_is_refused_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_FILE_MB", 1)
    hand_ins = {
        "over 1 MB when unpacked": gzip.compress(bytes(2 << 20)),
        "damaged": tar({"hw.ipynb": bytes(range(256)) * 99})[:200],
        "is a link": tar({}, link="hw.ipynb"),
        "leaves the archive": tar({"../hw.ipynb": b"a"}),
    }
    write_tree(tmp_path, {f"{why}.tar.gz": data for why, data in hand_ins.items()})
    found = read(tmp_path)
    for why in hand_ins:
        assert found[why][0] == [] and why in found[why][1].partition(".tar.gz")[2]
