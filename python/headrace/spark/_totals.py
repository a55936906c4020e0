"""Adding up what the tasks did."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any

from ._task import Key, Reply


def statistics(replies: dict[Key, Reply], steps: list[str], is_document: bool) -> tuple[dict[str, Any], bytes]:
    """Returns the summary, and the lines of the stats channel."""
    reading = [reply for (stage, _, _), reply in replies.items() if stage == 0]
    last = max(stage for stage, _, _ in replies)
    writing = [reply for (stage, role, _), reply in replies.items() if stage == last and role == "run"]
    arrived = [sum(counts) for counts in zip(*(reply["arrived"] for reply in replies.values()))]
    rejected = [sum(counts) for counts in zip(*(reply["rejected"] for reply in replies.values()))]
    lost = [arrived[i] - arrived[i + 1] - rejected[i] for i in range(len(steps))]
    later = sum(sum(reply["rejected"]) for (stage, _, _), reply in replies.items() if stage > 0)
    summary: dict[str, Any] = {
        "rows_in": sum(reply["rows_in"] for reply in reading),
        "rows_out": arrived[-1],
        "bytes_in": sum(reply["bytes_in"] for reply in reading),
        "bytes_out": sum(reply["bytes_out"] for reply in writing),
        "rows_dropped": sum(max(count, 0) for count in lost),
        "rows_added": sum(max(-count, 0) for count in lost),
        "rows_quarantined": sum(reply["rows_quarantined"] for reply in reading) + later,
        "rows_skipped": sum(reply["rows_skipped"] for reply in reading),
    }
    if is_document:
        rejects: Counter[tuple[str, str]] = Counter()
        for key in sorted(replies):
            rejects.update({(count["operation"], count["code"]): count["count"] for count in replies[key]["rejects"]})
        summary["rejects"] = [{"operation": name, "code": code, "count": n} for (name, code), n in rejects.items()]
    each = [{"index": i + 1, "op": op, "rows_in": arrived[i], "rows_out": arrived[i + 1]} for i, op in enumerate(steps)]
    lines = [summary, {"type": "step_stats", "steps": each}]
    return summary, "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()


def warnings(replies: dict[Key, Reply]) -> list[dict[str, Any]]:
    """Returns the earliest task's warning of each kind, with the count of all."""
    merged: dict[str, dict[str, Any]] = {}
    for key in sorted(replies):
        for warning in replies[key]["warnings"]:
            merged.setdefault(warning["code"], {**warning, "count": 0, "own": warning["count"]})
            merged[warning["code"]]["count"] += warning["count"]
    for warning in merged.values():
        summary, newline, fix = warning["text"].partition("\n")
        summary = summary.removesuffix(f" (the first of {warning['own']})")
        count = f" (the first of {warning['count']})" if warning["count"] > 1 else ""
        warning["text"] = summary + count + newline + fix
    return list(merged.values())
