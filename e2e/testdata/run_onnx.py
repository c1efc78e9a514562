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
    probabilities, labels = session.run(["probabilities", "label"], {"features": rows})
    (alone,) = session.run(["probabilities"], {"features": rows[:1]})
    np.testing.assert_allclose(alone, probabilities[:1], atol=1e-9)
    metadata = session.get_modelmeta().custom_metadata_map
    results.append(
        {
            "probabilities": probabilities.tolist(),
            "labels": labels.tolist(),
            "features": json.loads(metadata["feature_names"]),
            "classes": json.loads(metadata["class_names"]),
        }
    )
json.dump(results, sys.stdout)
