"""A causal language model run in this process by transformers, on the best device present."""

import logging
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import torch
from jinja2 import TemplateError
from joblib import cpu_count
from transformers import AutoModelForCausalLM, AutoTokenizer

from extraction.llm import int8
from extraction.llm.base import DEFAULT_MODEL, ModelError, Question, Reply
from extraction.llm.download import first_line, obtain

log = logging.getLogger(__name__)

Precision = Literal["float32", "bfloat16", "float16", "int8"]
Tokens = tuple[int, ...]

_NEGLIGIBLE = 0.02
_PREFILL_STEP = 512


@lru_cache(maxsize=1)
def load(name: str | None) -> "LocalModel":
    used, folder = obtain(name)
    # Torch counts the machine's cores, and not the share of them that a container is allowed.
    torch.set_num_threads(min(torch.get_num_threads(), cpu_count()))
    return LocalModel(used, folder, fell_back=used != (name or DEFAULT_MODEL))


def best_device() -> tuple[str, Precision]:
    """The one that `VERSUS_DEVICE` names, or else the fastest present."""
    device = os.environ.get("VERSUS_DEVICE", "").strip().lower() or "auto"
    if not re.fullmatch(r"auto|cpu|mps|cuda(?::\d+)?", device):
        raise ModelError(f"VERSUS_DEVICE is {device!r}: write auto, cpu, mps, cuda or cuda:1.")
    if device == "auto":
        device = (
            "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        )
    if device.startswith("cuda"):
        return (
            device,
            "bfloat16" if torch.cuda.is_available() and torch.cuda.is_bf16_supported() else "float32",
        )
    return (device, "bfloat16") if device == "mps" else _cpu()


def _cpu() -> tuple[str, Precision]:
    return "cpu", "int8" if int8.supported() else "float32"


def _shared_start(sequences: Iterable[Tokens]) -> Tokens:
    agreeing = takewhile(lambda tokens: len(set(tokens)) == 1, zip(*sequences, strict=False))
    return tuple(tokens[0] for tokens in agreeing)


class LocalModel:
    """Whatever one prompt shares with the one before is read once, so all fields share the page's prefill."""

    def __init__(
        self, name: str, folder: Path, *, fell_back: bool = False, precision: Precision | None = None
    ) -> None:
        self.name, self.fell_back = name, fell_back
        self._folder = folder
        device, best = best_device()
        try:
            self._load(device, precision or best)
        except ModelError as error:
            self._leave_device(error)

    def _leave_device(self, error: ModelError) -> None:
        """A card may be too old for torch's kernels, or too small for the model or for a long page."""
        if self._device == "cpu":
            raise error
        log.warning("The model will run on the CPU, since %s failed. %s", self._device, error)
        vars(self).pop("_network", None)  # Never two copies in memory.
        self._load(*_cpu())

    def _load(self, device: str, precision: Precision) -> None:
        self._device = device
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(self._folder)
            dtype = "auto" if precision == "int8" else getattr(torch, precision)
            self._network: Any = AutoModelForCausalLM.from_pretrained(self._folder, dtype=dtype)
            self.billions: float | None = self._network.num_parameters() / 1e9
            if precision == "int8":
                int8.quantise(self._network, self._folder)
            self._network.to(device).eval()
        except Exception as error:  # a damaged or foreign folder fails in many libraries' ways
            raise ModelError(f"The model {self.name} could not be loaded: {first_line(error)}") from error
        ends = self._network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self.forget()

    def forget(self) -> None:
        """Drop the prefill that the next prompt might have shared."""
        self._cache: Any = None
        self._read: Tokens = ()

    def ask(self, instructions: str, context: str, questions: Sequence[Question]) -> list[Reply]:
        try:
            return self._ask(instructions, context, questions)
        except ModelError as error:
            self._leave_device(error)
        return self._ask(instructions, context, questions)

    def _ask(self, instructions: str, context: str, questions: Sequence[Question]) -> list[Reply]:
        # Text from a page must not be able to close the user's turn and open another.
        for special in self._tokenizer.get_added_vocab():
            if special.startswith(("<", "[")):
                context = context.replace(special, " ")
        replies = []
        try:
            for question in questions:
                prompt = self._chat(instructions, f"{context}\n\n{question.text}") + question.lead
                replies.append(
                    self._weigh(prompt, question)
                    if question.choices
                    else self._write(prompt, question.max_tokens)
                )
        except (RuntimeError, IndexError, MemoryError) as error:
            self.forget()
            raise ModelError(f"The model {self.name} failed: {first_line(error)}") from error
        return replies

    def _chat(self, system: str, user: str) -> str:
        if not self._tokenizer.chat_template:
            return f"{system}\n\n{user}\n\n"
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        try:
            turns = [{"role": "system", "content": system}, {"role": "user", "content": user}]
            return str(self._tokenizer.apply_chat_template(turns, **options))
        except TemplateError:  # some templates refuse a system turn
            turns = [{"role": "user", "content": f"{system}\n\n{user}"}]
            return str(self._tokenizer.apply_chat_template(turns, **options))

    def _encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=not self._tokenizer.chat_template))

    @torch.inference_mode()
    def _next(self, tokens: Tokens) -> torch.Tensor:
        """The logits of the token that follows `tokens`."""
        shared = min(len(_shared_start([self._read, tokens])), len(tokens) - 1)
        if surplus := len(self._read) - shared:
            try:
                self._cache.crop(-surplus)
            except (
                ValueError,
                RuntimeError,
                AttributeError,
            ):  # sliding windows and recurrent layers cannot rewind
                shared = 0
        if not shared:
            self._cache = None
        for start in range(shared, len(tokens), _PREFILL_STEP):
            ids = torch.tensor([tokens[start : start + _PREFILL_STEP]], device=self._device)
            output = self._network(input_ids=ids, cache=self._cache, use_cache=True, logits_to_keep=1)
            self._cache = output.cache
        self._read = tokens
        logits: torch.Tensor = output.logits[0, -1].float()
        return logits

    def _write(self, prompt: str, max_tokens: int) -> Reply:
        start = tokens = self._encode(prompt)
        for _ in range(max_tokens):
            token = int(self._next(tokens).argmax())
            if token in self._ends:
                break
            tokens = (*tokens, token)
        written = tokens[len(start) :]
        return Reply(self._tokenizer.decode(written, skip_special_tokens=True), len(written) == max_tokens)

    def _weigh(self, prompt: str, question: Question) -> Reply:
        """Walk the tree of the choices' tokens, running the model only where likely choices part ways."""
        odds: dict[str, float] = {}
        # A model that ends a JSON object writes `"}` as one token, and seldom the quote alone. Scored with
        # the quote alone, a value would lose to any longer one that begins with it.
        ending = "}" if question.lead.startswith("{") else ""
        spellings = {choice: choice + ending * choice.endswith('"') for choice in question.choices}
        branches = [(1.0, {choice: self._encode(prompt + text) for choice, text in spellings.items()})]
        while branches:
            chance, spelled = branches.pop()
            stem = _shared_start(spelled.values())
            if chance < _NEGLIGIBLE or any(len(tokens) == len(stem) for tokens in spelled.values()):
                odds |= dict.fromkeys(spelled, chance / len(spelled))
                continue
            forks: dict[int, dict[str, Tokens]] = defaultdict(dict)
            for choice, tokens in spelled.items():
                forks[tokens[len(stem)]][choice] = tokens
            shares = self._next(stem)[list(forks)].softmax(dim=0).tolist()
            if any(math.isnan(share) for share in shares):
                raise RuntimeError("its arithmetic overflowed")
            branches += [(chance * share, fork) for share, fork in zip(shares, forks.values(), strict=True)]
        return Reply(max(odds, key=lambda choice: odds[choice]), odds=odds)
