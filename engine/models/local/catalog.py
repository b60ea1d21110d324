"""Which built-in models there are, and where they are kept. Quick to import."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Published:
    """One exact version of a model on Hugging Face, so that every user runs the same weights."""

    repository: str
    revision: str
    weights_sha256: str
    weights_bytes: int

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def folder(self) -> Path:
        """Exists only once the model is complete and ready to load."""
        return models_folder() / f"{self.name}-{self.revision[:8]}-int8"


def models_folder() -> Path:
    """Shared by all of a user's workspaces."""
    from platformdirs import user_cache_path

    chosen = os.environ.get("PROOFBOARD_MODELS")
    return Path(chosen).expanduser() if chosen else user_cache_path("proofboard", appauthor=False) / "models"


def _by_name(*models: Published) -> dict[str, Published]:
    return {model.name: model for model in models}


CHAT = _by_name(
    Published(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        723_674_912,
    ),
    Published(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        269_060_552,
    ),
)
MEANING = _by_name(
    Published(
        "FacebookAI/roberta-large-mnli",
        "2a8f12d27941090092df78e4ba6f0928eb5eac98",
        "f4dbab1bceb16f9800f7b9a9c96b187d5400511b66982e4e845de920f69b89b5",
        1_425_698_116,
    ),
    Published(
        "cross-encoder/nli-MiniLM2-L6-H768",
        "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
        "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
        328_499_560,
    ),
)

# The names to offer, best first.
CHAT_MODELS = tuple(CHAT)
MEANING_MODELS = tuple(MEANING)
