"""Reads a run straight from its bucket, with no help from pcsweep."""

import os
import sys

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


trials, _, predictions, _ = (table(name) for name in ["trials", "epochs", "predictions", "summary"])

accuracy = (predictions.label == predictions.predicted).groupby(predictions.trial_id).mean()
assert np.allclose(accuracy[trials.trial_id], trials.test_accuracy)
print("accuracy follows from predictions")

trial = trials[(trials.dataset == "flowers") & (trials.method == "zca-mlp")].trial_id.iloc[0]
with s3.open_input_stream(f"{store}/models/{trial[:2]}/{trial}.arrows") as file:
    model = pa.ipc.open_stream(file).read_all().to_pylist()[0]
scored = predictions[predictions.trial_id == trial]
x = np.array([[2 * (i % 3) + i % 7 / 10, i % 5 + 0.5] for i in scored.row])
x = (x - model["mean"]) / model["deviation"]
for i in range(model["layers"]):
    x = x @ np.reshape(model[f"layer{i}.weights"], (-1, x.shape[1])).T + model.get(f"layer{i}.bias", 0)
    if model[f"layer{i}.activation"] == "relu":
        x = np.maximum(x, 0)
assert np.allclose(np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), np.stack(scored.probabilities), atol=1e-5)
print("model gives the predictions")
