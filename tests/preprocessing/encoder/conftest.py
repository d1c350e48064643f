import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from topicmood.preprocessing.encoder import training


@pytest.fixture(scope="session")
def generate(tmp_path_factory):
    """Saves a tiny encoder of some type with random weights, which reads English letter by letter."""

    def generated(kind="bert", seed=0, task=transformers.AutoModel, **settings):
        folder = tmp_path_factory.mktemp(kind)
        tokens = {token: at for at, token in enumerate(["<s>", "<pad>", "</s>", "?", *"etaoinshrdlucmfwyp"])}
        tokenizer = Tokenizer(models.BPE(tokens, [], unk_token="?", fuse_unk=True))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
        tokenizer.save(str(folder / "tokenizer.json"))
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokens), pad_token_id=1, max_position_embeddings=40, **sizes, **settings
        )
        torch.manual_seed(seed)
        model = task.from_config(config)
        for weights in model.parameters():
            weights.data += 0.2 * torch.randn_like(weights)
        model.save_pretrained(folder)
        return folder

    return generated


@pytest.fixture(scope="session")
def tiny(generate):
    return generate()


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(training, "user_cache_path", lambda name: tmp_path_factory.getbasetemp() / name)
