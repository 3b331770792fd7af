"""A slow solver that asks a language model behind a chat-completions address, and reports the tokens that it spent.

society attach runs/mine --name model --solver examples/gallery/slow_model.py:Model --jobs 4 \\
    --args '{"url": "http://127.0.0.1:8080/v1/chat/completions"}'
"""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from urllib.request import Request, urlopen


class Model:
    def __init__(self, url, model="local", samples=3):
        self.url, self.model, self.samples = url, model, samples

    async def bid(self, task, context):
        replies = await asyncio.gather(*(asyncio.to_thread(self.ask, task) for _ in range(self.samples)))
        votes = Counter()
        for reply in replies:
            with suppress(ValueError):
                votes[json.dumps(json.loads(reply["choices"][0]["message"]["content"]))] += 1
        best = votes.most_common(2)
        return {
            "guesses": [(json.loads(grid), count / (self.samples + 1)) for grid, count in best],
            "explanations": [f"{count} of {self.samples} samples" for _, count in best],
            "costs": {"tokens": sum(reply["usage"]["total_tokens"] for reply in replies)},
        }

    def ask(self, task):
        prompt = f"Answer with the test's output grid alone, as JSON.\n{json.dumps(task)}"
        body = json.dumps({"model": self.model, "messages": [{"role": "user", "content": prompt}]}).encode()
        with urlopen(Request(self.url, body, {"Content-Type": "application/json"})) as response:
            return json.load(response)
