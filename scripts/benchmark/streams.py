"""The benchmark's streams, scaled once and written for every contestant."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from harness import smile

NAMES = ["insects-gradual", "electricity", "gas", "rbf-24"]
WITHOUT_HEADER = {"insects-gradual", "gas"}


@dataclass(frozen=True)
class Stream:
    features: pd.DataFrame
    labels: list[int]
    arff: Path


def source(name: str, folder: Path) -> Path:
    if name != "rbf-24":
        return Path(os.environ["SMILE_DATA_DIR"]) / f"{name}.csv"
    path = folder / "rbf-24.csv"
    smile("generate", "rbf(rows=10000, features=33, classes=24)", "-o", path, "--force")
    return path


def prepare(name: str, folder: Path) -> Stream:
    header = None if name in WITHOUT_HEADER else 0
    table = pd.read_csv(source(name, folder), header=header)
    raw = table.iloc[:, :-1].astype(float)
    features = ((raw - raw.min()) / (raw.max() - raw.min())).fillna(0.0)
    labels, classes = pd.factorize(table.iloc[:, -1], sort=True)

    arff = folder / f"{name}.arff"
    with arff.open("w") as out:
        out.write("@relation stream\n")
        out.writelines(f"@attribute x{column} numeric\n" for column in range(features.shape[1]))
        out.write(f"@attribute class {{{','.join(map(str, range(len(classes))))}}}\n@data\n")
        features.assign(label=labels).to_csv(out, header=False, index=False)
    return Stream(features, labels.tolist(), arff)
