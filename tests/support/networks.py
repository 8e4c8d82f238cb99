"""Tiny real encoders with random weights, toy records that they can learn, and checkpoints of those."""

import io
import random
import string

import pytest
from PIL import Image, ImageDraw

from mmcore.learning import groups
from mmcore.models import config
from mmcore.models.config import SKIP_GRAM, HtdnSizes, Schedule, preset
from mmcore.records import ACCOUNT, AD, Label, Photo, Record

FILLER = [
    "garden",
    "window",
    "morning",
    "river",
    "table",
    "bicycle",
    "letter",
    "market",
    "cloud",
    "street",
    "paper",
    "music",
    "winter",
    "bread",
]
CUES = ("ruby", "amber", "coral")


def picture(seed, marked=False, size=(96, 64)):
    """Dull blocks; a marked picture has a red patch in its top left corner."""
    rng = random.Random(seed)
    image = Image.new("RGB", size, (rng.randint(90, 130), rng.randint(110, 150), rng.randint(110, 150)))
    if marked:
        ImageDraw.Draw(image).rectangle((0, 0, size[0] // 3, size[1] // 3), fill="red")
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return Photo.from_bytes(f"{seed}.png", stream.getvalue())


def toy_records(kind, count=140, seed=0):
    """A positive has a cue word in each text and marked photos. Slots other than the first come and go."""
    rng = random.Random(seed)
    records = []
    for at in range(count):
        positive = at % 2 == 0
        texts, photos = {}, {}
        for slot in kind.slots:
            if slot != kind.slots[0] and rng.random() < 0.4:
                continue
            if slot.is_text:
                words = rng.sample(FILLER, rng.randint(5, 9)) + [rng.choice(CUES)] * positive
                texts[slot.name] = " ".join(rng.sample(words, len(words)))
            else:
                shown = range(rng.randint(1, min(2, slot.max_photos)))
                photos[slot.name] = tuple(picture(rng.random(), positive) for _ in shown)
        records.append(Record(f"r{at}", kind, texts, photos, label=Label.YES if positive else Label.NO))
    return records


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    return tiny_encoders(tmp_path_factory.mktemp("encoders"))


def tiny_encoders(folder):
    """Folders with a two-layer BERT and a very small ResNet."""
    import timm
    import torch
    from timm.models._hub import save_for_hf
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    text, image = folder / "bert", folder / "resnet"
    text.mkdir()
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *FILLER, *CUES, *letters, *(f"##{c}" for c in letters)]
    tokenizer = Tokenizer(models.WordPiece({token: at for at, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(text / "tokenizer.json"))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(text)
    save_for_hf(timm.create_model("test_resnet"), image, safe_serialization=True)
    return {"text_encoder": str(text), "image_encoder": str(image)}


def tiny_config(network, encoders):
    schedule = Schedule(epochs=12, patience=4, batch_size=16, learning_rate=3e-3, encoder_learning_rate=3e-3)
    sizes = HtdnSizes(word_vector=16, language=16, vision=8, channels=4, decision=16, dropout=0.1)
    kind, name, changes = {
        "htdn-fast": (AD, "fast", {}),
        "htdn-paper": (AD, "paper", {"text_encoder": SKIP_GRAM}),
        "quadruple-fast": (ACCOUNT, "fast", {}),
        "quadruple-tuned": (ACCOUNT, "paper", {"tuned_layers": 1}),
    }[network]
    return preset(name, kind).but(**encoders | changes, htdn=sizes, schedule=schedule)


@pytest.fixture(scope="session", params=["htdn-fast", "htdn-paper", "quadruple-fast", "quadruple-tuned"])
def trained(request, encoders):
    """Each kind of network, trained on the toy records: one contract suite runs over all of them."""
    from mmcore.learning.loop import Run
    from mmcore.learning.training import train
    from mmcore.records import KINDS

    small = tiny_config(request.param, encoders)
    return train(toy_records(KINDS[small.kind]), small, Run(device="cpu"), name=request.param, origin="toys")


QUICK = Schedule(epochs=3, batch_size=8, learning_rate=1e-2, encoder_learning_rate=1e-2)


@pytest.fixture
def tiny(encoders, tmp_path, monkeypatch):
    """The `paper` preset, with tiny networks."""
    names = (config.VGG_16, config.RESNET_50, config.RESNET_152, config.DENSENET_121)
    (tmp_path / "encoders").mkdir()
    for name, folder in ((config.BERT, "text_encoder"), *((name, "image_encoder") for name in names)):
        (tmp_path / "encoders" / name.partition("@")[0].partition("/")[2]).symlink_to(encoders[folder])
    monkeypatch.setenv("LEADLIGHT_ENCODERS", str(tmp_path / "encoders"))
    monkeypatch.setattr(groups, "_MOST_PHOTOS_COMPARED", 0)  # the marked toy photos are all near copies
    sizes = HtdnSizes(word_vector=16, language=18, vision=8, channels=4, decision=16, dropout=0.0)
    small = {"htdn": sizes, "schedule": QUICK, "fine_tuning": Schedule(epochs=1, batch_size=2)}
    for kind, settings in list(config.PRESETS["paper"].items()):
        monkeypatch.setitem(config.PRESETS["paper"], kind, settings | small)
