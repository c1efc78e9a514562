"""Saves the table of forms_test.go as Python's libraries do."""

import os
import sys

import numpy as np
import pandas as pd
import pyarrow as pa

os.chdir(sys.argv[1])
i = np.arange(12)
frame = pd.DataFrame({"größe": i * 7 % 12 / 4, "mass": 1000 + i * i * 10.5, "delta": (i % 5 - 2) / 10, "class": i % 2})
x, y = frame.to_numpy()[:, :3], frame["class"].to_numpy()
words = np.array(["état", "über"])[y]
dressed = frame.assign(**{"class": pd.Categorical(words)}).astype({"delta": "float32"})
dressed.insert(0, "when", pd.date_range("2024-01-01", periods=12))
dressed.index = [f"row {n}" for n in i]

frame.to_csv("same-indexed.csv", sep=";", decimal=",")
frame.to_csv("same-plain.csv.bz2", index=False)
frame.to_parquet("same-plain.parquet")
dressed.to_parquet("same-dressed.parquet", compression="zstd", row_group_size=5)
frame.astype({"class": bool}).to_feather("same-booleans.feather")
dressed.to_feather("same-dressed.feather", compression="zstd")
table = pa.Table.from_pandas(frame.astype({"class": "int8", "mass": str}))
with pa.ipc.new_stream("same-stream.arrows", table.schema) as stream:
    stream.write_table(table, max_chunksize=5)

frame.astype({"class": bool}).to_excel("same-plain.xlsx", index=False)
with pd.ExcelWriter("same-dressed.xlsx") as book:
    pd.DataFrame({"About": ["This workbook"]}).to_excel(book, sheet_name="README")
    dressed.assign(delta=frame.delta.to_numpy()).to_excel(book, sheet_name="Data", startrow=2)
    book.sheets["Data"]["A1"] = "Results"
    for cell in book.sheets["Data"]["C"]:
        cell.number_format = "0"
frame.astype(object).replace({1094.5: "oops"}).to_excel("bad.xlsx", index=False)

np.save("same-columns.npy", np.asfortranarray(frame.to_numpy()))
np.save("same-rows.npy", np.ascontiguousarray(frame.to_numpy(), dtype=">f4"))
np.savetxt("same-savetxt.csv", frame.to_numpy(), header="a b c y")
np.savez("same-named.npz", X=x, y=words, feature_names=["a", "b", "c"], weights=i, version=3)
np.savez_compressed("same-unnamed.npz", x, y.astype("int8").reshape(-1, 1))
np.savez("same-single.npz", frame.to_numpy())
np.save("x.npy", x)
np.save("y.npy", y)
np.save("objects.npy", dressed.to_numpy())
np.savez("unclear.npz", x, y, y)
images = np.arange(72, dtype="uint8").reshape(12, 2, 3)
np.savez("images.npz", x_train=images[:8], y_train=y[:8], x_test=np.asfortranarray(images[8:]), y_test=y[8:])
