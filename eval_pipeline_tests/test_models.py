"""A model that has lost its tokenizer must not load: it would find every text the same as every other."""

import shutil
from pathlib import Path

import pytest

from eval_pipeline.clients import models
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.versions import EMBEDDING_MODEL

NO_TOKENIZER = shutil.ignore_patterns("*token*", "vocab*")


def cached():
    from huggingface_hub import try_to_load_from_cache

    models.embedder(EMBEDDING_MODEL)
    return Path(try_to_load_from_cache(EMBEDDING_MODEL, "config.json")).parent


def test_a_folder_without_tokenizer_files_is_refused(tmp_path):
    from transformers import AutoModel

    folder = str(shutil.copytree(cached(), tmp_path / "model", ignore=NO_TOKENIZER))
    for attempt in (lambda: models.embedder(folder), lambda: models.load_network(folder, AutoModel)):
        with pytest.raises(CannotMeasure, match="cannot be loaded"):
            attempt()


def test_a_download_that_was_cut_short_is_completed(tmp_path, monkeypatch):
    from transformers import AutoModel

    repository = cached().parents[1]
    copy = shutil.copytree(repository, tmp_path / repository.name, ignore=NO_TOKENIZER)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert models.load_network(EMBEDDING_MODEL, AutoModel).tokenizer.tokenize("Three years") == ["three", "years"]
    assert list(copy.glob("snapshots/*/tokenizer.json"))
