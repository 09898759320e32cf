"""Local models. PyTorch takes seconds to import, so that happens when a model is first needed."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eval_pipeline.model.errors import CannotMeasure

Vectors = NDArray[np.float32]

LEAST_VOCABULARY = 200  # an empty tokenizer still has its special tokens, and one of bytes has 256


class Network(NamedTuple):
    """A transformers model with its tokenizer."""

    tokenizer: Any
    model: Any


def load(name: str, loader: Callable[..., Any]) -> Any:
    """A model and its `tokenizer`, from the hub the first time and from the cache after that.

    From a cache that lacks some files, the libraries quietly build an empty tokenizer, which makes every text mean
    the same. So a cache is trusted only once a whole load has filled it, and the vocabulary is checked.
    """
    from huggingface_hub.constants import HF_HUB_CACHE
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    whole = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "loaded-by-eval-pipeline")
    if whole.exists():
        with suppress(Exception):  # each loader has its own way to say "not cached"
            return _with_vocabulary(loader(name, local_files_only=True))
    try:
        loaded = _with_vocabulary(loader(name))
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise CannotMeasure(f"The model {name} cannot be loaded: {cause} Check its name, and the network.") from None
    with suppress(OSError):  # a model in a folder has no cache, and a shared cache may be read-only
        whole.touch()
    return loaded


def _with_vocabulary(loaded: Any) -> Any:
    if len(loaded.tokenizer.get_vocab()) < LEAST_VOCABULARY:
        raise ValueError("its tokenizer's files are missing.")
    return loaded


def load_network(name: str, kind: Any) -> Network:
    """`kind` is a transformers class, such as AutoModelForQuestionAnswering."""
    from transformers import AutoTokenizer

    def loader(name: str, **options: bool) -> Network:
        # In half precision a score depends on what else is in its batch.
        model = kind.from_pretrained(name, dtype="float32", **options).eval()
        return Network(AutoTokenizer.from_pretrained(name, **options), model)

    network: Network = load(name, loader)
    return network


@cache
def embedder(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return load(name, SentenceTransformer)


@cache
def cross_encoder(name: str) -> Any:
    from sentence_transformers import CrossEncoder

    return load(name, CrossEncoder)


def embed(name: str, texts: Sequence[str]) -> Vectors:
    """Vectors of length 1, so that their dot product is the cosine."""
    vectors = embedder(name).encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, dtype=np.float32)


os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
