import os

import pytest
import torch
from hypothesis import settings

# A test that wants an encoder names one.
os.environ["TOPICMOOD_ENCODER"] = "none"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if not torch.cuda.is_available():
        for item in items:
            if "cuda" in item.keywords:
                item.add_marker(pytest.mark.skip(reason="no GPU"))


@pytest.fixture(scope="session")
def sample():
    """The generated reviews of the demo."""
    from topicmood import sample_reviews

    return sample_reviews()


@pytest.fixture(scope="session")
def emotion_cache(tmp_path_factory):
    """The ready-made classifier of emotions is built once, and not in the user's cache."""
    from topicmood.classifiers import emotions
    from topicmood.preprocessing.encoder.source import DEFAULT

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(emotions, "user_cache_path", lambda name: tmp_path_factory.getbasetemp() / name)
        emotions.emotion_classifier(DEFAULT.name)
        yield
