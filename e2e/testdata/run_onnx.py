"""Checks ONNX models, and prints as JSON what each gives for the rows of a CSV file of numbers."""

import json
import sys

import numpy as np
import onnx
import onnxruntime

rows = np.genfromtxt(sys.argv[1], delimiter=",", ndmin=2)
results = []
for path in sys.argv[2:]:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    names = [output.name for output in session.get_outputs()]
    outputs = session.run(names, {"features": rows})
    (alone,) = session.run(names[:1], {"features": rows[:1]})
    np.testing.assert_allclose(alone, outputs[0][:1], atol=1e-9)
    metadata = session.get_modelmeta().custom_metadata_map
    result = {name: output.tolist() for name, output in zip(names, outputs, strict=True)}
    result["features"] = json.loads(metadata["feature_names"])
    result["classes"] = json.loads(metadata["class_names"])
    results.append(result)
json.dump(results, sys.stdout)
