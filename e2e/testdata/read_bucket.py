"""Reads a run straight from its bucket, with no help from pcsweep."""

import io
import os
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.fs

store, run = sys.argv[1:]
s3 = pyarrow.fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], region=os.environ["AWS_REGION"])


def table(name):
    with s3.open_input_file(f"{store}/{run}/{name}.arrow") as file:
        read = pa.ipc.open_file(file).read_all()
    read.validate(full=True)
    assert read.schema.metadata[b"pcsweep.format"] == b"1"
    print(name, read.num_rows)
    return read.to_pandas()


def bundle(content):
    return pa.ipc.open_stream(content).read_all().to_pylist()[0]


def sized(stream):
    size = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        size |= (byte & 0x7F) << shift
        shift += 7
    return stream.read(size | byte << shift)


def value_of(kind, content):
    if kind < 2:
        return content if kind else content.decode()
    numbers = np.frombuffer(content, ["?", "<i8", "<f8", "<i4", "<i8", "<f4", "<f8"][kind - 2]).tolist()
    return numbers if kind > 4 else numbers[0]


def record(content):
    seal = 12
    stream = io.BytesIO(content)
    fields = {}
    while stream.tell() < len(content) - seal:
        name = sized(stream).decode()
        kind = stream.read(1)[0]
        fields[name] = value_of(kind, sized(stream))
    return fields


def records():
    for found in s3.get_file_info(pyarrow.fs.FileSelector(f"{store}/segments", recursive=True)):
        if not found.is_file:
            continue
        segment = s3.open_input_stream(found.path).read()
        size = int.from_bytes(segment[-8:], "little")
        contents = bundle(segment[-8 - size : -8])
        offset = 0
        for name, length in zip(contents["names"].split("\n"), contents["lengths"], strict=True):
            yield name, record(segment[offset : offset + length])
            offset += length


trials, _, predictions, _ = (table(name) for name in ["trials", "epochs", "predictions", "summary"])

accuracy = (predictions.label == predictions.predicted).groupby(predictions.trial_id).mean()
assert np.allclose(accuracy[trials.trial_id], trials.test_accuracy)
print("accuracy follows from predictions")

trial = trials[(trials.dataset == "flowers") & (trials.method == "zca-mlp")].trial_id.iloc[0]
model = next(fields for name, fields in records() if name == f"models/{trial}")
assert model == bundle(Path(f"{trial}.arrows").read_bytes())
scored = predictions[predictions.trial_id == trial]
x = np.array([[2 * (i % 3) + i % 7 / 10, i % 5 + 0.5] for i in scored.row])
x = (x - model["mean"]) / model["deviation"]
for i in range(model["layers"]):
    x = x @ np.reshape(model[f"layer{i}.weights"], (-1, x.shape[1])).T + model.get(f"layer{i}.bias", 0)
    if model[f"layer{i}.activation"] == "relu":
        x = np.maximum(x, 0)
assert np.allclose(np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), np.stack(scored.probabilities), atol=1e-5)
print("model gives the predictions")
