"""Generated reviews, whose labels follow from their words."""

import numpy as np
import pandas as pd
import pytest

THAI_CUES = {
    "objective": ["ขายที่ไหน", "มีกี่สี", "เปิดกี่โมง"],
    "happiness": ["ชอบมาก", "มีความสุข", "ถูกใจ"],
    "surprise": ["เหลือเชื่อ", "เกินคาด", "ทึ่งเลย"],
    "anger": ["โมโหมาก", "โกรธจริง", "หงุดหงิด"],
    "disgust": ["ขยะแขยง", "เหม็นมาก", "สกปรก"],
    "fear": ["น่ากลัว", "กลัวแพ้", "อันตราย"],
    "sadness": ["เสียใจ", "เศร้ามาก", "ร้องไห้"],
}
ENGLISH_CUES = {
    "good": ["is great", "is very clean", "is not bad", "is excellent"],
    "bad": ["is terrible", "is very dirty", "is not good", "is awful"],
}


def _generated(cues, subjects, endings, count):
    random = np.random.default_rng(0)
    labels = np.resize(list(cues), count)
    texts = [" ".join(map(random.choice, (subjects, cues[label], endings))) for label in labels]
    return pd.DataFrame({"text": texts, "label": labels})


@pytest.fixture(scope="session")
def thai():
    return _generated(THAI_CUES, ["ครีมนี้", "แป้งตลับนี้", "สบู่", "น้ำหอม"], ["ค่ะ", "ครับ", "นะ", "จ้า"], 210)


@pytest.fixture(scope="session")
def english():
    subjects = ["The room", "The screen", "Our table", "The pool", "This speaker"]
    return _generated(ENGLISH_CUES, subjects, ["today.", "for us.", "as of now.", "on the whole."], 160)


@pytest.fixture(scope="session")
def chinese(sample):
    sided = sample[sample["rating"] != 3]
    reviews = sided[["text"]].assign(label=np.where(sided["rating"] > 3, "positive", "negative"))
    return reviews.groupby("label").head(250).sample(frac=1, random_state=0, ignore_index=True)
