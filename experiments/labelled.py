"""Labelled reviews for the classifiers' experiments: from the data folder, or generated."""

from pathlib import Path

import numpy as np
import pandas as pd

import topicmood

_THAI_CUES = {
    "objective": ["ขายที่ไหน", "มีกี่สี"],
    "happiness": ["ชอบมาก", "มีความสุข"],
    "surprise": ["เหลือเชื่อ", "เกินคาด"],
    "anger": ["โมโหมาก", "หงุดหงิด"],
    "fear": ["น่ากลัว", "อันตราย"],
}


def train_and_test(data: Path | None, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """DATA/NAME.train.csv and DATA/NAME.test.csv or, with no folder, generated Chinese reviews."""
    if data is not None:
        return pd.read_csv(data / f"{name}.train.csv"), pd.read_csv(data / f"{name}.test.csv")
    sample = topicmood.sample_reviews(2000).query("rating != 3")
    reviews = sample[["text"]].assign(label=np.where(sample["rating"] > 3, "positive", "negative"))
    balanced = reviews.groupby("label").head(120).sample(frac=1, random_state=0)
    return balanced[:160], balanced[160:]


def generated_thai() -> pd.DataFrame:
    random = np.random.default_rng(0)
    labels = np.resize(list(_THAI_CUES), 100)
    texts = [f"{random.choice(['ครีม', 'แป้ง', 'สบู่'])} {random.choice(_THAI_CUES[each])}" for each in labels]
    return pd.DataFrame({"text": texts, "label": labels})


def generated_emotions() -> tuple[pd.DataFrame, pd.DataFrame]:
    reviews = generated_thai()
    return reviews[:70], reviews[70:]


def scores(evaluation: topicmood.Evaluation) -> dict[str, float]:
    """Precision, recall and F1 are means over the labels; `weighted_f1` weighs each by its reviews."""
    classes = evaluation.classes
    return {
        "accuracy": evaluation.accuracy,
        **classes[["precision", "recall", "f1"]].mean(),
        "weighted_f1": np.average(classes["f1"], weights=classes["reviews"]),
    }


def over_seeds(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Each measure's mean, and as NAME_sd its standard deviation."""
    measures = runs.drop(columns="seed").groupby(keys, sort=False)
    return measures.mean().join(measures.std().add_suffix("_sd")).reset_index()


def chart(table: pd.DataFrame, kind: str, x: str, y: str, by: list[str]) -> dict:
    """A "bar" or "scatter" series for each value of `by`, with one standard deviation either way."""
    series = [
        {
            "type": kind,
            "name": ", ".join(map(str, names)),
            "x": rows[x].tolist(),
            "y": rows[y].tolist(),
            "error_y": {"array": rows[f"{y}_sd"].tolist()},
        }
        for names, rows in table.groupby(by, sort=False)
    ]
    return {"data": series, "layout": {"xaxis": {"title": {"text": x}}, "yaxis": {"title": {"text": y}}}}
