import numpy as np
import pytest

from lexc.encoder.embeddings import DEFAULT_LAYER, DEFAULT_MODEL, Encoder
from lexc.encoder.exemplars import unit
from lexc.errors import LexcError

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def bert():
    return Encoder(DEFAULT_MODEL, DEFAULT_LAYER)


def likeness(encoder, *predicates):
    tokens = [((*f"The widow {words}".split(), "."), 3) for words in predicates]
    first, *others = unit(encoder.embed(tokens)[0])
    return [float(first @ other) for other in others]


def test_the_first_study(bert):
    prepositional = likeness(
        bert,
        *("bequeathed her car to the church", "gave her car to the church"),
        *("gave the church her car", "drove her car to the church"),
    )
    assert prepositional == pytest.approx([0.7753, 0.7119, 0.5962], abs=1e-4)
    both, meaning, form = likeness(
        bert,
        *("bequeathed the church her property", "gave the church her property"),
        *("gave her property to the church", "considered the church her property"),
    )
    assert both > meaning > form


def test_a_word_is_the_mean_of_its_pieces_in_the_ninth_hidden_state(bert):
    import transformers

    inputs = transformers.AutoTokenizer.from_pretrained(DEFAULT_MODEL)(
        "She unboxed it", return_tensors="pt"
    )
    states = transformers.AutoModel.from_pretrained(DEFAULT_MODEL)(
        **inputs, output_hidden_states=True
    )
    wanted = states.hidden_states[8][0, 2:-2].detach().numpy()
    longer = (("a",) * 40, 1)
    assert len(wanted) > 1
    assert np.allclose(
        bert.embed([(("She", "unboxed", "it"), 2), longer])[0][0], wanted.mean(0), atol=2e-2
    )


def test_no_verb_is_lost_beyond_the_window(bert):
    words = ("the", "dog", "slept", "and") * 400 + ("she", "gave", "him", "a", "book", "\u200b")
    short = [(("the", "dog", "slept"), 3), (("she", "gave", "him", "a", "book"), 2)]
    vectors = unit(bert.embed([*short, (words, 1602), (words, 803), (words, 1606)])[0])
    assert (vectors[2:4] @ vectors[:2].T).argmax(1).tolist() == [1, 0]
    assert np.isfinite(vectors).all()


def test_a_local_model_is_cached_and_its_layers_are_checked(tmp_path):
    import transformers

    config = transformers.DistilBertConfig(dim=8, hidden_dim=8, n_heads=2, n_layers=2)
    transformers.DistilBertModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(DEFAULT_MODEL).save_pretrained(tmp_path)
    token, again = [(("go",), 1)], Encoder(str(tmp_path), 1)
    assert np.array_equal(Encoder(str(tmp_path), 1).embed(token)[0], again.embed(token)[0])
    assert "_loaded" not in vars(again)
    with pytest.raises(LexcError, match="from 0 to 1"):
        Encoder(str(tmp_path), 7).embed(token)


@pytest.mark.parametrize("layer", [0, 3])
@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        *((kind, {}) for kind in ("modernbert", "bert", "albert", "deberta-v2", "convbert")),
        *((kind, {}) for kind in ("roberta-prelayernorm", "xlm")),
        ("longformer", {"attention_window": [4] * 4}),
        ("xlnet", {"d_model": 16, "n_head": 2, "d_head": 8}),
    ],
)
def test_any_architecture_gives_its_own_hidden_state(kind, sizes, layer, tmp_path):
    import tokenizers
    import torch
    import transformers

    vocabulary = {word: n for n, word in enumerate(["pad", "sep", "cls", "a", "we", "gave", "it"])}
    pieces = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "pad"))
    pieces.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    template, names, verb = "cls $A sep", ["input_ids", "attention_mask"], 2
    if kind == "xlnet":
        template, names, verb = "$A sep cls:2", [*names, "token_type_ids"], 1
    pieces.post_processor = tokenizers.processors.TemplateProcessing(
        template, special_tokens=[("sep", 1), ("cls", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces, pad_token="pad", model_input_names=names
    )
    common = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 4}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=7, pad_token_id=0, initializer_range=0.5, **common, **sizes
    )
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(tmp_path / kind)
    tokenizer.save_pretrained(tmp_path / kind)
    with torch.no_grad():
        states = model(**tokenizer("we gave it", return_tensors="pt"), output_hidden_states=True)
    wanted = states.hidden_states[layer + 1][0].numpy()
    tokens = [(("we", "gave", "it"), 2), (("a",) * 9, 1)]
    vectors, contexts = Encoder(str(tmp_path / kind), layer).embed(tokens)
    # The encoder multiplies and stores with fewer digits.
    rounding = np.abs(wanted).max() / 50
    assert np.allclose(vectors[0], wanted[verb], atol=rounding)
    assert np.allclose(contexts[0], wanted.mean(0), atol=rounding)
