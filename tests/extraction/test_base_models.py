"""Our light loading of the two published models gives what their libraries give."""

import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from safetensors import safe_open
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification

from extraction.llm.download import locate
from extraction.llm.pretrained import base_models
from extraction.ranking.roberta import PAD, Roberta
from extraction.ranking.vocabulary import Splitter, Table


@pytest.fixture(scope="module")
def folder():
    return locate(base_models()[1])


@pytest.fixture(scope="module")
def splitters(folder):
    return Splitter(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))


@given(text=st.text() | st.text("0123456789.,%$ "))
@example(text="Tipo de cambio [[1.000.000,00]] Bs/USD\u00a0ﬁjo, 東京の気温 ٣٫٥")
@example(text="a <s>b</s>  <mask> c<unk>\U000f0000\U000f0001 \uff1cunk\uff1e\U000f0000")
def test_a_text_splits_as_the_library_splits_it(splitters, text):
    ours, theirs = splitters
    assert ours.ids(text) == theirs.encode(text, add_special_tokens=False).ids


def test_the_rows_are_those_of_the_file():
    folder, name = locate(base_models()[0]), "embeddings.word_embeddings.weight"
    whole, ids = safe_open(folder / "model.safetensors", "pt").get_tensor(name), [7, 0, 7, 250_001]
    assert Table(folder, name).rows(ids).tolist() == whole[ids].tolist()


@torch.inference_mode()
def test_the_network_scores_as_the_library_does(folder):
    ids = torch.tensor([[0, 4865, 83, 2, 2, 34515, 138, 2], [0, 4865, 2, 2, 249_999, 2, PAD, PAD]])
    theirs = AutoModelForSequenceClassification.from_pretrained(folder)(ids, attention_mask=ids != PAD)
    torch.testing.assert_close(Roberta(folder)(ids), theirs.logits[:, 0])
