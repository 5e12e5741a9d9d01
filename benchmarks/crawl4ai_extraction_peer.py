"""Crawl4AI's `LLMExtractionStrategy`, run by the Python of its own environment, with the caller's model.

The first line of standard input is the task. Each prompt goes out as a line of JSON and its reply comes in as
one. The last line out has the blocks that were extracted.
"""

import json
import sys
from typing import Any
from unittest.mock import Mock

from crawl4ai import LLMConfig, LXMLWebScrapingStrategy, extraction_strategy
from crawl4ai.markdown_generation_strategy import DefaultMarkdownGenerator

_URL = "http://127.0.0.1/"


def complete(provider: str, prompt: str, *_: Any, **__: Any) -> Mock:
    print(json.dumps({"prompt": prompt}), file=answers, flush=True)
    message = Mock(content=json.loads(sys.stdin.readline()))
    return Mock(
        choices=[Mock(message=message)], usage=Mock(completion_tokens=0, prompt_tokens=0, total_tokens=0)
    )


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    extraction_strategy.perform_completion_with_backoff = complete
    html, prompt, schema = json.loads(sys.stdin.readline())
    cleaned = LXMLWebScrapingStrategy().scrap(_URL, html).cleaned_html
    text = DefaultMarkdownGenerator().generate_markdown(cleaned, options={"ignore_links": True}).raw_markdown
    strategy = extraction_strategy.LLMExtractionStrategy(LLMConfig("ollama/local", "none"), prompt, schema)
    print(json.dumps({"blocks": strategy.extract(_URL, 0, text)}), file=answers, flush=True)
