"""Local models. PyTorch takes seconds to import, so that happens when a model is first needed."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eval_pipeline.model.errors import CannotMeasure

Vectors = NDArray[np.float32]


def load(name: str, loader: Callable[..., Any]) -> Any:
    """A model from the local cache or, only if it is not there, from the hub."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return loader(name, local_files_only=True)
    except Exception:  # each loader has its own way to say "not cached"
        try:
            return loader(name)
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise CannotMeasure(
                f"The model {name} cannot be loaded: {cause} Check its name, and the network."
            ) from None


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
