"""Prints the cases of prepared-vectors.json as C initialisers for transform.c."""

import copy
import json
import sys
from pathlib import Path


def bits(rows):
    return "{" + (",".join(f"0x{cell or '7ff8000000000000'}" for row in rows for cell in row) or "0") + "}"


def emit(name, recipe, dtype, code, sizes, rows, new=(), want=()):
    head = [json.dumps(name), json.dumps(json.dumps(recipe)), f"TF_VIEW_{dtype.upper()}", code, len(sizes)]
    counts = ["{" + ",".join(map(str, sizes or [0])) + "}", len(new), sum(map(len, want))]
    print("{" + ", ".join(map(str, [*head, *counts, bits(rows), bits(new), bits(want)])) + "},")


path = Path(sys.argv[1])
if not path.exists():
    print("skipping the vectors: prepared-vectors.json is absent", file=sys.stderr)
    sys.exit()
vectors = json.loads(path.read_text())
for case in vectors["semanticCases"]:
    recipe, dtype = vectors["recipes"][case["recipe"]], case.get("inputDtype", "float64")
    code, apply = case.get("expectedError", {}).get("code", 0), case.get("apply", {"rows": [], "expectedRows": []})
    for sizes in case["analyze"]["chunkSplits"]:
        emit(case["id"], recipe, dtype, code, sizes, case["analyze"]["rows"], apply["rows"], apply["expectedRows"])
for case in vectors["validationCases"]:
    recipe = part = copy.deepcopy(vectors["recipes"][case.get("recipe") or case["mutation"]["recipe"]])
    if "mutation" in case:
        *keys, last = case["mutation"]["path"].split("/")[1:]
        for key in keys:
            part = part[int(key) if key.isdigit() else key]
        part[last] = case["mutation"]["value"]
    rows = case.get("rows", [["0"]])
    emit(case["id"], recipe, "float64", case["expectedCode"], [len(rows)], rows)
