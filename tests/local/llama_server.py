"""A real model server for the tests: llama.cpp from conda-forge, with the small built-in model."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx2
import pytest
from filelock import FileLock

from proofboard.engine.models.local.catalog import CHAT, models_folder
from proofboard.engine.models.local.convert import Weights
from proofboard.engine.models.local.install import download

MODEL = CHAT["SmolLM2-135M-Instruct"]
LAYER_NAMES = {
    "attn_norm": "input_layernorm",
    "attn_q": "self_attn.q_proj",
    "attn_k": "self_attn.k_proj",
    "attn_v": "self_attn.v_proj",
    "attn_output": "self_attn.o_proj",
    "ffn_norm": "post_attention_layernorm",
    "ffn_gate": "mlp.gate_proj",
    "ffn_up": "mlp.up_proj",
    "ffn_down": "mlp.down_proj",
}


@contextmanager
def llama_server(log_path, key):
    """Gives its address. The program and the model are kept beside the built-in models."""
    folder = models_folder() / "llama-server"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        program, model = _program(folder / "program"), _model(folder)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {key} --alias small --threads 1 --ctx-size 1024 --parallel 2"
    command = [program, "--model", model, "--chat-template", "chatml", *options.split()]
    with log_path.open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + 120
            while not _is_healthy(url := f"http://127.0.0.1:{port}"):
                assert server.poll() is None and time.monotonic() < deadline, log_path.read_text(errors="replace")
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def _is_healthy(url):
    try:
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False


def _program(prefix):
    installed = prefix / "installed"
    if not installed.exists():
        if not (micromamba := shutil.which("micromamba")):
            pytest.skip("llama-server is installed with micromamba, which was not found")
        shutil.rmtree(prefix, ignore_errors=True)
        source = ["--override-channels", "-c", "conda-forge", "llama.cpp=9222[build=cpu*]"]
        result = subprocess.run([micromamba, "create", "-qy", "-p", prefix, *source], capture_output=True, check=False)
        if result.returncode:
            pytest.skip(f"llama-server could not be installed: {result.stderr.decode(errors='replace')[-300:]}")
        installed.touch()
    return shutil.which("llama-server", path=prefix / "bin") or shutil.which(
        "llama-server", path=prefix / "Library/bin"
    )


def _model(folder):
    path, source = folder / f"{MODEL.name}.gguf", folder / "source"
    if not path.exists():
        download(MODEL, source, lambda message, share: None)
        _write_gguf(source, source / path.name)
        (source / path.name).rename(path)
        shutil.rmtree(source)
    return path


def _write_gguf(source, path):
    import gguf

    config, weights = json.loads((source / "config.json").read_bytes()), Weights(source)
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)

    names = {"token_embd": "embed_tokens", "output_norm": "norm"}
    for layer in range(config["num_hidden_layers"]):
        names |= {f"blk.{layer}.{ours}": f"layers.{layer}.{theirs}" for ours, theirs in LAYER_NAMES.items()}
    for name, published in names.items():
        tensor = weights[f"model.{published}.weight"]
        if count := heads.get(name.rpartition(".")[2]):  # llama.cpp rotates neighbours, not halves.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(f"{name}.weight", tensor.astype("float16") if tensor.ndim == 2 else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
