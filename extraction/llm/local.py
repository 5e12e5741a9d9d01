"""A causal language model run in this process by transformers, on the best device present."""

import logging
import math
import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, Literal

import torch
from jinja2 import TemplateError
from joblib import cpu_count
from transformers import AutoModelForCausalLM, AutoTokenizer

from extraction.llm import int8
from extraction.llm.base import DEFAULT_MODEL, MORE_DIGITS, ModelError, Question, Reply
from extraction.llm.download import first_line, obtain

log = logging.getLogger(__name__)

Precision = Literal["float32", "bfloat16", "float16", "int8"]
Tokens = tuple[int, ...]

_NEGLIGIBLE = 0.02
_PREFILL_STEP = 512
_LIKELY_TOKENS = 20
_CLOSING = re.compile(r'\W*"')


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
    def _next(self, tokens: Tokens, count: int = 1) -> torch.Tensor:
        """The odds of the token that follows each of the last `count` tokens."""
        shared = min(len(_shared_start([self._read, tokens])), len(tokens) - count)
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
        for start, end in pairwise([*range(shared, len(tokens) - count + 1, _PREFILL_STEP), len(tokens)]):
            ids = torch.tensor([tokens[start:end]], device=self._device)
            output = self._network(input_ids=ids, cache=self._cache, use_cache=True, logits_to_keep=count)
            self._cache = output.cache
        self._read = tokens
        odds: torch.Tensor = output.logits[0].float().softmax(dim=-1)
        if odds.isnan().any():
            raise RuntimeError("its arithmetic overflowed")
        return odds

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
        """The chance that the model writes each choice.

        One pass reads a whole choice, and with it the start of every other. Only likely ones get a pass.
        """
        unread = {choice: self._encode(prompt + choice.removesuffix('"')) for choice in question.choices}
        start = len(_shared_start([self._encode(prompt), *unread.values()]))
        odds = dict.fromkeys(unread, 1.0)
        after: dict[Tokens, torch.Tensor] = {}
        while unread and odds[choice := max(unread, key=lambda choice: odds[choice])] > _NEGLIGIBLE:
            tokens = unread[choice]
            rows = self._next(tokens, len(tokens) - start + 1)
            after |= {tokens[start : start + at]: row for at, row in enumerate(rows)}
            for choice, tokens in list(unread.items()):
                own = tokens[start:]
                known = [float(after[own[:at]][token]) for at, token in enumerate(own) if own[:at] in after]
                odds[choice] = math.prod(known)
                if own in after:
                    odds[choice] *= self._ending(choice, after[own])
                    del unread[choice]
        odds |= dict.fromkeys(unread, 0.0)
        return Reply(max(odds, key=lambda choice: odds[choice]), odds=odds)

    def _ending(self, choice: str, following: torch.Tensor) -> float:
        """The chance that it ends here. A figure may go on with its unit, but not with more digits."""
        chances, tokens = (part.tolist() for part in following.topk(_LIKELY_TOKENS))
        written = self._tokenizer.batch_decode([[t] for t in tokens], clean_up_tokenization_spaces=False)
        texts = zip(chances, written, strict=True)
        if choice.endswith('"'):
            return float(sum(chance for chance, text in texts if _CLOSING.match(text)))
        return max(0.0, 1 - float(sum(chance for chance, text in texts if MORE_DIGITS.match(text))))
