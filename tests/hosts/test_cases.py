"""The cases that cases_test.go exports, through Python, the command and the C library."""

import base64
import contextlib
import ctypes
import json
import os
import re
import subprocess
import warnings
from pathlib import Path

import pytest

import headrace

WORK = Path(os.environ["HEADRACE_CASES"])
CASES = json.loads((WORK / "cases.json").read_text())


def said(warned, error):
    return "".join(f"warning: {text}\n" for text in warned) + (f"error: {error}\n" if error else "")


def python(case, pieces):
    got, error = {"main": b"", "errors": b"", "samples": b""}, None

    def keep(channel, data):
        got[channel] = got.get(channel, b"") + data

    options = {"strict": case["strict"], "allow_fs": True, "allow_rules_file": True, "on_channel": keep}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            for chunk in headrace.pipeline(case["pipeline"]).iter_chunks(input=pieces, **options):
                keep("main", chunk)
        except headrace.HeadraceError as raised:
            error = raised
    return got["main"], got["errors"], got["samples"], said([warning.message for warning in caught], error)


def command(case, pieces):
    errors, samples = WORK / "errors", WORK / "samples"
    errors.write_bytes(b"")
    samples.write_bytes(b"")
    flags = ["-q", "--errors", errors, "--samples", samples, *["--strict"] * case["strict"]]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen([os.environ["HEADRACE_BINARY"], *flags, case["pipeline"]], bufsize=0, **pipes)
    with contextlib.suppress(BrokenPipeError):
        for piece in pieces:
            process.stdin.write(piece)
    out, printed = process.communicate()
    # The command writes to a document's own sink, which a library replaces.
    sink = re.search(r'"sink":\s*{\s*"path":\s*"([^"]+)"', case["pipeline"])
    if sink and sink[1] not in case["files"] and os.path.isfile(sink[1]):
        out = Path(sink[1]).read_bytes()
    printed = re.sub("(?m)^headrace: (warning: )?", lambda match: match[1] or "error: ", printed.decode())
    return out, errors.read_bytes(), samples.read_bytes(), printed


class Options(ctypes.Structure):
    _fields_ = [
        ("memory", ctypes.c_uint64),
        ("spill_dir", ctypes.c_char_p),
        ("threads", ctypes.c_int),
        ("strict", ctypes.c_bool),
        ("follow", ctypes.c_bool),
    ]


def c(case, pieces):
    library, size = ctypes.CDLL(str(WORK / "libheadrace.so")), ctypes.c_size_t
    library.hr_pipeline_create.restype = ctypes.c_void_p
    for function in (library.hr_last_error, library.hr_pipeline_error, library.hr_pipeline_warnings):
        function.restype = ctypes.c_char_p
    text = case["pipeline"].encode()
    p = ctypes.c_void_p(library.hr_pipeline_create(text, size(len(text))))
    if not p:
        return b"", b"", b"", said([], library.hr_last_error().decode())
    library.hr_pipeline_set_options(p, ctypes.byref(Options(strict=case["strict"])))
    for piece in pieces:
        library.hr_pipeline_push(p, piece, size(len(piece)))
    library.hr_pipeline_finish(p)
    room = ctypes.create_string_buffer(1 << 20)
    channels = [ctypes.string_at(room, library.hr_pipeline_pull(p, n, room, size(len(room)))) for n in (0, 1, 3)]
    while library.hr_pipeline_pull(p, 4, room, size(len(room))):
        pass  # quarantined rows that are left give a warning
    warned, error = ((get(p) or b"").decode() for get in (library.hr_pipeline_warnings, library.hr_pipeline_error))
    library.hr_pipeline_free(p)
    # A line of a warning that is not its first is indented.
    return (*channels, said(re.split(r"\n(?! )", warned) if warned else [], error))


@pytest.mark.parametrize("host", [python, command, c])
def test_cases(host, monkeypatch):
    wrong = []
    for case in CASES:
        monkeypatch.chdir(case["folder"])
        want = case["want"]
        want = (base64.b64decode(want["out"]), want["errors"].encode(), want["samples"].encode(), want["said"])
        got = host(case, [base64.b64decode(piece) for piece in case["pieces"]])
        if got != want:
            wrong.append(f"{case['name']}\ngives {got}\nwant  {want}")
    assert not wrong, "\n\n".join(wrong[:10])
