"""A model hub on loopback that publishes a tiny model, and a run of that model in a process of its own."""

import asyncio
import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from proofboard.engine.errors import Halt
from proofboard.engine.models.calls import Request
from proofboard.engine.models.local import catalog
from proofboard.engine.models.local.chat import LocalChat

WIDTH = 128


def tiny_model():
    import numpy as np
    from safetensors.numpy import save
    from tokenizers import Tokenizer, decoders, models

    names = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", *map(chr, range(32, 127))]
    tokenizer = Tokenizer(models.WordLevel({name: index for index, name in enumerate(names)}, unk_token=names[0]))
    tokenizer.decoder = decoders.Fuse()
    square = ["self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"]
    shapes = {f"layers.0.{name}_proj": (WIDTH, WIDTH) for name in square} | {"embed_tokens": (len(names), WIDTH)}
    shapes |= dict.fromkeys(["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,))
    rng = np.random.default_rng(0)
    weights = {f"model.{name}.weight": rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    config = {"model_type": "llama", "vocab_size": len(names), "rope_theta": 10_000, "rms_norm_eps": 1e-5}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2}
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": tokenizer.to_str().encode(),
        "model.safetensors": save(weights),
    }


class Hub(ThreadingHTTPServer):
    """While `flowing` is clear, a download of the weights stalls halfway."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = tiny_model()
        self.size = len(self.files["model.safetensors"])
        self.sha256 = hashlib.sha256(self.files["model.safetensors"]).hexdigest()
        self.requests = []
        self.drops = 0
        self.knows_ranges = True
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def weight_requests(self):
        return [headers.get("range") for name, headers in self.requests if name == "model.safetensors"]

    def stop(self):
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        hub.requests.append((name, {key.lower(): value for key, value in self.headers.items()}))
        start = int(self.headers.get("range", "bytes=0-")[6:-1]) if hub.knows_ranges else 0
        content = hub.files[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2])
        if name == "model.safetensors":
            if hub.drops:
                hub.drops -= 1
                return
            hub.flowing.wait()
        self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *_):
        pass


async def _ask_tiny_model(sha256, size, cancel=None):
    """Prints each notice as a line of JSON, and then how the request ended."""

    def notify(message, share):
        print(json.dumps([message, share]), flush=True)
        if cancel and share:
            request.cancel()

    catalog.CHAT["tiny"] = catalog.Published("tests/tiny", "0" * 40, sha256, int(size))
    chat = LocalChat(notify)
    request = asyncio.create_task(
        chat.send("tiny", Request("", [{"role": "user", "content": "Hi"}], max_tokens=2), None)
    )
    try:
        ending = f"Answered by {(await request).model}"
    except Halt as halt:
        ending = f"Halt: {halt}"
    except asyncio.CancelledError:
        print(json.dumps(["Cancelled", None]), flush=True)
        ending = "Closed"
    await chat.close()
    print(json.dumps([ending, None]))


if __name__ == "__main__":
    asyncio.run(_ask_tiny_model(*sys.argv[1:]))
