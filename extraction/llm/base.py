"""What the chain needs from a language model, wherever it runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

DEFAULT_MODEL = "Qwen/Qwen2.5-1.5B-Instruct"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM3-3B"
MORE_DIGITS = re.compile(r"[.,'’ ]?\d|[.,'’ ]$")


class ModelError(Exception):
    """The model could not be loaded or did not answer. The message names the cause."""


@dataclass(frozen=True)
class ModelSettings:
    """Which model to use. With no `name` it is the default one, which alone may fall back."""

    name: str | None = None
    url: str | None = None
    """Base address of an OpenAI-compatible server. Without it the model runs in this process."""
    key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Question:
    """One thing to ask about a text. `lead` and `choices` are hints that a server may ignore."""

    text: str
    max_tokens: int = 48
    lead: str = ""
    """Words to begin the answer with. They are not part of the reply."""
    choices: tuple[str, ...] = ()
    """The answers worth telling apart, for a model that can weigh them instead of writing.

    A text ends in its closing quote. A figure, or the start of a long text, has none: anything but
    `MORE_DIGITS` may follow it.
    """


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    """The model ran out of tokens, so `text` may end in the middle of a value."""
    odds: Mapping[str, float] = field(default_factory=dict)
    """The probability of each choice, if the model weighed them."""


class Model(Protocol):
    name: str
    fell_back: bool
    billions: float | None
    """Parameters, in billions, if known. A larger model has more say in a disagreement."""

    def ask(self, instructions: str, context: str, questions: Sequence[Question]) -> list[Reply]:
        """Answer each question in a chat of its own, or raise `ModelError`.

        The system message is `instructions`; the user's is `context`, a blank line and the question's text.
        """
        ...
