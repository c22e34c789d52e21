"""The blocks of features that a pretrained encoder makes of texts and images."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.core.progress import Progress
from fewlabel.errors import InputError
from fewlabel.features import Encoding
from fewlabel.features.columns import TextColumn
from fewlabel.features.embeddings import (
    ImageEmbedding,
    TextEmbedding,
    embed_images,
    joined_texts,
)
from fewlabel.features.encoders import AUTO, IMAGE_MODEL, find_encoder, text_model_for
from fewlabel.features.unreadable import Unreadable
from fewlabel.messages import Message, _
from fewlabel.model.steps import Step

TEXT_VECTORS, IMAGE_VECTORS = "embedding", "image_embedding"


@dataclass(frozen=True)
class Pretrained:
    """The steps that embed a table's texts and its images, where it has them."""

    texts: TextEmbedding | None = None
    images: ImageEmbedding | None = None

    @classmethod
    def of(
        cls,
        frame: pl.DataFrame,
        encoding: Encoding | None,
        model: str | None,
        n_jobs: int | None,
        progress: Progress,
    ) -> Self:
        """``model`` is for the texts, or for the images where there are no texts."""
        columns = tuple(c.name for c in encoding.of_kind(TextColumn)) if encoding else ()
        image = encoding.image if encoding else None
        if model is not None and not (columns or image):
            raise InputError(Message("no_text_to_embed"))
        texts = images = None
        if model is not None and columns:
            name = text_model_for(joined_texts(frame, columns)) if model == AUTO else model
            progress(str(Message("fetching_encoder", model=name)), 0)
            texts = TextEmbedding(find_encoder(name), columns)
        if image is not None:
            name = IMAGE_MODEL if model in (None, AUTO) or columns else str(model)
            paths = image.read(frame[image.name]).tolist()
            Unreadable.refuse_if_all_missing(image, frame)  # before any download
            progress(str(Message("fetching_encoder", model=name)), 0)
            encoder = find_encoder(name, for_images=True)
            advance = partial(progress, _("Embedding the images"))
            vectors = embed_images(encoder, paths, n_jobs, advance)
            if not vectors:
                raise Unreadable.among(image, frame, np.ones(len(frame), dtype=bool)).refusal()
            images = ImageEmbedding(encoder, np.mean(list(vectors.values()), axis=0, dtype=float))
        return cls(texts, images)

    def views(
        self, inputs: dict[str, object], n_jobs: int | None, progress: Progress
    ) -> list[tuple[Step, Array]]:
        """Each step, with its value for the rows of ``inputs``."""
        steps = []
        if self.texts:
            steps.append(Step(TEXT_VECTORS, self.texts, ("cells",)))
        if self.images:
            steps.append(Step(IMAGE_VECTORS, self.images, ("parsed",)))
        advance = partial(progress, _("Embedding the texts"))
        return [(s, s.operation(inputs[s.sources[0]], n_jobs, advance)) for s in steps]
