"""Time sb's embedding and search against ONNX Runtime, in one run.

    pip install onnxruntime tokenizers huggingface_hub numpy
    sb-introspect | sb-tag > catalog.jsonl
    python scripts/compare-onnx.py bin catalog.jsonl

Both sides compute all-MiniLM-L6-v2 in float32 on every core. ONNX Runtime embeds
one text for each column, as SchemaBrain does, but has it easier: the texts are
only the names, they are batched by length, and loading is not timed. sb-embed
is timed as a whole process. A search is timed from its arguments to its answer,
and again as a whole call, with the protocol and the audit row.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

EXPORT: str = "Xenova/all-MiniLM-L6-v2"
BATCH: int = 32
ROUNDS: int = 15
QUESTIONS: list[str] = [
    "client enrollments",
    "bed inventory by project",
    "Which organizations run the most projects?",
    "How many veterans enrolled in each project last year?",
    "Total monthly income of clients with a disability, by data source",
    "What are the most common exit destinations for each project type and funder?",
    "List each referral with its opportunity, the category of that opportunity, and the date it was completed.",
    "For every cohort, show the number of active clients, how many have a note from the last 30 days, and their average age.",
]


class Onnx:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = os.cpu_count() or 1
        self.session = onnxruntime.InferenceSession(hf_hub_download(EXPORT, "onnx/model.onnx"), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(EXPORT, "tokenizer.json"))
        self.tokenizer.enable_padding()

    def embed(self, texts: list[str]) -> None:
        for start in range(0, len(texts), BATCH):
            encoded = self.tokenizer.encode_batch(texts[start : start + BATCH])
            ids = np.array([e.ids for e in encoded])
            mask = np.array([e.attention_mask for e in encoded])
            self.session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})


class Server:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        client = {"name": "compare-onnx", "version": "1"}
        self.call("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=self.process.stdin, flush=True)

    def call(self, method: str, params: dict[str, object]) -> str:
        assert self.process.stdout
        request = {"jsonrpc": "2.0", "id": time.monotonic_ns() % 10**12, "method": method, "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def search(self, question: str) -> None:
        reply = self.call("tools/call", {"name": "find_relevant_tables", "arguments": {"query": question}})
        if "qualified_name" not in reply or "keyword_only" in reply:
            sys.exit(f"not a search with the model: {reply}")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare_embedding(onnx: Onnx, bin_dir: Path, stream: bytes, store: str) -> None:
    tables = [r for r in map(json.loads, stream.splitlines()) if r["kind"] == "table"]
    texts = [f"{t['name']} {c['name']}".replace("_", " ") for t in tables for c in t["columns"] or []]
    texts.sort(key=lambda text: len(onnx.tokenizer.encode(text).ids))

    def embed() -> bytes:
        return subprocess.check_output([bin_dir / "sb-embed", store], input=stream)

    embedded = embed()  # which downloads the model if need be
    ours, theirs = seconds(embed), seconds(lambda: onnx.embed(texts))
    print(f"embedding {len(tables)} tables, {len(texts)} columns")
    print(f"  sb-embed {ours:.2f} s, ONNX Runtime {theirs:.2f} s: {theirs / ours:.1f}x faster")
    subprocess.run([bin_dir / "sb-store", store], input=embedded, check=True, capture_output=True)


def logged_times(bin_dir: Path, store: str) -> list[float]:
    """The median time of each question's search, as its audit rows give it."""
    listing = subprocess.check_output([bin_dir / "sb-audit", "list", "--json", "--tool=find_relevant_tables", "--limit=10000", store])
    rows = [json.loads(line) for line in listing.splitlines()]
    return [statistics.median(r["duration_ms"] for r in rows if r["arguments"]["query"] == q) for q in QUESTIONS]


def compare_search(onnx: Onnx, server: Server, bin_dir: Path, store: str) -> None:
    first = seconds(lambda: server.search(QUESTIONS[0]))
    sides: list[Callable[[str], None]] = [server.search, lambda question: onnx.embed([question])]
    times: list[list[list[float]]] = [[[] for _ in QUESTIONS] for _ in sides]
    for _ in range(ROUNDS):
        for side, run in zip(times, sides):
            time.sleep(0.2)  # the threads of ONNX Runtime spin for a while after a run
            for samples, question in zip(side * 3, QUESTIONS * 3):
                samples.append(seconds(partial(run, question)))
    print(f"search (the first, which loads the model and builds the index, took {first * 1000:.0f} ms)")
    calls, theirs = ([statistics.median(samples) * 1000 for samples in side] for side in times)
    columns = [theirs, logged_times(bin_dir, store), calls]
    labels = [f"{len(onnx.tokenizer.encode(q).ids)} tokens" for q in QUESTIONS]
    for label, base, search, call in [*zip(labels, *columns), ("mean", *map(statistics.mean, columns))]:
        print(
            f"  {label:>9}: ONNX Runtime on the question {base:.2f} ms, the search {search:.2f} ms ({search / base:.2f}x),"
            f" the whole call {call:.2f} ms ({call / base:.2f}x)"
        )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    bin_dir, onnx = Path(sys.argv[1]).resolve(), Onnx()
    with tempfile.TemporaryDirectory() as work:
        store = f"--store-path={work}/schemabrain.db"
        compare_embedding(onnx, bin_dir, Path(sys.argv[2]).read_bytes(), store)
        server = Server([str(bin_dir / "sb-mcp"), store])
        with server.process:
            compare_search(onnx, server, bin_dir, store)


if __name__ == "__main__":
    main()
