"""A real server for the usual exchange, and a scripted one for what goes wrong."""

import json
import logging
import math
import os
import subprocess
import sys
from pathlib import Path
from threading import Event

import httpx
import pytest

from extraction import endpoint
from extraction.endpoint import Endpoint
from extraction.llm.base import ModelError, ModelSettings, Question
from tests.support.processes import free_port, wait_for
from tests.support.site import Reply, Site

ROUTE = "/v1/chat/completions"
KEY = "sk-very-secret"


def completion(text, reason="stop", **extra):
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": reason}], **extra})


def ask(site, *replies, timeout=60):
    script = iter(replies)
    site.pages[ROUTE] = lambda request: next(script)
    model = Endpoint(ModelSettings("small", site.url(), KEY), timeout)
    return model.ask("Copy.", "USD 36,50", [Question("Rate?", max_tokens=8)])[0]


AT_ONCE = {"retry-after-ms": 1}


def sent(site):
    return [json.loads(request.body) for request in site.requests]


def test_the_request(site):
    assert ask(site, completion("<think>Hm, 12?</think> 36,50\n")).text == "36,50"
    (body,) = sent(site)
    assert [message["content"] for message in body["messages"]] == ["Copy.", "USD 36,50\n\nRate?"]
    assert (body["model"], body["temperature"], body["max_tokens"]) == ("small", 0, 8)
    assert site.requests[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("reply", "cut_off"),
    [
        (completion("36,5"), False),
        (completion("36,5", "length"), True),
        (completion("36,5", None), True),
        (completion("36,5", usage={"completion_tokens": 8}), True),
    ],
)
def test_a_cut_off_reply_is_marked(site, reply, cut_off):
    assert ask(site, reply).cut_off == cut_off


def test_passing_faults_are_tried_again(site):
    broken = Reply('{"choices', headers={"Content-Length": 99})
    assert ask(site, broken, Reply("", 429, AT_ONCE), Reply("", 503, AT_ONCE), completion("1")).text == "1"


def test_what_a_reasoning_model_refuses_is_left_out(site):
    complaints = ["Use 'max_completion_tokens' instead.", "'temperature' does not support 0", "Bad request"]
    assert ask(site, *(Reply(text, 400) for text in complaints), completion("1")).text == "1"
    assert sent(site)[-1].keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    "message",
    [{"content": "<think>So the"}, {"content": "", "reasoning_content": "So the"}, {"content": None}],
)
def test_a_thinking_model_is_asked_not_to_and_given_room(site, message):
    spent = json.dumps({"choices": [{"message": message, "finish_reason": "length"}]})
    assert ask(site, spent, completion("36,50")).text == "36,50"
    again = sent(site)[1]
    assert (again["chat_template_kwargs"], again["max_tokens"]) == ({"enable_thinking": False}, 4104)
    with pytest.raises(ModelError, match="gave no answer from small"):
        ask(site, spent, spent)


def test_a_servers_odds(site):
    def token(text, chance=1.0, **others):
        top = [{"token": other, "logprob": math.log(share)} for other, share in others.items()]
        return {"token": text, "logprob": math.log(chance), "top_logprobs": top}

    tokens = [token('{"usd": "'), token("36", 0.8, **{"39": 0.1, "Hm": 0.1}), token(".5")]
    tokens.append(token('"}', 0.75, **{"2": 0.25}))
    choice = {"message": {"content": "-"}, "finish_reason": "stop", "logprobs": {"content": tokens}}
    site.pages[ROUTE] = json.dumps({"choices": [choice]})
    questions = [
        Question("?", 9, '{"usd": "', ('36.5"', '36.52"', '39.1"', 'N/A"')),
        Question("?", 9, '{"asked": "The rate: \\"usd\\", now", "usd": "', ("36", "36.5", "36.52", "39.1")),
        Question("?", choices=('7"',)),
    ]
    weighed, figures, other = Endpoint(ModelSettings("small", site.url())).ask("", "", questions)
    assert list(weighed.odds.values()) == pytest.approx([6 / 9, 2 / 9, 1 / 9, 0])
    assert list(figures.odds.values()) == pytest.approx([0, 6 / 9, 2 / 9, 1 / 9])
    assert other.odds == {}


def test_the_key_to_a_server_on_loopback_never_goes_to_the_proxy(site, monkeypatch):
    with Site() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url())
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        assert (ask(site, completion("1")).text, proxy.requests) == ("1", [])


def test_a_login_in_the_address_is_sent_and_the_environments_key_is_not(site, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    site.pages[ROUTE] = completion("1")
    for url in (site.url(), site.url().replace("//", "//ana:p%40ss@")):
        Endpoint(ModelSettings("small", url)).ask("", "", [Question("?")])
    assert [r.headers["Authorization"] for r in site.requests] == ["Bearer none", "Basic YW5hOnBAc3M="]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (Reply("Slow down", 429, AT_ONCE), "HTTP 429: Slow down", 4),
        (Reply(f"Wrong key {KEY}", 401), "HTTP 401", 1),
        (Reply("Too long", 400), "HTTP 400: Too long", 2),
        (Reply('{"error": {"message": "No credit"}}'), "reported an error.*No credit", 1),
        (Reply("<html>Log in"), "not JSON", 1),
        (Reply('{"choices": []}'), "no chat completion", 1),
        (Reply(completion(36.5)), "no chat completion", 1),
        (Reply(completion("")), "gave no answer", 1),
    ],
)
def test_failures_name_their_cause_and_never_the_key(site, caplog, reply, cause, requests):
    with caplog.at_level(logging.DEBUG), pytest.raises(ModelError, match=cause) as raised:
        ask(site, *[reply] * 4)
    assert len(site.requests) == requests
    assert KEY not in str(raised.value) + caplog.text


def test_a_silent_server_times_out(site, monkeypatch):
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    release = Event()
    site.pages[ROUTE] = lambda request: release.wait(120) and ""
    with pytest.raises(ModelError, match="timed out"):
        Endpoint(ModelSettings("small", site.url("/v1/")), 0.2).ask("", "", [Question("Rate?")])
    release.set()


def test_with_no_name_a_servers_only_model_is_used(site):
    site.pages["/v1/models"] = '{"data": [{"id": "qwen2.5:7b-instruct-q4_K_M"}]}'
    model = Endpoint(ModelSettings(url=site.url(ROUTE)))
    assert (model.name, model.billions) == ("qwen2.5:7b-instruct-q4_K_M", 7)
    site.pages["/v1/models"] = '{"data": [{"id": "a"}, {"id": "b"}]}'
    with pytest.raises(ModelError, match="offers a, b: name the model"):
        Endpoint(ModelSettings(url=site.url()))


@pytest.mark.model
@pytest.mark.processes
def test_a_real_server():
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.safetensors"]
    )
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]

    def is_up():
        assert server.poll() is None
        try:
            return httpx.get(f"{url}/health").is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(
        command, env=os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    ) as server:
        try:
            wait_for(is_up, 400)
            questions = [Question("What is the capital of France?", 80), Question("Tell a long story.", 3)]
            whole, cut = Endpoint(ModelSettings(folder, url)).ask("Answer briefly.", "", questions)
        finally:
            server.terminate()
    assert "Paris" in whole.text
    assert (whole.cut_off, cut.cut_off) == (False, True)
